# shellcheck shell=sh
# A command's step. The job folder holds run.sh and "job", and may hold "unless" and "health".

# run_command LAUNCHER [NAME]
# One that has a health check needs the name.
run_command() {
  if is_needless "$1"; then
    check_if_owed "$@"
  else
    owe_check "${2:-}" && "$1" run.sh job && check_if_owed "$@"
  fi
}

# owe_check NAME
# The health check stays owed until it has passed, even if "unless" skips the next attempt.
owe_check() {
  [ -e "${job:?}/health" ] || return 0
  true >"${work:?}/unchecked-$1" && flush "$work"
}

# check_if_owed LAUNCHER NAME
check_if_owed() {
  [ -e "$job/health" ] || return 0
  [ -e "$work/unchecked-$2" ] || [ -e "$job/recheck" ] || return 0
  "$1" run.sh health && rm -f "$work/unchecked-$2"
}

# is_needless LAUNCHER
is_needless() {
  [ -e "$job/unless" ] || return 1
  if "$1" run.sh unless quietly; then
    say "skipped, because unless succeeded"
    return 0
  fi
  # Without a cause it never ran, and that is no answer.
  [ -e "$job/cause" ] || exit 1
  return 1
}
