# shellcheck shell=sh
# The start of each script in this folder. The job folder's file "settings" assigns its variables.

. ./program.sh

PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin
work=$PWD/.cdktf-provision
umask 022
# shellcheck source=/dev/null
. "$job/settings"

# require_root WHAT_FOR
require_root() { [ "$(id -u)" = 0 ] || fail "only root can $1. Set sudo: true."; }

# remember NAME
# Keeps standard input in the work folder, for a later run.
remember() {
  cat >"$job/memory"
  flush "$job/memory"
  mv -f "$job/memory" "$work/$1"
  flush "$work"
}

recall() { cat "$work/$1" 2>/dev/null || :; }
