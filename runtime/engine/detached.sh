# shellcheck shell=dash
# Usage: sh detached.sh FOLDER [LINE]
#        sh detached.sh FOLDER rescue LOGIN
#
# Drives a run apart from any connection, and undoes it unless a new login succeeds: see confirm.sh. Standard input has the
# password for sudo. With LINE, agent.sh has started this at boot, and is waiting there. To rescue a run is to undo it as
# root, when the login cannot.

. ./engine/run.sh

main() {
  local folder="${1%/*}"
  detached_place=$1
  IFS= read -r sudo_password || :
  exec </dev/null
  [ "${2:-}" != rescue ] || rescued_login=$3
  on_exit finish_run
  lock_run "$folder" >/dev/null
  is_unfinished || exit 0
  rm -f "$detached_place/awaiting" "$detached_place/answer"
  [ $# != 2 ] || start_agent "$2"
  if [ -d "$detached_place/run" ]; then
    mv "$detached_place/run" "$work/jobs/$process"
    sync
    programs=$work/jobs/$process/programs
    enter_run "$work/jobs/$process"
    drive_run
  elif [ -d "$folder/open" ]; then
    reopen_journal "$folder"
    programs=$run/programs
    if is_waiting_for_reboot; then resume_run; else settle_unconfirmed; fi
  else
    fail "the run was killed, or the machine restarted, before its end was recorded. Apply again."
  fi
}

# Each login starts a spare driver, which may get the lock only when the folder is the next run's. Its log tells it that.
is_unfinished() {
  [ ! -s "$detached_place/status" ] && { [ -n "$rescued_login" ] || [ "/proc/$$/fd/2" -ef "$detached_place/log" ]; }
}

settle_unconfirmed() {
  [ -n "$rescued_login" ] || start_agent ""
  take_locks
  read -r due <"$run/due" || :
  ! has_event committed || { commit_run; return; }
  ! is_offered || { offer_run; return; }
  [ -n "$rescued_login" ] || prepare_late_undo "$tried"
  open_job self
  if [ -n "$rescued_login" ]; then
    answer cause "the change has shut $rescued_login out of $work, so the machine undid it"
  else
    answer cause "the run was killed, or the machine restarted, before a new login had confirmed the change"
  fi
  recover_run
  return 1
}

finish_run() {
  if [ "$status" -lt 128 ] && is_unfinished; then
    [ -z "$has_agent" ] || echo end >&8
    echo "$status" >"$detached_place/status.next"
    mv "$detached_place/status.next" "$detached_place/status"
  fi
  end
}

set -eu
main "$@"
