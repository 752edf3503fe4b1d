# shellcheck shell=dash
# A destroy-time provisioner can read only the state. So that no text or secret goes there, the host keeps the job.

. ./step.sh

# store_on_destroy NAME
store_on_destroy() {
  mkdir -p "$work/on-destroy"
  flush "$job/job"
  mv -f "$job/job" "$work/on-destroy/$1"
  flush "$work/on-destroy" "$work"
}

# require_stored NAME
require_stored() {
  [ ! -f "$work/on-destroy/$1" ] || return 0
  say "onDestroy did not run: this machine is new, its work folder was wiped, or onlyIf said no"
  exit 0
}

# run_on_destroy NAME LAUNCHER
run_on_destroy() {
  cp "$work/on-destroy/$1" "$job/job"
  "$2" run.sh job || fail "this is the onDestroy that the last apply stored on the machine: an edit since has not reached it.
To store the edit, apply once with the machine unchanged. To go on without it, set onDestroyFailure: \"continue\"."
  rm -f "$work/on-destroy/$1"
}
