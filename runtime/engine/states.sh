# shellcheck shell=dash
# Several states can have a step with the same path, as workspaces do. Each gets records of its own: the first one's have
# no prefix, the second one's start with "2-", and so on. The file states/HOST-NUMBER says which state has that number:
#
#   WORKSPACE KEEPER READY MACHINE
#
# Terraform has no name for a state. So it is known by its keeper or its "ready", and without a keeper by its workspace. A
# "-" is what a session does not know. MACHINE tells what has come with an image.

. ./common.sh
. ./engine/globals.sh

# find_state HOST WORKSPACE KEEPER READY
# Sets $state_prefix. It only reads, and returns 1 unless the host knows the state in just this way.
find_state() {
  local entry='' workspace='' keeper='' ready='' machine='' this_machine='' taken='' number='' likely=''
  { read -r this_machine </etc/machine-id; } 2>/dev/null || :
  for entry in "$work/states/$1"-*; do
    { read -r workspace keeper ready machine <"$entry"; } 2>/dev/null || continue
    if { [ "$3" != - ] && [ "$3" = "$keeper" ]; } || [ "$4" = "$ready" ]; then
      use_state_number "${entry##*-}"
      [ "$2 $3 $4 $this_machine" = "$workspace $keeper $ready $machine" ]
      return
    elif [ "$machine" = "$this_machine" ]; then
      taken="$taken ${entry##*-}"
      [ "$2" != "$workspace" ] || { [ "$3" != - ] && [ "$keeper" != - ]; } || likely=${entry##*-}
    fi
  done
  number=${likely:-1}
  while [ -z "$likely" ] && is_in "$number" "$taken"; do number=$((number + 1)); done
  use_state_number "$number"
  return 1
}

use_state_number() { if [ "$1" = 1 ]; then state_prefix=; else state_prefix=$1-; fi; }

# enter_state HOST WORKSPACE KEEPER READY
enter_state() {
  local held='' number='' this_machine=''
  ! find_state "$@" || return 0
  lock "$work/locks/states" >/dev/null
  if ! find_state "$@"; then
    { read -r this_machine </etc/machine-id; } 2>/dev/null || :
    number=${state_prefix%-}
    mkdir -p "$work/states"
    echo "$2 $3 $4 $this_machine" >"$work/states/next" || fail_to_write
    flush "$work/states/next"
    mv -f "$work/states/next" "$work/states/$1-${number:-1}"
  fi
  unlock
}

# forget_state KEEPER
forget_state() {
  local entry='' keeper=''
  for entry in "$work"/states/*-*; do
    { read -r _ keeper _ <"$entry"; } 2>/dev/null || continue
    [ "$keeper" != "$1" ] || rm -f "$entry"
  done
}
