# shellcheck shell=sh
# Functions that come before each of the other scripts.

# The terminal may be gone, and that must not stop a rollback.
say() { printf '%s\n' "$*" 2>/dev/null || :; }

fail() {
  say "error: $*" >&2
  exit 1
}

# on_exit FUNCTION
# Calls the function once, undisturbed, when the shell exits or is signalled. It may read and set $status.
# A signal's trap must not just exit: under sudo hangups come in pairs, and the second would end the EXIT trap.
on_exit() {
  last_act=$1
  trap 'leave $?' EXIT
  trap 'leave 129' HUP
  trap 'leave 130' INT
  trap 'leave 141' PIPE
  trap 'leave 143' TERM
}

leave() {
  trap '' HUP INT PIPE TERM
  trap - EXIT
  set +e
  status=$1
  "$last_act"
  exit "$status"
}

# script_of SHELL COMMAND...
# Prints a script that stops at the first command that fails. "set -e" alone would pass over "cd /missing && make".
# Commands that are incomplete alone, like the lines of an "if" or a here-document, are checked together.
script_of() (
  shell=$1
  shift
  echo 'set -e'
  pending=
  for command do
    pending="$pending$command
"
    if printf '{ :\n%s}\n' "$pending" | "$shell" -n 2>/dev/null; then
      printf '%s(exit $?)\n' "$pending"
      pending=
    fi
  done
  printf '%s' "$pending"
)

# identify PID|self
# Sets $process to a name that no other process has had or will have, or to nothing if the process has ended.
identify() {
  process=
  { read -r process_status <"/proc/$1/stat"; } 2>/dev/null || return 0
  { read -r boot </proc/sys/kernel/random/boot_id; } 2>/dev/null || boot=
  # shellcheck disable=SC2086 # The fields are to be split.
  set -- ${process_status##*) }
  [ "$1" = Z ] || process=${process_status%% *}-${20}-$boot
}

# is_alive NAME, where NAME came from identify
is_alive() {
  identify "${1%%-*}"
  [ "$process" = "$1" ]
}

# hold LOCK
# A lock is held by leaving a file named after the process. A dead holder's file can be removed by anyone, safely.
hold() {
  identify self
  [ -n "$process" ] || fail "/proc is not mounted."
  held=$1.$process
  true >"$held" || fail "cannot write to the work folder. Is the disk full?"
}

# lock LOCK
# Waits until no other living process holds the lock. Of two that arrive together, one steps back.
lock() {
  announced=
  while hold "$1"; do
    rival=
    seen_own=
    step_back=
    for holder in "$1".*; do
      if [ "$holder" = "$held" ]; then
        seen_own=yes
      elif is_alive "${holder##*.}"; then
        rival=${holder##*.}
        [ -n "$seen_own" ] || step_back=yes
      else
        rm -f "$holder"
      fi
    done
    [ -n "$rival" ] || return 0
    [ -z "$step_back" ] || rm -f "$held"
    [ -n "$announced" ] || say "waiting for another run on this host (process ${rival%%-*})"
    announced=yes
    sleep 0.2 2>/dev/null || sleep 1
  done
}

unlock() { [ -z "${held:-}" ] || rm -f "$held"; }

# as_root COMMAND...
as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif ! command -v sudo >/dev/null; then
    fail "sudo is not installed. Install it, or log in as root."
  elif ! sudo -n true; then
    fail "$(id -un) cannot use sudo without a password. Give the user NOPASSWD in sudoers, or log in as root."
  else
    sudo -n "$@"
  fi
}

# After a success, Terraform tries to upload an empty file over the script, which has deleted itself. A folder in its
# place makes that fail a round trip sooner, which Terraform ignores, and is safe for the next step to sweep.
block_blank() { mkdir "$0" 2>/dev/null || :; }
