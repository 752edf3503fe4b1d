#!/bin/sh
# Usage: sh restart.sh NAME PEER_URL CLIENT_URLS
#
# Restarts this node. A new one first joins the cluster, if there is one. With root, use a RemoteService instead.

set -eu
cd "$(dirname "$0")"

if [ ! -d data ] && members=$(etcdctl --endpoints "$3" --command-timeout 2s member list 2>/dev/null); then
  case $members in
  *"$2"*) ;;
  *)
    echo 'initial-cluster-state: existing' >joining.yaml
    # A cluster takes no member for some seconds after any of its own has started.
    for _ in 1 2 3 4 5 6 7 8 9 10; do
      etcdctl --endpoints "$3" member add "$1" --peer-urls "$2" && break
      sleep 1
    done
    ;;
  esac
fi

if [ -e pid ] && kill "$(cat pid)" 2>/dev/null; then flock lock true; fi
umask 077
cat etcd.yaml joining.yaml >running.yaml 2>/dev/null || :
setsid flock --no-fork lock etcd --config-file running.yaml >>log 2>&1 &
echo $! >pid
