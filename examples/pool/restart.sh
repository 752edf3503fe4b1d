#!/bin/sh
# Stops nginx at once and starts it again, as most apps restart. With root, use a RemoteService instead.

set -eu
cd "$(dirname "$0")"

if [ -e pid ] && kill "$(cat pid)" 2>/dev/null; then
  while [ -e pid ]; do sleep 0.1; done
fi
nginx -p "$PWD" -c nginx.conf -e errors
