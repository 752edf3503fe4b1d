# shellcheck shell=dash
# shellcheck disable=SC2154 # The ssh_ variables are assigned by use_machine.
# Runs where Terraform does. From a machine's settings to the arguments of ssh.

. ./common.sh
. ./temporary.sh

# The construct's path starts each error. What ssh starts does not get it, since its words end up inside such an error.
construct=${CDKTF_SSH_CONSTRUCT:-}
unset CDKTF_SSH_CONSTRUCT
private=

# use_machine ASSIGNMENTS
# They give values to variables named ssh_ and a setting: see lib/clients/openssh-settings.ts.
use_machine() {
  eval "$1"
  # ssh runs this script again to reach a bastion or a proxy.
  export CDKTF_SSH_MACHINE="$1" CDKTF_SSH_SCRIPT="$0" CDKTF_SSH_TERRAFORM="${CDKTF_SSH_TERRAFORM:-$PPID}"
  [ -n "${ssh_host:-}" ] || fail "the address is empty."
  choose_private_folder
  # Each run of Terraform logs in afresh.
  machine=$private/$CDKTF_SSH_TERRAFORM-$ssh_id
  choose_kept_folder
  known_hosts=$kept/known-hosts/${ssh_identity:-unknown}
}

choose_kept_folder() {
  [ -n "${HOME:-}" ] || find_home
  kept=${XDG_STATE_HOME:-$HOME/.local/state}/cdktf-provision
}

