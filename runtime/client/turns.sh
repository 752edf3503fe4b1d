# shellcheck shell=dash
# shellcheck disable=SC2154 # The ssh_ variables are assigned by use_machine.
# Usage: sh turns.sh login|turns
#
# Runs where Terraform does. Gives each machine of a fleet its turn: broken ones first, then the new ones,
# then the rest. Machines are known by their number in CDKTF_SSH_MACHINE_0 and on. A setting that was not given is "-".
#
# A machine that an earlier apply has left waiting, or has passed over, is first sent today's work. CDKTF_SSH_WORK_0 and on
# have the commands for that, gzipped, with a line of base64 for every CDKTF_SSH_MACHINES_IN_A_LINE machines.

. ./client/exchange.sh
. ./client/silence.sh

MOST_AT_ONCE=64

main() {
  take_text
  take_variables CDKTF_SSH_WORK_
  work_lines=$taken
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
  if [ "$1" = login ]; then together greet $machines; else give_turns; fi
}

# shellcheck disable=SC2046,SC2086 # These are lists of numbers.
give_turns() {
  case $CDKTF_SSH_BATCH_SIZE in -) ;; '' | 0* | *[!0-9]*) fail "batchSize is $CDKTF_SSH_BATCH_SIZE. Give a whole number from 1." ;; esac
  case ${CDKTF_SSH_MAY_PASS_OVER:-0} in *[!0-9]*) fail "maxUnreachable is $CDKTF_SSH_MAY_PASS_OVER. Give a whole number from 0." ;; esac
  wait_for_other_steps
  together ask $machines || fail "no machine was changed, because not all of them could be asked."
  set -- $(machines_that_are silent)
  [ $# -le "${CDKTF_SSH_MAY_PASS_OVER:-0}" ] ||
    fail "no machine was changed, because $# do not answer, and maxUnreachable is $CDKTF_SSH_MAY_PASS_OVER: $(names_of silent)"
  case $CDKTF_SSH_START_TOGETHER in
  true) starting="made new" others=waiting ;;
  false) starting='' others="made new waiting" ;;
  *) starting=made others="new waiting" ;;
  esac
  was_new=$(machines_that_are new)
  { in_batches $(machines_that_are broken) && together give_turn $(machines_that_are $starting) &&
    in_batches $(for sort in $others; do machines_that_are $sort; done); } || fail "the change has stopped.
done: $(names_of finished)
failed: $(names_of failed)
waiting, and untouched: $(names_of broken made new waiting)${1:+
not answering: $(names_of silent)}$(hint_at_quorum)"
  # This failure is what makes the next apply give turns again.
  [ $# = 0 ] || fail "some machines do not answer, and were passed over. Apply again when they are back.
done: $(names_of finished)
not answering: $(names_of silent)"
}

greet() { if [ -n "${CDKTF_SSH_MAY_PASS_OVER:-}" ]; then answers || :; else log_in; fi && log_out_if_crowded; }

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
  all_well=0
  jobs=
  started=0
  for number do
    (choose "$number" && "$act") &
    jobs="$jobs$! "
    [ $((started += 1)) -lt "$MOST_AT_ONCE" ] || wait_for_oldest
  done
  while [ -n "$jobs" ]; do wait_for_oldest; done
  return "$all_well"
}

wait_for_oldest() {
  wait "${jobs%% *}" || all_well=1
  jobs=${jobs#* }
}

choose() {
  eval "use_machine \"\$CDKTF_SSH_MACHINE_$1\""
  line_name=$1
  prefix="[$ssh_name] "
  echo "$ssh_name" >"$notes/$1.name"
}

hint_at_quorum() {
  [ "$CDKTF_SSH_START_TOGETHER" = - ] && [ -n "$(machines_that_are new)" ] || return 0
  for number in $(machines_that_are failed); do
    echo "$was_new" | grep -qx "$number" || continue
    printf '\n%s' "These machines are new to this step, and may be in service. If they can only become healthy together, as a quorum does, give startTogether: true."
    return
  done
}

# Sets $most. Without batchSize, one machine goes first, and then a quarter of the fleet at a time.
size_next_batch() {
  if [ "$CDKTF_SSH_BATCH_SIZE" != - ]; then
    most=$CDKTF_SSH_BATCH_SIZE
  elif [ -z "${most:-}" ] || [ "$count" -lt 4 ]; then
    most=1
  else
    most=$((count / 4))
  fi
}

in_batches() {
  while [ $# -gt 0 ]; do
    size_next_batch
    batch=
    size=0
    while [ $# -gt 0 ] && [ "$size" -lt "$most" ]; do
      batch="$batch $1"
      size=$((size + 1))
      shift
    done
    # shellcheck disable=SC2086 # It is a list of numbers.
    together give_turn $batch || return
  done
}

send_action() { printf '%s\naction=%s freshness=%s\n' "$ssh_prelude" "$action" "$freshness" && send_text; }

ask() {
  if [ -n "${CDKTF_SSH_MAY_PASS_OVER:-}" ] && ! answers; then
    echo silent >"$notes/$number"
    return
  fi
  freshness=earlier
  [ -z "${CDKTF_SSH_MAY_PASS_OVER:-}" ] || freshness=missed
  [ "$ssh_is_fresh" != true ] || freshness=fresh
  ask_state || return
  read -r state <"$notes/$number"
  [ "$state" = stale ] || return 0
  (send_work) || return
  freshness=fresh
  ask_state
}

ask_state() {
  action=tell_state
  replies=$notes/$number
  true >"$replies" && run_script send_action
}

send_work() {
  [ -n "$work_lines" ] || fail "the work for the machine $ssh_name is from an earlier apply, and that of all the machines is too large to send from here. To send it again, run:
terraform apply -replace=$(quote "$ssh_address")"
  replies=
  eval "$(printf '%s\n' "$work_lines" | sed -n "$((number / CDKTF_SSH_MACHINES_IN_A_LINE + 1))p" | base64 -d | gzip -d)"
}

give_turn() {
  action=take_turn freshness=fresh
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
