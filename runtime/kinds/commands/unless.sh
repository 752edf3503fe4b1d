# shellcheck shell=dash

# is_needless LAUNCHER
# Asks the job "unless", if there is one.
is_needless() {
  [ -e "$job/unless" ] || return 1
  "$1" run.sh unless quietly && say "skipped, because unless succeeded" && return
  ! failed_to_answer $? || fail "$(answer_text cause "unless could not be run"), so the command has not run."
  forget_answer cause
  return 1
}
