# shellcheck shell=sh
# A step whose machines take turns. client/turns.sh gives them. The step's folder turns/NAME may hold:
#
#   new       this machine has never had its turn, and need not wait for one
#   broken    its last turn began and did not end well
#   STEP_ID/  the job folder of the step that is waiting

. ./step.sh

# wait_for_turn NAME [LOCK]
wait_for_turn() {
  turn=$work/turns/$1
  mkdir -p "$turn"
  echo "${2:-${receipt##*/}}" >"$job/lock"
  rm -rf "${turn:?}"/*/
  flush "$job"/* "$job"
  mv "$job" "$turn/${receipt##*/}"
  flush "$turn" "$work/turns"
}

# tell_state NAME STEP_ID
tell_state() {
  if [ -e "$work/receipts/$2" ] || [ ! -d "$work/turns/$1/$2" ]; then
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

# take_turn NAME STEP_ID
take_turn() {
  turn=$work/turns/$1
  waiting=$turn/$2
  read -r turn_lock <"$waiting/lock"
  begin "$2" "$turn_lock"
  cp "$waiting"/* "$job"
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
