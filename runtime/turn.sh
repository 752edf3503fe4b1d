# shellcheck shell=sh
# A step whose machines take turns. client/turns.sh gives them. The step's folder turns/NAME may hold:
#
#   new       this machine has never had its turn, and may start with the other new ones
#   broken    its last turn began and did not end well
#   STEP_ID/  the job folder of a step that is waiting. Its file "sender" says which member of which state left it,
#             since several can be this one login

. ./step.sh

# wait_for_turn NAME SENDER [LOCK]
wait_for_turn() {
  turn=$work/turns/$1
  mkdir -p "$turn"
  echo "${3:-${receipt##*/}}" >"$job/lock"
  echo "$2" >"$job/sender"
  for other in "$turn"/*/; do
    if grep -qsx "$2" "$other/sender" || [ -n "$(find "$other" -prune -mtime +90 2>/dev/null)" ]; then rm -rf "$other"; fi
  done
  find "$job" -exec sh -c 'sync -- "$@" 2>/dev/null || sync' sh {} +
  mv "$job" "$turn/${receipt##*/}"
  flush "$turn" "$work/turns"
}

# tell_state NAME STEP_ID IS_FRESH ADDRESS
# A step of an earlier apply may have outlived its receipt. If it never had its turn, its repair fails.
tell_state() {
  [ "$3" != true ] || [ -d "$work/turns/$1/$2" ] || [ -e "$work/receipts/$2" ] || fail_as_lost "$4"
  if [ -e "$work/receipts/$2" ] || [ ! -d "$work/turns/$1/$2" ]; then
    rm -f "$work/turns/$1/new"
    echo finished
  elif [ -e "$work/turns/$1/new" ]; then
    echo new
  elif [ -e "$work/turns/$1/broken" ]; then
    echo broken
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

# take_turn NAME STEP_ID IS_FRESH ADDRESS
# The file "recheck" tells the job to check the machine's health, even if it finds nothing to change.
take_turn() {
  turn=$work/turns/$1
  waiting=$turn/$2
  [ ! -e "$work/receipts/$2" ] || return 0
  [ -d "$waiting" ] || fail_as_lost "$4"
  read -r turn_lock <"$waiting/lock"
  begin "$2" "$turn_lock"
  cp -R "$waiting"/* "$job"
  [ ! -e "$turn/broken" ] || true >"$job/recheck"
  true >"$turn/broken"
  flush "$turn"
  # These scripts begin with step.sh, which forgets the job.
  turn_job=$job
  # shellcheck source=/dev/null
  [ ! -e "$job/uses" ] || . "$job/uses"
  job=$turn_job
  # shellcheck source=/dev/null
  . "$job/commands"
  rm -f "$turn/broken" "$turn/new"
  write_receipt
  flush "$turn" "$work/receipts"
  rm -rf "$waiting"
}
