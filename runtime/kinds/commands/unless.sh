# shellcheck shell=dash

# is_needless LAUNCHER
# Asks the job "unless", if there is one.
is_needless() {
  [ -e "$job/unless" ] || return 1
  if "$1" run.sh unless quietly; then
    say "skipped, because unless succeeded"
    return 0
  fi
  # Without a cause it never ran, and that is no answer.
  has_answer cause || exit 1
  forget_answer cause
  return 1
}
