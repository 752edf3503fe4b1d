# shellcheck shell=dash
# Where a machine stands in a step that takes turns, which client/turns.sh gives. The step's folder turns/NAME may hold:
#
#   new       this machine has never had its turn. It has "made" if the stack has made the machine for it
#   broken    its last turn began and did not end well
#   verdicts  what has become of its last few offered runs, as words ROLLOUT=keep|undo
#   STEP_ID/  the run, while it waits. Its file "sender" says which entry of which fleet left it, since several can be
#             this one login
#
# The client sets the variables turn_name, turn_step, turn_lock and turn_address. This script is all that it sends to ask.

. ./common.sh
. ./engine/keys.sh
. ./lock.sh
. ./engine/states.sh

# tell_standing fresh|earlier|missed DIGEST...
# The step is "fresh" if this apply has sent it, and "missed" if it may never have been sent. Any other that has left no
# trace has outlived its receipt, or else its repair fails.
tell_standing() {
  local folder="$work/turns/$turn_name" freshness="$1" verdicts=''
  shift
  [ "$freshness" != fresh ] || [ -d "$folder/$turn_step" ] || [ -e "$work/receipts/$turn_step" ] || fail_as_lost
  {
    describe_state
    describe_offer
    [ ! -e "$folder/broken" ] || echo broken
    { read -r verdicts <"$folder/verdicts" && echo "verdicts $verdicts"; } 2>/dev/null || :
    describe_keys "$@"
  } | reply
}

# A turn takes only a run that was sent by the same apply. The client sends one that is stale again first.
describe_state() {
  local sort=''
  if [ -e "$work/receipts/$turn_step" ] || { [ ! -d "$folder/$turn_step" ] && [ "$freshness" != missed ]; }; then
    [ ! -e "$folder/new" ] || rm -f "$folder/new"
    echo state finished
  elif [ "$freshness" != fresh ]; then
    echo state stale
  elif [ -e "$folder/new" ]; then
    read -r sort <"$folder/new" || :
    if [ "$sort" = made ]; then echo state made; else echo state new; fi
  else
    # A machine that another step has broken is the one that is safest to change.
    set -- "$work"/turns/*/broken
    if [ -e "$1" ]; then echo state broken; else echo state waiting; fi
  fi
}

# Prints: offer ROLLOUT POSITION current|outdated|interrupted
describe_offer() {
  local open="$work/steps/$turn_lock/open" policy_rollout=''
  [ -e "$open/journal" ] && grep -q '^offered' "$open/journal" || return 0
  # shellcheck source=/dev/null
  policy_rollout=$(. "$open/policy" && echo "$policy_rollout")
  if [ -e "$folder/broken" ]; then
    echo "offer ${policy_rollout% *} interrupted"
  elif [ "${policy_rollout##* }" = "$turn_step" ]; then
    echo "offer ${policy_rollout% *} current"
  else
    echo "offer ${policy_rollout% *} outdated"
  fi
}

fail_as_lost() {
  fail "the work that waited for its turn is gone from this machine. To send it again, run:
terraform apply -replace=$(quote "$(echo "$turn_address" | base64 -d)")"
}
