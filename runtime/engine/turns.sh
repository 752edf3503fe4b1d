# shellcheck shell=dash
# A run whose machines take turns, which client/turns.sh gives. Its step's folder turns/NAME may hold:
#
#   new       this machine has never had its turn. It has "made" if the stack has made the machine for it
#   broken    its last turn began and did not end well
#   STEP_ID/  the run, while it waits. Its file "sender" says which entry of which fleet left it, since several can be
#             this one login
#
# A turn takes only a run that was sent by the same apply. The client sends any other again first.

. ./engine/run.sh

# tell_state NAME STEP_ID ADDRESS fresh|earlier|missed
# The step is "fresh" if this apply has sent it, and may be "missed" if machines can be passed over. Any other that has left
# no trace has outlived its receipt, or else its repair fails.
tell_state() {
  local folder="$work/turns/$1"
  [ "$4" != fresh ] || [ -d "$folder/$2" ] || [ -e "$work/receipts/$2" ] || fail_as_lost "$3"
  if [ -e "$work/receipts/$2" ] || { [ ! -d "$folder/$2" ] && [ "$4" != missed ]; }; then
    rm -f "$folder/new"
    echo finished
  elif [ "$4" != fresh ]; then
    echo stale
  elif [ -e "$folder/new" ]; then
    grep -x made "$folder/new" || echo new
  else
    # A machine that another step has broken is the one that is safest to change.
    set -- "$work"/turns/*/broken
    if [ -e "$1" ]; then echo broken; else echo waiting; fi
  fi | reply
}

fail_as_lost() {
  fail "the work that waited for its turn is gone from this machine. To send it again, run:
terraform apply -replace=$(quote "$1")"
}

# take_turn NAME STEP_ID ADDRESS
take_turn() {
  local folder="$work/turns/$1" its_lock=''
  [ ! -e "$work/receipts/$2" ] || return 0
  [ -d "$folder/$2" ] || fail_as_lost "$3"
  read -r its_lock <"$folder/$2/lock"
  begin "$2" "$its_lock"
  cp -R "$folder/$2/." "$job"
  [ ! -e "$folder/broken" ] || true >"$job/recheck"
  true >"$folder/broken"
  flush "$folder"
  perform_run "$job"
  rm -f "$folder/broken" "$folder/new"
  write_receipt
  flush "$folder" "$work/receipts"
  rm -rf "${folder:?}/$2"
}
