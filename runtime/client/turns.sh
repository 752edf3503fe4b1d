# shellcheck shell=dash
# shellcheck disable=SC2154,SC2046,SC2086 # fleet.sh and use_machine assign their variables. These are lists of numbers.
# Usage: sh turns.sh login|turns
#
# Runs where Terraform does. Gives each machine of a fleet its turn: broken ones first, then the new ones, then the rest.
# A setting that was not given is "-". print_summary lists the states that a machine can be in.
#
# A machine that an earlier apply has left waiting, or has passed over, is first sent today's work. CDKTF_SSH_WORK_0 and on
# have the commands for that, gzipped, with a line of base64 for every CDKTF_SSH_MACHINES_IN_A_LINE machines.

. ./client/verdict.sh
. ./client/once.sh

main() {
  take_text
  take_variables CDKTF_SSH_WORK_
  work_lines=$taken
  choose_private_folder
  export CDKTF_SSH_TERRAFORM=$PPID
  open_notes
  on_exit clean_up
  if [ "$1" = login ]; then together greet $machines; elif [ "$count" != 0 ]; then roll_out; fi
}

greet() {
  if [ "$ssh_is_held" = true ]; then
    (answers) 2>/dev/null || :
  elif [ -n "${CDKTF_SSH_MAY_PASS_OVER:-}" ]; then
    answers || :
  else
    log_in
  fi && log_out_if_crowded
}

clean_up() { rm -rf "$notes" ${fleet_lock:+"$fleet_lock"}; }

roll_out() {
  check_settings
  read_keys
  wait_for_other_steps
  together ask $machines || fail "no machine was changed, because not all of them could be asked."
  set -- $(machines_that_are silent)
  [ $# -le "${CDKTF_SSH_MAY_PASS_OVER:-0}" ] ||
    fail "no machine was changed, because $# do not answer, and maxUnreachable is $CDKTF_SSH_MAY_PASS_OVER: $(names_of silent)"
  finish_earlier_rollouts || fail "no turn has begun, because not all the machines could be asked again."
  sort_keys || fail "no turn has begun, because not all the machines could be told what has run once."
  begin_rollout
  give_turns || stop_rollout
  keep_offers || stop "the change has passed on every machine, but some have yet to commit it. Apply again to finish that."
  [ -z "$(machines_that_are stuck unconfirmed)" ] || stop "an earlier change is still open on some machines that are held back."
  # This failure is what makes the next apply give turns again.
  [ -z "$(machines_that_are silent)" ] || stop "some machines do not answer, and were passed over. Apply again when they are back."
  print_summary
}

check_settings() {
  case $CDKTF_SSH_BATCH_SIZE in -) ;; '' | 0* | *[!0-9]*) fail "batchSize is $CDKTF_SSH_BATCH_SIZE. Give a whole number from 1." ;; esac
  case ${CDKTF_SSH_MAY_PASS_OVER:-0} in *[!0-9]*) fail "maxUnreachable is $CDKTF_SSH_MAY_PASS_OVER. Give a whole number from 0." ;; esac
  CDKTF_SSH_UNDO_SCOPE=${CDKTF_SSH_UNDO_SCOPE:-machine}
}

# Two steps that each took a machine down would take down two.
wait_for_other_steps() {
  until try_lock "$private/$PPID-$CDKTF_SSH_FLEET"; do sleep 1; done
  fleet_lock=$private/$PPID-$CDKTF_SSH_FLEET
}

# A machine that is held back is asked only for what it knows, and need not answer.
ask() {
  local state=''
  true >"$notes/$number.standing"
  if [ "$ssh_is_held" = true ]; then
    (answers && ask_standing) >/dev/null 2>&1 || :
    if grep -qx broken "$notes/$number.standing"; then
      set_state held-broken
    elif has_gone_back; then
      set_state held-undone
    else
      set_state held
    fi
    return
  elif [ -n "${CDKTF_SSH_MAY_PASS_OVER:-}" ] && ! answers; then
    set_state silent
    return
  fi
  ask_standing && read -r _ state <"$notes/$number.standing" || return
  if [ "$state" = stale ]; then
    (send_work) || return
    ssh_is_fresh=true
    ask_standing && read -r _ state <"$notes/$number.standing" || return
  fi
  set_state "$state"
}

