# shellcheck shell=sh

# is_needless LAUNCHER
# Asks the job "unless", if there is one.
is_needless() {
  [ -e "${job:?}/unless" ] || return 1
  if "$1" run.sh unless quietly; then
    say "skipped, because unless succeeded"
    return 0
  fi
  # Without a cause it never ran, and that is no answer.
  [ -e "$job/cause" ] || exit 1
  rm -f "$job/cause"
  return 1
}
