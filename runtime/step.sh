# shellcheck shell=dash
# shellcheck disable=SC2034 # It sets variables of globals.sh, which not every script reads.
# What every step does on the host, as the login user.

. ./engine/job.sh
. ./lock.sh
. ./sudo.sh
. ./engine/migrate.sh
. ./engine/states.sh

# begin STEP_ID LOCK
# Ends the step if it has succeeded before. Otherwise makes $job, a private folder that lasts as long as the step.
begin() {
  receipt=$work/receipts/$1
  on_exit end
  [ -d "$work/jobs" ] && [ -d "$work/locks" ] && [ -d "$work/receipts" ] || mkdir -p "$work/jobs" "$work/locks" "$work/receipts"
  claim_format
  tidy_work_folder
  trace "step $1 takes the lock $2"
  lock "$work/locks/$2"
  step_lock=$held
  if [ -e "$receipt" ]; then
    say "this step has already finished"
    exit 0
  fi
  use_job "$work/jobs/$process"
  programs=$job/programs
  mkdir "$job" "$answers" "$scratch" "$programs"
}

# launch NAME ARGUMENT...
# Runs a program on the job in hand, as the login. Neither launcher makes a subshell, which a hangup would end while the
# program still ran.
launch() {
  if [ -n "$rescued_login" ]; then
    launch_through as_rescued_login "$@"
  elif has_new_groups; then
    launch_as_root as-login.sh "$(id -un)" "$@"
  else
    launch_through command "$@" 8>&- 9<&-
  fi
}

has_new_groups() {
  local group='' own=''
  [ -n "$may_have_new_groups" ] && [ -e "$programs/as-login.sh" ] && ! is_root || return 1
  own=$(id -G)
  for group in $(id -G "$(id -un)"); do
    is_in "$group" "$own" && continue
    { echo "umask $(umask)" && export -p; } >"$programs/session"
    return
  done
  may_have_new_groups=
  return 1
}

as_rescued_login() { PATH=$PATH:/usr/sbin:/sbin runuser -u "$rescued_login" -- "$@"; }

# The same as root: through sudo, or through the agent of confirm.sh.
launch_as_root() {
  local script="$1" answered=''
  [ -n "$has_agent" ] || { launch_through program_as_root "$@"; return; }
  shift
  echo "run ${programs#"$work"/}/$script ${job#"$work"/} $*" >&8
  # Without the agent nothing can be undone, so the run ends as if it were killed.
  read -r answered <&9 || exit 129
  return "$answered"
}

launch_through() {
  local elevator="$1" script="$2"
  shift 2
  trace "running $script ${1:-}"
  set -- "$elevator" sh "$programs/$script" "$job" "$@"
  # A trap in this shell would do, but bash can hang or die of many signals that come while it runs a trap.
  if [ -z "$restores_signals" ]; then "$@"; else (trap : HUP INT PIPE TERM && "$@"); fi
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

write_receipt() { true >"$receipt"; }

# $whereabouts is the base64 of words that name the construct and the machine. Terraform shows the last lines again.
end() {
  [ "${status:-0}" = 0 ] || tell_if_full "$work"
  [ "${status:-0}" = 0 ] || [ -z "${whereabouts:-}" ] || say "$(echo "$whereabouts" | base64 -d). The cause is above." >&2
  [ -z "$process" ] || rm -rf "$work/jobs/$process" "$work"/jobs/*."$process" "$work"/locks/*."$process" 2>/dev/null
}

# tell_if_full FOLDER
# A shell says only "I/O error" when it cannot write.
tell_if_full() {
  [ -z "$(df -Pk "$1" 2>/dev/null | awk 'NR == 2 && $2 > 0 && $4 < 64')" ] || say "error: the disk of $1 is full." >&2
}

# Removes what earlier steps have left. A script that is less than a day old may be arriving just now.
tidy_work_folder() {
  local left='' name=''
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
