# shellcheck shell=dash
# Becoming root. $sudo_password is empty unless the host has one.

. ./common.sh

# as_root sh ARGUMENT...
as_root() {
  if is_root; then
    "$@"
    return
  fi
  require_sudo || return
  had_sudo=yes
  trace "becoming root"
  leave_lifeline || :
  sudo_quietly "$@"
}

# program_as_root sh PROGRAM JOB_FOLDER ARGUMENT...
# Once sudo has worked, it is asked for its reasons only if a program has not begun. A wrong password would count twice.
program_as_root() {
  local ending=0
  if [ -z "${had_sudo:-}" ] || [ -n "${sudo_password:-}" ] || ! leave_lifeline; then
    as_root "$@"
    return
  fi
  trace "becoming root"
  sudo_quietly "$@" || ending=$?
  if [ -s "${job:?}/.lifeline" ]; then
    true >"$job/.lifeline"
    require_sudo || return
  fi
  return "$ending"
}

# With sh, because sudoers may allow nothing else.
require_sudo() { refusal=$(LC_ALL=C sudo_quietly sh -c : 2>&1) || (explain_refusal); }

# Root's processes take no signal from ours, so they watch for themselves: see program.sh.
leave_lifeline() { [ -n "${lifeline:-}" ] && { echo "$lifeline" >"${job:?}/.lifeline"; } 2>/dev/null; }

sudo_quietly() {
  if [ -z "${sudo_password:-}" ]; then
    sudo -n "$@"
  else
    printf '%s\n' "$sudo_password" | sudo -S -p '' "$@"
  fi
}

explain_refusal() {
  has sudo || fail "sudo is not installed. Install it, or log in as root."
  [ -z "${had_sudo:-}" ] ||
    fail "$(id -un) has lost sudo during this change. Mend sudoers by another way in, and apply again. confirmLogin would have undone it. sudo said: $refusal"
  case ${sudo_password:+given}:$refusal in
  *tty*) fail "sudoers has requiretty, and this connection has no terminal. Lift it for $(id -un), or use SshClient.BUILT_IN." ;;
  given:*) fail "sudo refused $(id -un). Check ssh.sudoPassword and sudoers. It said: $refusal" ;;
  *) fail "$(id -un) cannot use sudo without a password. Set ssh.sudoPassword, give the user NOPASSWD, or log in as root. It said: $refusal" ;;
  esac
}
