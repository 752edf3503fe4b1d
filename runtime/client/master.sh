# shellcheck shell=dash
# shellcheck disable=SC2154 # The ssh_ variables are assigned by use_machine.
# Runs where Terraform does. One connection to each machine, the master, which all the steps of a run share.

. ./duration.sh
. ./client/settings.sh
. ./client/proxy.sh
. ./client/secrets.sh

MOST_IDLE_MASTERS=128
OR_BUILT_IN="or give ssh.client: SshClient.BUILT_IN. That client verifies no host without hostKey, forwards your agent, gives a fleet no turns, and confirms no login."
give_up_at=

# act_as_helper ARGUMENT...
# Takes over if the script has been run again: as a ProxyCommand, or to look after masters.
act_as_helper() {
  case ${1:-} in
  bastion) use_machine "$CDKTF_SSH_MACHINE" && connect_to_bastion "$2" ;;
  watch) use_machine "$CDKTF_SSH_MACHINE" && watch_masters ;;
  serve) use_machine "$CDKTF_SSH_MACHINE" && serve_logins ;;
  proxy) use_machine "$CDKTF_SSH_MACHINE" && tunnel "$2" "$3" ;;
  *) return 0 ;;
  esac
  exit
}

# With no way to connect by itself, ssh cannot fall back to a second login.
through_master() { ssh -F /dev/null -S "$machine/socket" -o ProxyCommand=false "$@"; }

has_master() { through_master -O check master 2>/dev/null; }

# Steps that are under way go on. The next one logs in again.
log_out() { through_master -O stop master 2>/dev/null || :; }

# A large fleet would otherwise have an ssh process for each machine, until Terraform ends.
log_out_if_crowded() {
  set -- "$private/$CDKTF_SSH_TERRAFORM"-*/socket
  [ $# -le "$MOST_IDLE_MASTERS" ] || log_out
}

drop_master() {
  through_master -O exit master 2>/dev/null || :
  rm -f "$machine/socket"
}

# Keeps trying for as long as the timeout allows. Of many steps that start at once, one logs in and the rest wait.
log_in() {
  [ ! -S "$machine/socket" ] || return 0
  mkdir -p "$machine"
  until try_lock "$machine/turn"; do
    # The time that it waits counts too, or the steps of a host that is down would each take the timeout in turn.
    [ -n "$give_up_at" ] || has_time || :
    sleep 0.02 2>/dev/null || sleep 1
    [ ! -S "$machine/socket" ] || return 0
  done
  result=0
  [ -S "$machine/socket" ] || (if needs_secrets; then request_login; else start_master; fi) || result=1
  rm -f "$machine/turn"
  return "$result"
}

# try_lock FILE
# The lock of a process that has died is removed, for the next try.
try_lock() {
  ! (set -C && echo $$ >"$1") 2>/dev/null || return 0
  { read -r holder <"$1" && ! kill -0 "$holder" && rm -f "$1"; } 2>/dev/null || :
  return 1
}

start_master() {
  # The first login of a run makes it, once ssh has proved new enough.
  local watched="$private/$CDKTF_SSH_TERRAFORM-watched"
  has ssh || fail "ssh is not installed on the machine that runs Terraform. Install OpenSSH, $OR_BUILT_IN"
  is_served=
  [ ! -e "$machine/secret" ] || is_served=yes
  [ -d "${known_hosts%/*}" ] || (umask 077 && mkdir -p "${known_hosts%/*}") ||
    fail "cannot keep host keys in $kept. Set XDG_STATE_HOME."
  write_config >"$machine/config"
  resolved=$(connect_to_host -T -G) || { check_version && exit 1; }
  write_trust >>"$machine/config"
  offer_secrets
  try_login &
  first_try=$!
  # These run while ssh waits for the network. A new shell holds none of the descriptors that Terraform waits for.
  if [ ! -d "$watched" ]; then
    check_version
    if mkdir "$watched" 2>/dev/null; then sh "$0" watch </dev/null >/dev/null 2>&1 4>&- 7>&- & fi
  fi
  if [ -z "$is_served" ] && has_secrets; then sh "$0" serve </dev/null >/dev/null 2>&1 4>&- 7>&- & fi
  wait "$first_try" || keep_trying
  [ ! -e "$machine/refusal" ] || rm -f "$machine/refusal"
  remember_their_key
}

keep_trying() {
  local pause=1
  note_failure
  say "waiting for $ssh_host: $(last_words)"
  while has_time && kill -0 "$CDKTF_SSH_TERRAFORM" 2>/dev/null; do
    # From 9.8 on, sshd shuts out an address that is refused more often than once in five seconds.
    [ ! -e "$machine/refusal" ] || pause=$((pause < 8 ? pause * 2 : 12))
    sleep "$pause"
    ! try_login || return 0
    note_failure
  done
  [ ! -e "$machine/refusal" ] || cp "$machine/refusal" "$machine/log"
  fail "cannot log in to $ssh_host: $(last_words)"
}

note_failure() {
  ! grep -qE 'Permission denied|Too many authentication' "$machine/log" || cp "$machine/log" "$machine/refusal"
  stop_if_hopeless
}

# Whether the timeout, which starts with the first call, has yet to run out.
has_time() {
  if [ -z "$give_up_at" ]; then
    allowed=$(seconds_in "${ssh_timeout:-5m}") || exit
    give_up_at=$(($(date +%s) + allowed))
  fi
  [ "$(date +%s)" -lt "$give_up_at" ]
}

try_login() {
  trace "logging in to $ssh_host"
  connect_to_host -M -N -f -S "$machine/socket" -o ControlPersist=40 -o ClearAllForwardings=yes -o RemoteCommand=none \
    -o PermitLocalCommand=no </dev/null >/dev/null 2>"$machine/log" 4>&- 7>&- && return
  # With ControlPersist, ssh throws away what a ProxyCommand says. So a plain ssh asks again.
  if is_resolved_to 'proxycommand ' || is_resolved_to 'proxyjump '; then
    connect_to_host -T -o ClearAllForwardings=yes -o RemoteCommand=true </dev/null >/dev/null 2>"$machine/log" || :
  fi
  return 1
}

last_words() { tr -d '\r' <"$machine/log" | tail -n 3; }

check_version() {
  case $(ssh -V 2>&1) in
  OpenSSH_8.[4-9]* | OpenSSH_9.* | OpenSSH_[1-9][0-9]*) ;;
  *) fail "ssh must be OpenSSH 8.4 or later, and is $(ssh -V 2>&1). Upgrade it, $OR_BUILT_IN" ;;
  esac
}

