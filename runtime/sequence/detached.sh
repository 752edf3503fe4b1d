# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The runner shares its variables with this.
# Usage: sh detached.sh FOLDER [LINE]
#
# Runs a sequence apart from any connection, and undoes it unless a new login succeeds: see confirm.sh. Standard input
# has the password for sudo. With LINE, agent.sh has started this at boot, and is waiting there.

. ./steps/orphans.sh
. ./sequence/sequence.sh

main() {
  place=$1
  sequence=${place%/*}
  open=$sequence/open
  IFS= read -r sudo_password || :
  exec </dev/null
  on_exit finish_run
  lock "$work/locks/${sequence##*/}-run" >/dev/null
  [ ! -s "$place/status" ] || exit 0
  start_agent "${2:-}"
  rm -f "$place/awaiting" "$place/answer"
  if [ -d "$place/job" ]; then
    job=$work/jobs/${held##*.}
    mv "$place/job" "$job"
    sync
    run_sequence
  elif [ -d "$open" ]; then
    take_locks "$open"
    if is_suspended; then resume_sequence; else settle_unconfirmed; fi
  else
    fail "the run was killed, or the machine restarted, before its end was recorded. Apply again."
  fi
}

settle_unconfirmed() {
  ! has_event committed || { commit_members; return; }
  open_member self
  echo "the run was killed, or the machine restarted, before a new login had confirmed the change" >"$job/cause"
  recover_members "$tried"
  return 1
}

# A signal is most likely a shutdown, which leaves no time for an undo. The run stays open, for the next boot.
abandon_members() { :; }

end_sequence() { finish_run; }

finish_run() {
  if [ "$status" -lt 128 ] && [ ! -s "$place/status" ]; then
    [ -z "$line" ] || echo end >&8
    echo "$status" >"$place/status.next"
    mv "$place/status.next" "$place/status"
  fi
  job=${new_job:-}
  rm -rf "$work"/jobs/*."${held##*.}" 2>/dev/null
  end
}

# The change may break sudo, so root is got once, beforehand.
start_agent() {
  [ -e "$place/sudo" ] || [ "$(id -u)" = 0 ] || return 0
  [ -n "$1" ] || as_root sh -c :
  set -- "${1:-$place/line.$$}" "$1"
  mkfifo "$1.requests" "$1.answers"
  [ -n "$2" ] || as_root sh "$place/agent.sh" "$place" "$1" "$(id -un)" &
  exec 8>"$1.requests" 9<"$1.answers"
  rm "$1.requests" "$1.answers"
  line=$1
  read -r _ <&9
}

launch() {
  launched=$1
  shift
  sh "$job/$launched" "$job" "$@" 8>&- 9<&-
}

launch_as_root() {
  echo "run ${job#"$work"/} $*" >&8
  # Without the agent nothing can be undone, so the run ends as if it were killed.
  read -r answered <&9 || exit 129
  return "$answered"
}

await_login() {
  set -- "$open"/*/changed
  [ -e "$1" ] || return 0
  sync
  read -r patience <"$place/patience"
  say "waiting up to $patience s for a new login"
  true >"$place/awaiting"
  give_up_at=$(($(seconds_up) + patience))
  until [ -e "$place/answer" ] || [ "$(seconds_up)" -gt "$give_up_at" ]; do sleep 0.1 2>/dev/null || sleep 1; done
  rm "$place/awaiting"
  if [ ! -e "$place/answer" ]; then
    echo "no new login succeeded within $patience s, so the machine undid the change" >"$job/cause"
  elif [ -s "$place/answer" ]; then
    echo "a new login could not use sudo, so the machine undid the change. $(sed 's/.*It said: //' "$place/answer" | tr '\n' ' ' | sed 's/[. ]*$//')" >"$job/cause"
  else
    say "a new login has confirmed the change"
    return 0
  fi
  return 1
}

# Not by the clock, which the change may set.
seconds_up() { read -r up _ </proc/uptime && echo "${up%.*}"; }

set -eu
line=
main "$@"
