# shellcheck shell=dash
# shellcheck disable=SC2154,SC2034 # use_machine assigns its variables, and the caller frees $slot.
# Runs where Terraform does. Turns for instances of one resource, which Terraform starts all at once.

. ./client/exchange.sh

slot=

# The first slot is the lock that the fleet's other steps hold while they take turns.
wait_for_slot() {
  fleet_lock=$private/$PPID-$CDKTF_SSH_FLEET
  number=0
  until try_lock "$fleet_lock${suffix:-}"; do
    number=$(((number + 1) % CDKTF_SSH_BATCH_SIZE))
    if [ "$number" = 0 ]; then suffix= && sleep 1; else suffix=.$number; fi
  done
  slot=$fleet_lock${suffix:-}
}

# run_or_stop_the_rest SENDER
# The mark is in the machine's folder, which goes when Terraform ends.
run_or_stop_the_rest() {
  for mark in "$private/$PPID"-*/"failed-$CDKTF_SSH_STOP"; do
    [ ! -e "$mark" ] || fail "this has not run on $ssh_host, because it has failed on $(cat "$mark")."
  done
  (run_script "$1") || { echo "$ssh_host" >"$machine/failed-$CDKTF_SSH_STOP" && return 1; }
}

# For a script that replies with a batch size, and does no more, if it finds that it needs a turn.
run_in_turn_if_asked() {
  [ -n "${CDKTF_SSH_FLEET:-}" ] || { run_script send_text; return; }
  mkdir -p "$machine"
  replies=$machine/replies.$$
  run_script send_without_turn
  [ -s "$replies" ] || return 0
  read -r CDKTF_SSH_BATCH_SIZE <"$replies"
  CDKTF_SSH_STOP=asked
  wait_for_slot
  run_or_stop_the_rest send_with_turn
}

send_without_turn() { echo has_turn=no && send_text; }

send_with_turn() { echo has_turn=yes && send_text; }
