# shellcheck shell=dash
# Usage: sh run.sh JOB_FOLDER NAME [quietly [steadily|only-download]]
#
# Runs the user's commands. NAME is one of the job's inputs, or a path. That file sets some of the variables below and
# defines "start", which sets the environment and the folder and then runs its arguments followed by the user's. It goes
# on to call "inline" or "script". Users' hosts store such files. The cause of a failure is left as an answer.
# If the host is to download scripts, the file's first line has the calls of "download_script", and nothing else.
# A health check that is run steadily must keep passing.

. ./program.sh
. ./supervise.sh
. ./duration.sh
. ./downloaded-scripts.sh

case $1 in */*) commands=$1 ;; *) commands=$job/$1 ;; esac
[ "${commands#/}" != "$commands" ] || commands=$PWD/$commands
is_quiet=${2:-}
manner=${3:-}
job_name="the command"
job_user=
# A duration for each attempt.
job_timeout=
job_retries=0
# A duration for which to keep trying, in place of those two.
job_patience=
job_stable_for=3s
# The answer that takes standard output.
job_output=
job_is_local=
handover=$scratch
their_commands=$commands
has_downloads=
run_as=
time_limit=
expired=$answers/expired
# In dash, a look-up that finds nothing gives 127, which is otherwise the status of a mistake.
# shellcheck disable=SC2016 # It is for another shell.
LOOK_UPS='_look_up() { "$@" && return; set -- "$?" "$@"; case "$1 $2 ${3-}" in "127 type "* | "127 command -"*[vV]) return 1 ;; esac; return "$1"; }
alias command="_look_up command" type="_look_up type"'

main() {
  on_exit clean_up
  is_reading_settings=yes
  read_commands
  is_reading_settings=
  [ "$manner" != only-download ] || return 0
  [ -z "$job_user" ] || prepare_user
  capture=${job_output:+$answers/$job_output}
  [ -z "$job_timeout" ] || time_limit=$(seconds_in "$job_timeout")
  [ -z "$job_patience" ] || time_limit=$(seconds_in "$job_patience")
  [ -z "$job_patience" ] || give_up_at=$(($(date +%s) + time_limit))
  attempts=1
  until attempt; do
    status=$?
    [ -z "$job_patience" ] || prefer_own_failure
    may_try_again || report_failure
    attempts=$((attempts + 1))
  done
  [ "$manner" != steadily ] || keep_passing
}

# The last attempt is often cut short by the end of the time, which says nothing of what is wrong.
prefer_own_failure() {
  if [ ! -e "$expired" ]; then
    own_failure=$(answer_text cause)
  elif [ -n "${own_failure:-}" ]; then
    answer cause "$own_failure"
  fi
}

# After a reload, the old processes answer for a moment. After a restart, the new ones may crash.
keep_passing() {
  seconds_left=$(seconds_in "$job_stable_for")
  steady_at=$(($(date +%s) + seconds_left))
  patience=$(seconds_in "$job_patience")
  while [ "$seconds_left" -gt 0 ] && [ "$(date +%s)" -le "$steady_at" ]; do
    sleep 1
    seconds_left=$((seconds_left - 1))
    give_up_at=$(($(date +%s) + patience))
    attempt && continue
    status=$?
    answer cause "$(answer_text cause "$job_name failed"), within $job_stable_for of its first pass"
    report_failure
  done
}

# shellcheck source=/dev/null
read_commands() { . "$commands"; }

# Without a cause, a command under "once" would count as interrupted, though it has not begun.
clean_up() {
  [ -z "$is_reading_settings" ] || [ -z "$has_downloads" ] || has_answer cause || answer cause "a download was cut short. No script was run"
  [ "$handover" = "$scratch" ] || rm -rf "$handover"
}

# The job folder is closed to other users, so this one gets copies, in a folder that it cannot write to. It can change
# the copies, so root never reads them.
prepare_user() {
  id -u -- "$job_user" >/dev/null 2>&1 || fail "the host has no user \"$job_user\". Create it first, in an earlier step."
  run_as=$job_user
  handover=$(mktemp -d /tmp/cdktf-provision.XXXXXX)
  chmod 711 "$handover"
  their_commands=$handover/commands
}

# New files each time, since what the user ran before may still have the old ones open.
hand_over() (
  umask 077
  rm -f "$handover"/* && print_their_commands >"$their_commands" && cat "$scratch/script" >"$handover/script" &&
    true >"$handover/position" && chown -- "$run_as" "$handover"/*
)

# A download's login and headers are not for that user.
print_their_commands() { if [ -n "$has_downloads" ]; then tail -n +2 "$commands"; else cat "$commands"; fi; }

attempt() {
  if [ -n "$job_patience" ]; then
    time_limit=$((give_up_at - $(date +%s)))
    [ "$time_limit" -ge 2 ] || time_limit=2
  fi
  [ -z "$capture" ] || true >"$capture" || exit
  (on_exit : && read_commands)
}

may_try_again() {
  if [ -n "$job_patience" ]; then
    [ $(($(date +%s) + 1)) -lt "$give_up_at" ] || return 1
    sleep 1
  else
    [ "$attempts" -le "$job_retries" ] || return 1
    pause=$((attempts > 5 ? 30 : 1 << (attempts - 1)))
    say "$(answer_text cause "it has failed"). Trying again in $pause s."
    sleep "$pause"
  fi
}

report_failure() {
  [ -n "$is_quiet" ] || ! has_answer cause || say "error: $(answer_text cause)." >&2
  exit "$status"
}

# inline SHELL COMMAND...
# SHELL is empty for an interpreter that is not a shell.
inline() {
  [ -z "$is_reading_settings" ] || return 0
  elements=$(($# - 1))
  # In one write, so that a script that was cut short never passes for the whole.
  [ -z "$1" ] || set -- "$1" "$(script_of "$@")"
  shift
  printf '%s\n' "$@" >"$scratch/script" || fail_to_write
  execute "$job_name"
}

# download_script NAME DIGEST FETCHER_IN_BASE64
# With the settings, so that all are there before the first runs, and another attempt needs no server.
download_script() {
  [ -n "$is_reading_settings" ] || return 0
  has_downloads=yes
  fetch_script "$@" fail_before_scripts
}

fail_before_scripts() {
  answer cause "$1 No script was run"
  status=1
  report_failure
}

# script NAME, with the script on standard input in base64
# script NAME DIGEST, for one that has been downloaded
script() {
  [ -z "$is_reading_settings" ] || return 0
  if [ $# = 1 ]; then base64 -d; else cat "$scratch/runnable-$2"; fi >"$scratch/script" || fail_to_write
  if [ "$1" = "the script" ] && [ "$job_name" != "the command" ]; then execute "$job_name"; else execute "$1"; fi
}

is_question() { is_in "$job_name" "unless onlyIf check"; }

# script_of SHELL COMMAND...
# Prints a script that stops at the first command that fails. "set -e" alone would pass over "cd /missing && make".
# Commands that are incomplete alone, like the lines of an "if" or a here-document, are checked together.
script_of() {
  shell=$1
  shift
  [ $# = 1 ] || note=$(quote "$handover/position")
  # The shell may be the user's own program.
  detach=$run_as
  position=0
  pending=
  echo 'set -e'
  ! is_question || echo "$LOOK_UPS"
  for command do
    position=$((position + 1))
    [ -n "$pending" ] || [ $# = 1 ] || printf "{ echo %s >|%s; } 2>/dev/null || :\n" "$position" "$note"
    pending="$pending$command
"
    if [ "$position" = $# ] && [ "$shell" = sh ] && ! is_question; then
      # The last status is the script's anyway. Another shell may have a trap for errors.
      break
    elif printf '{ :\n%s}\n' "$pending" | detached "$shell" -n >/dev/null 2>&1; then
      printf '%s(exit $?)\n' "$pending"
      pending=
    fi
  done
  # A shell ends with 2 on bad syntax, which would pass for an answer.
  [ -z "$pending" ] || ! is_question || printf '%s -n -c %s || exit 126\n' "$(quote "$shell")" "$(quote "$pending")"
  printf '%s' "$pending"
}

# execute NAME
# The #! line is read here and not by the kernel, so that it works where the folder is noexec.
execute() {
  IFS= read -r first_line <"$scratch/script" || :
  case ${has_interpreter:+given}$first_line in
  given*) program= ;;
  '#!'*) program=${first_line#??} ;;
  *) program='sh -e' ;;
  esac
  if [ -z "$run_as" ]; then true >"$handover/position"; else hand_over || fail "cannot write to $handover. Is the disk full?"; fi
  [ ! -e "$expired" ] || rm "$expired"
  choose_session
  trace "starting $1"
  umask "$login_umask"
  # shellcheck disable=SC2016 # It is for another shell.
  supervise sh -c 'inline() { :; }; script() { :; }; download_script() { :; }; job_user=; . "$1"; [ -z "$job_user" ] || cd 2>/dev/null || cd /; set -f; start $2 "$3"' \
    sh "$their_commands" "$program" "$handover/script" && return
  status=$?
  umask 022
  if [ -e "$expired" ]; then cause="was stopped after $time_limit s"; else cause="failed with exit status $status"; fi
  position=$(head -c 9 "$handover/position" | LC_ALL=C tr -cd 0-9)
  cause="$1 $cause${position:+ at element $position of $elements}"
  [ "$status" != 127 ] || ! is_question || cause="$cause (a program is missing; to ask whether one is there, write: command -v NAME)"
  answer cause "$cause"
  exit "$status"
}

choose_session() {
  detach=yes
  if [ -n "$job_is_local" ]; then
    # Another user could type into the terminal of whoever runs Terraform.
    detach=$time_limit$run_as
  elif [ -z "$time_limit" ] && sudo_needs_the_terminal; then
    detach=
    # Every read of the terminal then ends at once.
    stty -icanon min 0 time 0 </dev/tty || :
  fi
}

sudo_needs_the_terminal() {
  (true </dev/tty) 2>/dev/null && grep -qw sudo "$scratch/script" && LC_ALL=C setsid sudo -n sh -c : 2>&1 | grep -q tty
}

main