stop_if_hopeless() {
  if grep -q 'Host key verification failed' "$machine/log"; then
    if grep '^Offending' "$machine/log" | grep -qF "$known_hosts"; then
      true >"$machine/has-another-key"
      fail "the host key of $ssh_host, or of a hop before it, has changed. If the machine is a new one, give the host a new identity.
If you changed the key yourself, run: rm '$known_hosts'"
    fi
    ! grep -q '^Offending.*known_hosts' "$machine/log" ||
      fail "the host key of $ssh_host, or of a hop before it, is not the one in your known hosts, so nothing was sent.
$(tr -d '\r' <"$machine/log" | grep '^Offending'). If you know why it has changed, remove that line."
    ! grep -q '\.pin' "$machine/log" || fail "the host key of $ssh_host, or of its bastion, is not the one in hostKey."
    fail "cannot verify $ssh_host: $(last_words)"
  fi
  ! grep -qE '^Load key.*(invalid format|libcrypto)' "$machine/log" ||
    fail "ssh cannot read the private key. It must have no BOM, LF line ends and a last newline. $(last_words)"
  ! grep -qE '^error: |bad permissions' "$machine/log" || grep -q '^error: the proxy' "$machine/log" ||
    fail "cannot log in to $ssh_host: $(last_words)"
}

# A step gets no secrets. If it has to log in again, as after a reboot, serve_logins has them from the first login.
needs_secrets() { ! has_secrets && [ -e "$machine/secret" ]; }

request_login() {
  echo "$give_up_at" >"$machine/request.new"
  mv "$machine/request.new" "$machine/request"
  while [ -e "$machine/request" ]; do sleep 1; done
  cat "$machine/answer"
  [ -S "$machine/socket" ]
}

serve_logins() {
  while kill -0 "$CDKTF_SSH_TERRAFORM"; do
    sleep 1
    [ -e "$machine/request" ] || continue
    (read -r give_up_at <"$machine/request" && start_master) >"$machine/answer" 2>&1 || :
    rm "$machine/request"
  done
}

# Keeps all the masters of a run, and ends them when Terraform ends. If this is killed too, ControlPersist ends them.
watch_masters() {
  seconds=0
  while kill -0 "$CDKTF_SSH_TERRAFORM"; do
    sleep 1
    [ $((seconds += 1)) -lt 15 ] || { seconds=0 && tell_masters check; }
  done
  tell_masters exit
  rm -rf "$private/$CDKTF_SSH_TERRAFORM"-*/
}

tell_masters() {
  for socket in "$private/$CDKTF_SSH_TERRAFORM"-*/socket; do
    machine=${socket%/*}
    through_master -O "$1" master || :
  done
}