ask_standing() {
  local freshness=earlier line=''
  [ "$ssh_may_have_missed" != true ] || freshness=missed
  [ "$ssh_is_fresh" != true ] || [ "$ssh_is_held" = true ] || freshness=fresh
  ask_machine "tell_standing $freshness$keys" || return
  while IFS= read -r line; do echo "$line"; done <"$replies" >"$notes/$number.standing"
  echo "ready ${ssh_ready:-}" >>"$notes/$number.standing"
}

send_work() {
  [ -n "$work_lines" ] || fail "the work for the machine $ssh_name is from an earlier apply, and that of all the machines is too large to send from here. To send it again, run:
terraform apply -replace=$(quote "$ssh_address")"
  replies=
  eval "$(printf '%s\n' "$work_lines" | sed -n "$((number / CDKTF_SSH_MACHINES_IN_A_LINE + 1))p" | base64 -d | gzip -d)"
}

give_turns() {
  local starting=made others="new waiting" sort=''
  case $CDKTF_SSH_START_TOGETHER in
  true) starting="made new" others=waiting ;;
  false) starting='' others="made new waiting" ;;
  esac
  was_new=$(machines_that_are new)
  in_batches give_batch $(machines_that_are broken) && start_together $(machines_that_are $starting) &&
    in_batches give_batch $(for sort in $others; do machines_that_are $sort; done)
}

# The others stay in service while one runs what is to run once.
give_batch() {
  while [ $# != 0 ] && [ -n "$pending_keys" ]; do
    note_turns "$1"
    give_turn_with_keys "$1" "" || return
    shift
  done
  note_turns "$@"
  together give_turn "$@"
}

# These may need each other. So all go as far as a command that is to run once, and pause while one of them runs it.
start_together() {
  [ $# -gt 1 ] || { give_batch "$@"; return; }
  note_turns "$@"
  while [ $# != 0 ]; do
    together give_turn "$@" || return
    set -- $(machines_that_are paused)
    [ $# = 0 ] || [ -z "$pending_keys" ] || give_turn_with_keys "$1" pause || return
    set -- $(machines_that_are paused)
  done
}

note_turns() {
  local number=''
  for number do
    turn_order="$number $turn_order"
    echo $((position += 1)) >"$notes/$number.position"
  done
}

# give_turn_with_keys NUMBER pause|""
give_turn_with_keys() {
  local may_run="$pending_keys" pauses="$2" ending=0
  allow_keys "$1" || return
  together give_turn "$1" || ending=1
  learn_keys "$1" && return "$ending"
}

give_turn() {
  local its_position='' news='' key=''
  read -r its_position <"$notes/$number.position"
  for key in $done_keys; do news="$news $key=done"; done
  set_state failed
  say "${prefix}takes its turn"
  order "note_keys$news; take_turn \"${rollout:+$rollout $its_position}\" \"${may_run:-}\" \"${pauses:-}\"" || return
  [ "$reply" != unchanged ] || if has_gone_back; then reply=changed; else reply=finished; fi
  set_state "${reply:-changed}"
}

stop_rollout() {
  case $CDKTF_SSH_UNDO_SCOPE in
  fleet)
    undo_turns failed paused offered
    title_of_finished="on the new code before this apply, and left so"
    stop "the change has stopped, and goes back on every machine that it has reached."
    ;;
  machine) undo_turns paused ;;
  esac
  keep_offers || :
  stop "the change has stopped."
}

stop() {
  fail "$1
$(print_summary)$(hint_at_quorum)"
}

print_summary() {
  print_group "done" changed
  print_group "${title_of_finished:-already up to date}" finished
  print_group "done, but not yet committed" unconfirmed
  print_group "undone" undone
  print_group "undone, but for what is named above" partly
  print_group "failed to go back, and broken" stuck
  print_group "failed" failed
  print_group "stopped half way" paused
  print_group "waiting, and untouched" broken made new waiting
  print_group "not answering" silent
  print_group "held back, once an interrupted rollout was undone there" held-undone
  print_group "held back, and broken by an earlier failure" held-broken
  print_group "held back" held
}

# print_group TITLE STATE...
print_group() {
  local title="$1" names=''
  shift
  names=$(names_of "$@")
  [ -z "$names" ] || say "$title: $names"
}

hint_at_quorum() {
  local number=''
  [ "$CDKTF_SSH_START_TOGETHER" = - ] && [ -n "$(machines_that_are new)" ] || return 0
  for number in $(machines_that_are failed); do
    echo "$was_new" | grep -qx "$number" || continue
    printf '\n%s' "These machines are new to this step, and may be in service. If they can only become healthy together, as a quorum does, give startTogether: true."
    return
  done
}

set -eu
act_as_helper "$@"
main "$1"
