# shellcheck shell=sh
# What every step does on the host, as the login user.

. ./lock.sh
. ./sudo.sh

work=$PWD/.cdktf-provision
process=
job=
held=

# begin STEP_ID LOCK
# Ends the step if it has succeeded before. Otherwise makes $job, a private folder that lasts as long as the step.
begin() {
  receipt=$work/receipts/$1
  on_exit end
  [ -d "$work/jobs" ] && [ -d "$work/locks" ] && [ -d "$work/receipts" ] || mkdir -p "$work/jobs" "$work/locks" "$work/receipts"
  sweep
  trace "step $1 takes the lock $2"
  lock "$work/locks/$2"
  if [ -e "$receipt" ]; then
    say "this step has already finished"
    exit 0
  fi
  identify self
  job=$work/jobs/$process
  mkdir "$job"
}

# launch NAME ARGUMENT...
# Runs a script from the job folder. launch_as_root does so through sudo. Neither makes a subshell, which a hangup would
# end while the script still ran.
launch() { launch_through command "$@"; }

launch_as_root() { launch_through as_root "$@"; }

launch_through() {
  elevator=$1
  launched=$2
  shift 2
  trace "running $launched ${1:-}"
  "$elevator" sh "$job/$launched" "$job" "$@"
}

# require_work_folder ADDRESS
# ADDRESS is the resource that makes it.
require_work_folder() {
  [ -d "$work/inbox" ] || fail_as_wiped "$1"
}

fail_as_wiped() {
  fail "the work folder $work was wiped. To make it again, run:
terraform apply -replace=$1"
}

# keep_all
# Has the job kept as it is now, before anything has run in its folder: see steps/runner.sh.
keep_all() (cd "$job" && true >kept && echo ./* >kept)

# ask_for_turn BATCH_SIZE
# The client sends the script again when it has one: see client/slots.sh.
ask_for_turn() { [ "${has_turn:-}" != no ] || { echo "$1" | reply && exit 0; }; }

write_receipt() { true >"$receipt"; }

# $whereabouts is the base64 of words that name the construct and the machine. Terraform shows the last lines again.
end() {
  [ "${status:-0}" = 0 ] || tell_if_full "$work"
  [ "${status:-0}" = 0 ] || [ -z "${whereabouts:-}" ] || say "$(echo "$whereabouts" | base64 -d). The cause is above." >&2
  rm -rf ${job:+"$job"} "$work"/locks/*."${held##*.}"
}

# tell_if_full FOLDER
# A shell says only "I/O error" when it cannot write.
tell_if_full() {
  [ -z "$(df -Pk "$1" 2>/dev/null | awk 'NR == 2 && $2 > 0 && $4 < 64')" ] || say "error: the disk of $1 is full." >&2
}

# Removes what earlier steps have left. A script that is less than a day old may be arriving just now.
sweep() {
  for left in "$work"/inbox/*.sh/ "$work"-*.sh/; do
    [ ! -d "$left" ] || rmdir "$left" 2>/dev/null || :
  done
  set --
  for left in "$work"/jobs/* "$work"/locks/*; do
    name=${left##*/}
    [ ! -e "$left" ] || is_alive "${name##*.}" || set -- "$@" "$left"
  done
  [ $# = 0 ] || rm -rf "$@" 2>/dev/null || :
  find "$work/inbox" "$work/receipts" -type f \( -name '*.sh' -mtime +0 -o -path '*/receipts/*' -mtime +90 \) \
    -exec rm -f {} + >/dev/null 2>&1 &
}
