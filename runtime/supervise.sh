# shellcheck shell=sh
# Running a command so that it cannot wait for a person, and can be stopped as a whole.

. ./common.sh

# supervise COMMAND...
# Returns the command's status once it has ended, whatever jobs it has left in the background. These may be set:
#   $detach      "setsid", which gives the command a process group of its own and takes away the terminal
#   $time_limit  seconds, after which the group is stopped and the file $expired is made
#   $run_as      a user
#   $capture     a file that takes standard output
supervise() {
  mark=cdktf-provision-$$
  # shellcheck disable=SC2016 # It is for another shell.
  set -- ${detach:+"$detach"} sh -c 'printf "%s:started %s\n" "$0" "$$" >&2; exec "$@"' "$mark" "$@"
  {
    trap : HUP INT TERM
    [ -z "${capture:-}" ] || exec >>"$capture"
    result=0
    as_user "$@" </dev/null || result=$?
    printf '%s:ended %s\n' "$mark" "$result" >&2
  } 2>&1 | relay
}

as_user() {
  if [ -z "${run_as:-}" ]; then
    "$@"
  elif PATH=$PATH:/usr/sbin:/sbin has runuser; then
    PATH=$PATH:/usr/sbin:/sbin runuser -u "$run_as" -- "$@"
  else
    # shellcheck disable=SC2016 # It is for another shell.
    su -s /bin/sh -c 'exec "$0" "$@"' -- "$run_as" "$@"
  fi
}

# Copies the output, which is thereby no terminal, and passes signals on. It stops at the mark, not at the end of the
# pipe, which a background job may hold open.
relay() {
  group=
  watchdog=
  signalled=
  result=1
  trap 'signalled=yes; signal_group HUP' HUP INT PIPE TERM
  while IFS= read -r text || { [ -n "$signalled" ] && signalled=; }; do
    case $text in
    *"$mark:started "*)
      group=${text##* }
      [ -z "${time_limit:-}" ] || start_watchdog
      ;;
    *"$mark:ended "*)
      result=${text##* }
      [ -z "${text%"$mark:ended "*}" ] || say "${text%"$mark:ended "*}"
      break
      ;;
    *) say "$text" ;;
    esac
  done
  [ -z "$watchdog" ] || stop_watchdog
  # Such a job would die if it wrote to a pipe that nobody reads.
  trap '' HUP
  { cat <&3 >/dev/null 2>&1 3<&- & } 3<&0
  return "$result"
}

signal_group() { [ -z "$group" ] || kill -s "$1" -- "-$group" 2>/dev/null || kill -s "$1" "$group" 2>/dev/null || :; }

start_watchdog() {
  (
    trap 'kill $!; exit' TERM
    sleep "$time_limit" &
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
  kill "$watchdog" 2>/dev/null || :
  [ -e "$expired" ] || return 0
  signal_group KILL
  result=124
}
