# shellcheck shell=sh
# Usage: sh run.sh JOB_FOLDER
#
# Runs the user's commands. JOB_FOLDER/job defines "start", which sets the environment and the folder and then runs
# its arguments followed by the user's. It goes on to call "inline" or "script".

set -eu
job=$1
unset CDPATH

# inline SHELL COMMAND...
# SHELL is empty for an interpreter that is not a shell.
inline() {
  if [ -n "$1" ]; then
    script_of "$@" >"$job/script"
  else
    shift
    printf '%s\n' "$@" >"$job/script"
  fi
  launch "the command"
}

# script NAME, with the script on standard input in base64
script() {
  base64 -d >"$job/script"
  launch "$1"
}

# The #! line is read here and not by the kernel, so that it works where the folder is noexec.
launch() {
  IFS= read -r first_line <"$job/script" || :
  case ${has_interpreter:+given}$first_line in
  given*) program= ;;
  '#!'*) program=${first_line#??} ;;
  *) program='sh -e' ;;
  esac
  status=0
  # shellcheck disable=SC2086 # The #! line is to be split.
  (set -f && start $program "$job/script") </dev/null || status=$?
  [ "$status" != 0 ] || return 0
  say "error: $1 failed with exit status $status." >&2
  exit "$status"
}

# shellcheck source=/dev/null
. "$job/job"
