# shellcheck shell=sh
# shellcheck disable=SC2154 # The ssh_ variables are assigned by use_machine.
# Usage: sh turns.sh login|turns
#
# Runs where Terraform does. Gives each machine of a fleet its turn: broken ones first, then all that are new together,
# then the rest. Machines are known by their number in CDKTF_SSH_MACHINE_0 and on.

. ./client/exchange.sh

main() {
  take_text
  choose_private_folder
  export CDKTF_SSH_TERRAFORM=$PPID
  machines=
  count=0
  while eval "[ -n \"\${CDKTF_SSH_MACHINE_$count:-}\" ]"; do
    machines="$machines $count"
    count=$((count + 1))
  done
  notes=$(mktemp -d "$private/turns.XXXXXX")
  on_exit clean_up
  # shellcheck disable=SC2086 # These are lists of numbers.
  if [ "$1" = login ]; then together log_in $machines; else give_turns; fi
}

# shellcheck disable=SC2046,SC2086 # These are lists of numbers.
give_turns() {
  case $CDKTF_SSH_BATCH_SIZE in '' | 0* | *[!0-9]*) fail "batchSize is $CDKTF_SSH_BATCH_SIZE. Give a whole number from 1." ;; esac
  wait_for_other_steps
  together ask $machines || fail "no machine was changed, because not all of them could be asked."
  in_batches $(machines_that_are broken) && together give_turn $(machines_that_are new) &&
    in_batches $(machines_that_are waiting) && return
  fail "the change has stopped.
done: $(names_of finished)
failed: $(names_of failed)
waiting, and untouched: $(names_of broken new waiting)"
}

# Two steps that each took a machine down would take down two.
wait_for_other_steps() {
  until try_lock "$private/$PPID-$CDKTF_SSH_FLEET"; do sleep 1; done
  fleet_lock=$private/$PPID-$CDKTF_SSH_FLEET
}

clean_up() { rm -rf "$notes" ${fleet_lock:+"$fleet_lock"}; }

# together FUNCTION NUMBER...
together() {
  act=$1
  shift
  jobs=
  for number do
    (choose "$number" && "$act") &
    jobs="$jobs $!"
  done
  all_well=0
  for each in $jobs; do wait "$each" || all_well=1; done
  return "$all_well"
}

choose() {
  eval "use_machine \"\$CDKTF_SSH_MACHINE_$1\""
  line_name=$1
  prefix="[$ssh_name] "
  echo "$ssh_name" >"$notes/$1.name"
}

in_batches() {
  while [ $# -gt 0 ]; do
    batch=
    size=0
    while [ $# -gt 0 ] && [ "$size" -lt "$CDKTF_SSH_BATCH_SIZE" ]; do
      batch="$batch $1"
      size=$((size + 1))
      shift
    done
    # shellcheck disable=SC2086 # It is a list of numbers.
    together give_turn $batch || return
  done
}

send_action() { printf '%s\naction=%s\n' "$ssh_prelude" "$action" && send_text; }

ask() {
  action=tell_state
  replies=$notes/$number
  run_script send_action
}

give_turn() {
  action=take_turn
  echo failed >"$notes/$number"
  say "${prefix}takes its turn"
  run_script send_action && echo finished >"$notes/$number"
}

machines_that_are() {
  for number in $machines; do
    read -r state <"$notes/$number"
    case " $* " in *" $state "*) echo "$number" ;; esac
  done
}

names_of() {
  names=
  for number in $(machines_that_are "$@"); do names="${names:+$names, }$(cat "$notes/$number.name")"; done
  echo "${names:-none}"
}

set -eu
act_as_helper "$@"
main "$1"
