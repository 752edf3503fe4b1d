# shellcheck shell=sh
# A command's step. The job folder holds run.sh and "job", and may hold "unless" and "health".

# run_command LAUNCHER
run_command() {
  ! is_needless "$1" || return 0
  "$1" run.sh job || return
  [ ! -e "${job:?}/health" ] || "$1" run.sh health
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
