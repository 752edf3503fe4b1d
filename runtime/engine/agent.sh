# shellcheck shell=dash
# Usage: sh agent.sh FOLDER LINE|boot LOGIN
#
# Acts as root for detached.sh, which asks through the pipes LINE.requests and LINE.answers. For as long as the run is
# open, systemd has a unit that starts both again at boot.

. ./common.sh

set -eu
exec </dev/null
place=$1
line=$2
login=$3
name=${place%/*}
name=cdktf-provision-confirm-${name##*/}
at_boot=/var/lib/cdktf-provision/$name.sh
unit=/etc/systemd/system/$name.service
link=/etc/systemd/system/multi-user.target.wants/$name.service

main() {
  local request='' script='' folder='' arguments='' result=''
  if [ "$line" = boot ]; then start_run; fi
  exec 8<"$line.requests" 9>"$line.answers"
  [ ! -d /run/systemd/system ] || add_unit
  echo ready >&9
  while read -r request script folder arguments <&8; do
    [ "$request" != rescue ] || rescue 8<&- 9>&-
    [ "$request" = run ] || { remove_unit && exit; }
    run_script "$PWD/.cdktf-provision/$script" "$PWD/.cdktf-provision/$folder" 8<&- 9>&- && result=0 || result=$?
    echo "$result" >&9
  done
}

# run_script SCRIPT JOB_FOLDER
# A look is not for the log: see look_at_job in run.sh.
# shellcheck disable=SC2086 # They are plain words.
run_script() {
  case $arguments in
  check | preview | *.sh\ check | *.sh\ preview) sh "$1" "$2" $arguments >>"$2/.scratch/seen" 2>/dev/null ;;
  *) sh "$1" "$2" $arguments ;;
  esac
}

# The login must be able to read what root leaves.
rescue() { (umask 022 && sh "$place/detached.sh" "$place" rescue "$login") || :; }

start_run() {
  line=$place/line.boot-$$
  runuser -u "$login" -- test -w "$place" || { rescue && remove_unit && exit; }
  # The log is the login's, so the login opens it.
  # shellcheck disable=SC2016 # It is for another shell.
  runuser -u "$login" -- sh -c 'exec sh "$1/detached.sh" "$1" "$2" >>"$1/log" 2>&1' sh "$place" "$line" &
  until [ -p "$line.requests" ] && [ -p "$line.answers" ]; do
    kill -0 $! 2>/dev/null || { remove_unit && exit; }
    sleep 1
  done
  # shellcheck disable=SC2016 # It is for another shell.
  mkfifo -m 600 "/run/$name.$$" && { runuser -u "$login" -- sh -c 'cat >>"$1/log"' sh "$place" <"/run/$name.$$" & }
  exec >"/run/$name.$$" 2>&1
  rm "/run/$name.$$"
}

add_unit() {
  mkdir -p "${at_boot%/*}" "${link%/*}"
  cat >"$at_boot" <<END
export SUDO_UID=${SUDO_UID:-0} SUDO_USER=$(quote "$login") HOME=/root
cd $(quote "$PWD") && [ -e $(quote "$place/agent.sh") ] && exec sh $(quote "$place/agent.sh") $(quote "$place") boot $(quote "$login")
rm -f $link $unit $at_boot
END
  cat >"$unit" <<END
[Unit]
Description=Go on with, or undo, a change that no login has confirmed
After=multi-user.target
[Service]
ExecStart=-/bin/sh $at_boot
KillMode=process
END
  ln -sf "$unit" "$link"
  sync
}

remove_unit() { rm -f "$link" "$unit" "$at_boot"; }

main
