# shellcheck shell=dash
# Locks that end with the process that holds them.

. ./common.sh

# The file of the last lock that this shell has taken.
held=

# identify PID|self
# Sets $process to a name that no other process has had or will have, or to nothing if the process has ended.
identify() {
  local process_status='' boot=''
  process=
  { read -r process_status <"/proc/$1/stat"; } 2>/dev/null || return 0
  { read -r boot </proc/sys/kernel/random/boot_id; } 2>/dev/null || boot=
  # shellcheck disable=SC2086 # The fields are to be split.
  set -- ${process_status##*) }
  [ "$1" = Z ] || process=${process_status%% *}-${20}-$boot
}

# is_alive NAME, where NAME came from identify
is_alive() {
  local process=''
  identify "${1%%-*}"
  [ "$process" = "$1" ]
}

# hold LOCK
# A lock is held by leaving a file named after the process. A dead holder's file can be removed by anyone, safely.
hold() {
  identify self
  [ -n "$process" ] || fail "/proc is not mounted."
  held=$1.$process
  true >"$held" || fail_to_write
}

# lock LOCK
# Waits until no other living process holds the lock. Of two that arrive together, one steps back.
lock() {
  local announced='' rival='' seen_own='' step_back='' holder=''
  while hold "$1"; do
    rival=
    seen_own=
    step_back=
    for holder in "$1".*; do
      if [ "$holder" = "$held" ]; then
        seen_own=yes
      elif is_alive "${holder##*.}"; then
        rival=${holder##*.}
        [ -n "$seen_own" ] || step_back=yes
      else
        rm -f "$holder"
      fi
    done
    [ -n "$rival" ] || return 0
    [ -z "$step_back" ] || rm -f "$held"
    [ -n "$announced" ] || say "waiting for another run on this host (process ${rival%%-*})"
    announced=yes
    sleep 0.2 2>/dev/null || sleep 1
  done
}

unlock() { [ -z "$held" ] || rm -f "$held"; }
