# shellcheck shell=dash
# Messages, signals and the disk: what every script needs.

# That of dash reads a backslash as an escape, and "\c" in a path would cut it short.
echo() { printf '%s\n' "$*"; }

# The terminal may be gone, and that must not stop a rollback.
say() { printf '%s\n' "$*" 2>/dev/null || :; }

# Beside Terraform, the message names the $construct. On a host, it is also one of the job's $answers.
fail() {
  say "error: ${construct:+$construct: }$*" >&2
  [ -z "${answers:-}" ] || { printf '%s\n' "${1%.}" >"$answers/complaint"; } 2>/dev/null || :
  exit 1
}

fail_to_write() { fail "cannot write to the work folder. Is the disk full?"; }

# trace WORD...
# Prints a line if the stack was synthesized with CDKTF_PROVISION_TRACE=1. Give it nothing that may be secret.
trace() { [ -z "${cdktf_provision_trace:-}" ] || say "trace $(date +%T): $*" >&2; }

has() { command -v "$1" >/dev/null; }

process_uid=
process_gid=

# Sets $process_uid and $process_gid. Where there is Linux's /proc, that takes no process.
find_own_ids() {
  local label='' effective=''
  [ -z "$process_uid" ] || return 0
  [ ! -r /proc/self/status ] || while read -r label _ effective _; do
    case $label in Uid:) process_uid=$effective ;; Gid:) process_gid=$effective && break ;; esac
  done </proc/self/status
  [ -n "$process_gid" ] || process_uid=$(id -u) process_gid=$(id -g)
}

is_root() { find_own_ids && [ "$process_uid" = 0 ]; }

# is_in WORD LIST
is_in() { case " $2 " in *" $1 "*) return 0 ;; *) return 1 ;; esac }

# flush PATH...
# Returns when these files and folders are on the disk. Without -d, the sync of uutils would flush the whole machine.
flush() { sync -d -- "$@" 2>/dev/null || sync; }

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

# quote TEXT
# Prints it as one shell word.
quote() {
  case $1 in
  *\'*) printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")" ;;
  *) printf "'%s'" "$1" ;;
  esac
}
