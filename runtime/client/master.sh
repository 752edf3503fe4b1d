# shellcheck shell=sh
# shellcheck disable=SC2154 # The ssh_ variables are assigned by use_machine.
# Runs where Terraform does. One connection to each machine, the master, which all the steps of a run share.

. ./duration.sh
. ./client/settings.sh
. ./client/proxy.sh

# act_as_helper ARGUMENT...
# Takes over if the script has been run again: as a ProxyCommand, or to tend a master.
act_as_helper() {
  case ${1:-} in
  bastion) use_machine "$CDKTF_SSH_MACHINE" && connect_to_bastion "$2" ;;
  tend) use_machine "$CDKTF_SSH_MACHINE" && tend_master ;;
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

# Keeps trying for as long as the timeout allows. Of many steps that start at once, one logs in and the rest wait.
log_in() {
  [ ! -S "$machine/socket" ] || return 0
  mkdir -p "$machine"
  until (set -C && echo $$ >"$machine/turn") 2>/dev/null; do
    { read -r holder <"$machine/turn" && ! kill -0 "$holder" && rm -f "$machine/turn"; } 2>/dev/null || :
    sleep 0.02 2>/dev/null || sleep 1
    [ ! -S "$machine/socket" ] || return 0
  done
  result=0
  [ -S "$machine/socket" ] || (start_master) || result=1
  rm -f "$machine/turn"
  return "$result"
}

start_master() {
  has ssh || fail "ssh is not installed on the machine that runs Terraform. Install OpenSSH, or use SshClient.BUILT_IN."
  is_tended=
  [ ! -e "$machine/config" ] || is_tended=yes
  [ -d "${known_hosts%/*}" ] || (umask 077 && mkdir -p "${known_hosts%/*}") ||
    fail "cannot keep host keys in $kept. Set XDG_STATE_HOME."
  write_config >"$machine/config"
  connect_to_host -T -G >"$machine/resolved" || { check_version && exit 1; }
  write_trust >>"$machine/config"
  # These two run while ssh waits for the network. The new shell holds none of the descriptors that Terraform waits for.
  if [ -z "$is_tended" ]; then sh "$0" tend </dev/null >/dev/null 2>&1 4>&- 7>&- & fi
  check_version &
  version_check=$!
  [ -z "${ssh_password:-}${ssh_bastion_password:-}" ] || write_askpass
  on_exit stop_agent
  [ -z "${ssh_private_key:-}${ssh_bastion_private_key:-}" ] || start_agent
  try_login || keep_trying
  [ -z "$version_check" ] || wait "$version_check"
}

keep_trying() {
  wait "$version_check" || exit
  version_check=
  stop_if_hopeless
  say "waiting for $ssh_host: $(last_words)"
  while has_time; do
    sleep 1
    ! try_login || return 0
    stop_if_hopeless
  done
  fail "cannot log in to $ssh_host: $(last_words)"
}

# Whether the timeout, which starts with the first call, has yet to run out.
has_time() {
  if [ -z "${give_up_at:-}" ]; then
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
  if grep -qE '^proxy(command|jump) ' "$machine/resolved"; then
    connect_to_host -T -o ClearAllForwardings=yes -o RemoteCommand=true </dev/null >/dev/null 2>"$machine/log" || :
  fi
  return 1
}

last_words() { tr -d '\r' <"$machine/log" | tail -n 3; }

check_version() {
  case $(ssh -V 2>&1) in
  OpenSSH_8.[4-9]* | OpenSSH_9.* | OpenSSH_[1-9][0-9]*) ;;
  *) fail "ssh must be OpenSSH 8.4 or later, and is $(ssh -V 2>&1). Upgrade it, or use SshClient.BUILT_IN." ;;
  esac
}

stop_if_hopeless() {
  if grep -q 'Host key verification failed' "$machine/log"; then
    if grep -qF "$known_hosts" "$machine/log"; then
      fail "the host key of $ssh_host, or of a hop before it, has changed. If the machine is a new one, give the host a new identity.
If you changed the key yourself, run: rm '$known_hosts'"
    fi
    ! grep -q '\.pin' "$machine/log" || fail "the host key of $ssh_host, or of its bastion, is not the one in hostKey."
    fail "cannot verify $ssh_host: $(last_words)"
  fi
  ! grep -qE '^error: |bad permissions|invalid format' "$machine/log" || grep -q '^error: the proxy' "$machine/log" ||
    fail "cannot log in to $ssh_host: $(last_words)"
}

# Ends the master when Terraform does. If this is killed too, ControlPersist ends it.
tend_master() {
  seconds=0
  while kill -0 "$CDKTF_SSH_TERRAFORM"; do
    sleep 1
    seconds=$((seconds + 1))
    [ $((seconds % 15)) != 0 ] || has_master || :
  done
  through_master -O exit master || :
  rm -rf "$machine"
}

# It answers a request for a password, and no other question.
write_askpass() {
  cat >"$kept/askpass.$$" <<'END'
#!/bin/sh
case $1 in *assword*) printf '%s\n' "$CDKTF_SSH_PASSWORD" ;; *) exit 1 ;; esac
END
  chmod 700 "$kept/askpass.$$"
  mv -f "$kept/askpass.$$" "$kept/askpass"
}

# A key that is given as text goes into an agent of its own, and never into a file.
start_agent() {
  rm -f "$machine/agent"
  ssh-agent -D -a "$machine/agent" </dev/null >/dev/null 2>&1 4>&- 7>&- &
  agent=$!
  until [ -S "$machine/agent" ]; do
    kill -0 "$agent" 2>/dev/null || fail "a key that is given as text needs ssh-agent, which did not start."
    sleep 0.01 2>/dev/null || sleep 1
  done
  for key in "${ssh_private_key:-}" "${ssh_bastion_private_key:-}"; do
    [ -z "$key" ] || printf '%s\n' "$key" | tr -d '\r' |
      SSH_AUTH_SOCK=$machine/agent SSH_ASKPASS=false SSH_ASKPASS_REQUIRE=force ssh-add -q -t 1h - ||
      fail "privateKey is not a private key, or has a passphrase."
  done
}

stop_agent() { [ -z "${agent:-}" ] || kill "$agent"; }