# The account's, which ssh itself goes by. Only a tilde finds it both on Linux and on macOS.
find_home() {
  account=$(id -un 2>/dev/null) || account=
  case $account in '' | [!A-Za-z_]* | *[!A-Za-z0-9_.@-]*) HOME= ;; *) eval "HOME=~$account" ;; esac
  case $HOME in /*) export HOME ;; *) fail "HOME is not set, and this account's home folder is unknown. Set HOME." ;; esac
}

# A socket's path holds about 100 bytes, and ssh adds 17 to ours while it makes it.
choose_private_folder() {
  [ -z "$private" ] || return 0
  choose_temporary_folder
  private=$temporary
  case $private in *[!A-Za-z0-9_./-]*) private=/tmp ;; esac
  [ ${#private} -le 32 ] || private=/tmp
  find_own_ids
  private=${private%/}/cdktf-ssh-$process_uid
  [ -d "$private" ] || mkdir -m 700 "$private" 2>/dev/null || :
  matches "$private" -prune -type d -user "$process_uid" ! -perm -020 ! -perm -002 ||
    fail "$private is not a folder of yours alone. Remove it, or set TMPDIR."
}

# quoted PATH
quoted() {
  case $1 in
  *[\\\"%]*) printf '"%s"' "$(printf '%s' "$1" | sed 's/[\\"]/\\&/g; s/%/%%/g')" ;;
  *) printf '"%s"' "$1" ;;
  esac
}

expanded() {
  case $1 in
  \~/*) printf '%s' "$HOME/${1#??}" ;;
  *) printf '%s' "$1" ;;
  esac
}

# Jump hosts that the user's configuration names read this file too. In ssh_config the first value wins.
write_config() {
  if [ -n "${ssh_config_file:-}" ]; then
    set -- "$(expanded "$ssh_config_file")"
    [ -r "$1" ] || fail "cannot read ssh.configFile, $1."
  else
    set -- "$HOME/.ssh/config" /etc/ssh/ssh_config
    # It can name commands. ssh would refuse it too, but sees only the copy.
    [ ! -e "$1" ] || ! matches -L "$1" -type f -perm -002 || fail "every user can write to $1. Run: chmod o-w $(quote "$1")"
  fi
  printf 'BatchMode yes\nControlPath none\nLogLevel INFO\n'
  for file do
    [ ! -r "$file" ] || LC_ALL=C sed "1s/^$(printf '\357\273\277')//" "$file"
    printf '\nHost *\n'
  done
  printf 'ServerAliveInterval 10\nServerAliveCountMax 3\nConnectTimeout 15\n'
  # Processors have instructions for this cipher, and none for ssh's own first choice.
  printf 'Ciphers ^aes256-gcm@openssh.com\n'
  printf 'Host %s %s\nUser root\n' "$ssh_host" "${ssh_bastion_host:-}"
}

# is_resolved_to TEXT
# Whether a line of $resolved, which is what ssh -G has printed, starts so.
is_resolved_to() {
  case $resolved in *"
$1"*) return 0 ;; *) return 1 ;; esac
}

# Unless the user's configuration has a rule of its own, the first key is remembered for this identity. That one must agree
# with the user's known hosts, except on a machine that has just been made: its address may have been another's.
write_trust() {
  local remembered='' theirs='' for_host=''
  unremembered=
  is_resolved_to 'stricthostkeychecking ask' || is_resolved_to 'stricthostkeychecking accept-new' || return 0
  remembered=$(quoted "$known_hosts")
  [ "${ssh_is_just_made:-}" = true ] || theirs=$(their_known_hosts)
  if [ -n "$theirs" ] && ! { [ -s "$known_hosts" ] && ssh-keygen -F "$(name_in_known_hosts)" -f "$known_hosts" >/dev/null; }; then
    unremembered=yes for_host=$theirs
  fi
  printf 'Host %s\nUserKnownHostsFile %s %s\n' "$ssh_host" "$remembered" "$for_host"
  [ -z "${ssh_bastion_host:-}" ] || printf 'Host %s\nUserKnownHostsFile %s %s\n' "$ssh_bastion_host" "$remembered" "$theirs"
  printf 'Host *\nUserKnownHostsFile %s %s\nStrictHostKeyChecking accept-new\n' "$remembered" "$(their_known_hosts)"
}

# It is in $HOME, as the configuration is. A file that the configuration names comes before all that is written here.
their_known_hosts() { [ ! -f "$HOME/.ssh/known_hosts" ] || quoted "$HOME/.ssh/known_hosts"; }

name_in_known_hosts() {
  echo "$resolved" | awk '{ value[$1] = $2 } END {
    print ("hostkeyalias" in value ? value["hostkeyalias"] : value["port"] == 22 ? value["hostname"] : "[" value["hostname"] "]:" value["port"]) }'
}

# ssh writes down only a key that none of its files has.
remember_their_key() {
  [ -z "$unremembered" ] || [ -n "${ssh_host_key:-}" ] ||
    ssh-keygen -F "$(name_in_known_hosts)" -f "$HOME/.ssh/known_hosts" >>"$known_hosts" 2>/dev/null || :
}

# connect_to_host ARGUMENT...
connect_to_host() (
  # shellcheck disable=SC2016 # ssh's own shell expands it.
  if [ -n "${ssh_bastion_host:-}" ]; then
    set -- "$@" -o 'ProxyCommand=sh "$CDKTF_SSH_SCRIPT" bastion "[%h]:%p"'
  elif [ -n "${ssh_proxy_host:-}" ]; then
    set -- "$@" -o 'ProxyCommand=sh "$CDKTF_SSH_SCRIPT" proxy "%h" %p'
  fi
  connect host "$@"
)

# connect_to_bastion TARGET
# Without credentials of its own, a bastion is offered the host's.
connect_to_bastion() {
  if [ -n "${ssh_bastion_private_key_path:-}${ssh_bastion_private_key:-}${ssh_bastion_password:-}" ]; then
    ssh_private_key_path=${ssh_bastion_private_key_path:-} ssh_private_key=${ssh_bastion_private_key:-}
    ssh_password=${ssh_bastion_password:-} ssh_certificate=${ssh_bastion_certificate:-}
  fi
  ssh_host=$ssh_bastion_host ssh_user=${ssh_bastion_user:-${ssh_user:-}} ssh_port=${ssh_bastion_port:-}
  ssh_host_key=${ssh_bastion_host_key:-} ssh_options=
  set -- -W "$1"
  # shellcheck disable=SC2016 # ssh's own shell expands it.
  [ -z "${ssh_proxy_host:-}" ] || set -- "$@" -o 'ProxyCommand=sh "$CDKTF_SSH_SCRIPT" proxy "%h" %p'
  connect bastion "$@"
}

# connect HOP ARGUMENT...
# Replaces the shell with ssh.
connect() {
  files=$machine/$1
  shift
  case $ssh_host in -* | *[!A-Za-z0-9_.:%-]*) fail "\"$ssh_host\" is not an IP address or a host name." ;; esac
  [ -z "${ssh_user:-}" ] || set -- "$@" -l "$ssh_user"
  [ -z "${ssh_port:-}" ] || set -- "$@" -p "$ssh_port"
  if [ -n "${ssh_host_key:-}" ]; then
    printf '* %s\n@cert-authority * %s\n' "$ssh_host_key" "$ssh_host_key" >"$files.pin"
    set -- "$@" -o "UserKnownHostsFile=$files.pin" -o GlobalKnownHostsFile=/dev/null -o StrictHostKeyChecking=yes \
      -o UpdateHostKeys=no -o CheckHostIP=no
  fi
  if [ -n "${ssh_certificate:-}" ]; then
    printf '%s\n' "$ssh_certificate" >"$files-cert.pub"
    set -- "$@" -o "CertificateFile=$files-cert.pub"
  fi
  if [ -n "${ssh_agent_identity:-}" ] && ssh-add -L 2>/dev/null | grep -F -m 1 -e "$ssh_agent_identity" >"$files.pub"; then
    set -- "$@" -o "IdentityFile=$files.pub"
  fi
  if [ -n "${ssh_private_key_path:-}" ]; then
    key=$(expanded "$ssh_private_key_path")
    [ -r "$key" ] || fail "cannot read the private key $key."
    set -- "$@" -o "IdentityFile=$(quoted "$key")"
    [ "${ssh_agent:-}" = true ] || set -- "$@" -o IdentitiesOnly=yes
  fi
  if [ -n "${ssh_private_key:-}" ]; then
    set -- "$@" -o "IdentityAgent=$machine/agent" -o IdentitiesOnly=no
  elif [ "${ssh_agent:-}" = false ]; then
    set -- "$@" -o IdentityAgent=none
  fi
  if [ -n "${ssh_password:-}" ]; then
    export SSH_ASKPASS="$kept/askpass" SSH_ASKPASS_REQUIRE=force CDKTF_SSH_PASSWORD="$ssh_password"
    set -- "$@" -o BatchMode=no -o NumberOfPasswordPrompts=1
  fi
  # Why a login failed is read from what ssh says, so no option may silence it.
  set -- "$@" -o LogLevel=INFO
  while IFS= read -r option; do
    [ -z "$option" ] || set -- "$@" -o "$option"
  done <<END
${ssh_options:-}
END
  exec ssh -F "$machine/config" "$@" -- "$ssh_host"
}
