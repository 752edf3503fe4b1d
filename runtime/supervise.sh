# shellcheck shell=dash
# shellcheck disable=SC2030,SC2031 # signal_group sets $detach for itself alone.
# Running a command so that it cannot wait for a person, and can be stopped as a whole.

. ./common.sh

# supervise COMMAND...
# Returns the command's status once it has ended, whatever jobs it has left in the background. These may be set:
#   $detach      anything, to give the command a process group of its own and take away the terminal
#   $time_limit  seconds, after which the group is stopped and the file $expired is made
#   $run_as      a user
#   $capture     a file that takes standard output
supervise() {
  # The command can print what it likes, so the mark of its end is one that it cannot know.
  { read -r end_mark </proc/sys/kernel/random/uuid; } 2>/dev/null || end_mark=$(od -An -N16 -tx4 /dev/urandom | tr -d ' \n')
  end_mark=$end_mark:ended
  start_mark=cdktf-provision-$$:started
  # shellcheck disable=SC2016 # It is for another shell.
  set -- sh -c 'printf "%s %s\n" "$0" "$$" >&2; exec "$@"' "$start_mark" "$@"
  {
    trap : HUP INT TERM
    [ -z "${capture:-}" ] || exec >>"$capture"
    result=0
    detached "$@" </dev/null || result=$?
    printf '%s %s\n' "$end_mark" "$result" >&2
  } 2>&1 | relay
}

# detached COMMAND...
# Runs it as $run_as, and detached if $detach is set. macOS has no setsid, and bash can give only the process group.
# shellcheck disable=SC2016 # These are for other programs.
detached() {
  if [ -z "${detach:-}" ]; then
    as_user "$@"
  elif has setsid; then
    as_user setsid "$@"
  elif has perl; then
    as_user perl -MPOSIX -e 'setsid; exec @ARGV' -- "$@"
  elif has bash; then
    as_user bash -c 'set -m; "$@" & set +m; wait $! 2>/dev/null' bash "$@"
  else
    as_user "$@"
  fi
}

as_user() {
  if [ -z "${run_as:-}" ]; then
    "$@"
  elif PATH=$PATH:/usr/sbin:/sbin has runuser; then
    PATH=$PATH:/usr/sbin:/sbin runuser -u "$run_as" -- "$@"
  elif su_said=$(su -s /bin/sh -c : -- "$run_as" </dev/null 2>&1); then
    # shellcheck disable=SC2016 # It is for another shell.
    su -s /bin/sh -c 'exec "$0" "$@"' -- "$run_as" "$@"
  elif has sudo; then
    # The su of macOS cannot be told which shell to use.
    sudo -n -H -u "$run_as" -- "$@"
  else
    say "error: cannot become the user $run_as without runuser or sudo. su said: $su_said" >&2
    return 1
  fi
}

# Copies the output, which is thereby no terminal, and passes signals on. It stops at the mark, not at the end of the
# pipe, which a background job may hold open.
relay() {
  group=
  watchdog=
  signalled=
  result=1
  is_hung_up=
  trap 'signalled=yes is_hung_up=yes; signal_group HUP' HUP INT PIPE TERM
  while read_line; do
    # Only the first start counts: it is printed before the command runs.
    case $group:$text in
    :*"$start_mark "*)
      group=${text##* }
      [ -z "${time_limit:-}" ] || start_watchdog
      ;;
    *"$end_mark "*)
      result=${text##* }
      [ -z "${text%"$end_mark "*}" ] || pass_on "${text%"$end_mark "*}"
      break
      ;;
    *) pass_on "$text" ;;
    esac
  done
  [ -z "$watchdog" ] || stop_watchdog
  [ -z "$is_hung_up" ] || wait_for_group
  # Such a job would die if it wrote to a pipe that nobody reads.
  trap '' HUP
  { cat <&3 >/dev/null 2>&1 3<&- & } 3<&0
  return "$result"
}

# Sets $text, or fails at the end of the pipe. A signal ends a read in the same way, perhaps in the middle of a line.
read_line() {
  text=
  until piece= && IFS= read -r piece; do
    [ -n "$signalled" ] || return 1
    signalled=
    text=$text$piece
  done
  text=$text$piece
}

# The OpenSSH client would take its own marks for the host's word: see client/exchange.sh.
pass_on() {
  case $1 in
  *cdktf-provision-session:*) say "$(printf '%s\n' "$1" | LC_ALL=C sed 's/\(cdktf-provision-session\):/\1 /g')" ;;
  *) say "$1" ;;
  esac
}

# The number came from a process of the user's, so the signal is sent with no more than the user's rights.
signal_group() {
  [ -n "$group" ] || return 0
  # shellcheck disable=SC2016 # It is for another shell.
  (
    trap '' HUP INT TERM
    detach=${run_as:-}
    detached sh -c 'kill -s "$0" -- "-$1" || kill -s "$0" "$1"' "$1" "$group"
  ) </dev/null >/dev/null 2>&1 || :
}

# What the command has started may take longer to stop than it does, and an undo comes next. A daemon may never stop.
wait_for_group() {
  patient_until=$(($(date +%s) + 10))
  while kill -0 "-$group" 2>/dev/null && [ "$(date +%s)" -lt "$patient_until" ]; do sleep 0.1 2>/dev/null || sleep 1; done
}

# It is stopped by a signal that the relay does not trap, since a new subshell loses one of those that comes at once.
start_watchdog() {
  (
    sleep "$time_limit" &
    trap 'kill -s KILL $!; exit' USR1
    wait $!
    true >"${expired:?}"
    signal_group TERM
    sleep 5 &
    wait $!
    signal_group KILL
  ) </dev/null >/dev/null 2>&1 &
  watchdog=$!
}

stop_watchdog() {
  { kill -s USR1 "$watchdog" && wait "$watchdog"; } 2>/dev/null || :
  [ -e "$expired" ] || return 0
  signal_group KILL
  result=124
}
