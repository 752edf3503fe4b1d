# shellcheck shell=dash
# shellcheck disable=SC2154,SC2046,SC2086 # fleet.sh and use_machine assign their variables. These are lists of numbers.
# Runs where Terraform does. Keeps or undoes the runs that machines have offered: see engine/offers.sh.
#
# A rollout has a random name. Each machine writes down its verdict before it acts on it, so that whatever a kill leaves
# is finished in the same direction.

. ./client/fleet.sh
. ./client/batches.sh

rollout=
# The machines that have had a turn in it, the last first.
turn_order=
position=0

begin_rollout() {
  [ "$CDKTF_SSH_UNDO_SCOPE" = fleet ] || return 0
  rollout=${rollout:-$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')}
}

# What has no verdict yet, and is still the code, becomes a part of this rollout. All else that is offered is settled now.
finish_earlier_rollouts() {
  local verdicts='' number='' its_rollout='' its_position='' fitness='' to_keep='' recalled='' interrupted=''
  verdicts=$(all_said verdicts | tr '\n' ' ')
  while read -r number its_rollout its_position fitness; do
    [ -n "$number" ] || continue
    if is_in "$its_rollout=keep" "$verdicts"; then
      to_keep="$to_keep $number"
    elif [ "$fitness" = interrupted ]; then
      interrupted="$number $interrupted"
    elif [ "$fitness" = outdated ] || is_in "$its_rollout=undo" "$verdicts"; then
      recalled="$number $recalled"
    else
      rollout=$its_rollout position=$its_position turn_order="$number $turn_order"
      set_state offered
    fi
  done <<END
$(all_said offer | sort -n -k 3)
END
  [ "$CDKTF_SSH_UNDO_SCOPE" = fleet ] || rollout=
  [ -n "$to_keep$interrupted$recalled" ] || return 0
  say "finishing a rollout that was interrupted"
  together keep_change $to_keep || :
  in_batches undo_batch $interrupted $recalled
  most=
  together ask_again $to_keep $interrupted $recalled
}

# A machine that is held back gets no turn in which to mend itself.
ask_again() {
  local state=''
  read -r state <"$notes/$number"
  [ "$ssh_is_held" != true ] || ! is_in "$state" "stuck unconfirmed" || return 0
  ssh_is_fresh=true
  ask
}

keep_change() {
  set_state unconfirmed
  answers && order keep_change && set_state changed
}

keep_offers() { together keep_change $(machines_that_are offered); }

# undo_turns STATE...
# Those that have failed or paused are out of service already, and go first.
undo_turns() {
  local number='' chosen='' order=''
  chosen=$(machines_that_are "$@" | tr '\n' ' ')
  for number in $turn_order; do ! is_in "$number" "$chosen" || order="$order $number"; done
  in_batches undo_batch $order
}

# The rest still go back.
undo_batch() { together take_change_back "$@" || :; }

take_change_back() {
  local state=''
  read -r state <"$notes/$number"
  if [ "$state" != failed ]; then
    set_state stuck
    say "${prefix}goes back"
  fi
  answers && order take_change_back || return
  true >"$notes/$number.gone-back"
  [ "$state" = failed ] || set_state "${reply:-stuck}"
}

has_gone_back() { [ -e "$notes/$number.gone-back" ]; }
