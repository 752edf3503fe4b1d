# shellcheck shell=dash
# Usage: sh sshd.sh JOB_FOLDER
#
# Has sshd take the configuration that a boot would give it, so that a new login is tried against that. Where systemd
# listens for it, as on Ubuntu, a reload leaves the old port and addresses.

. ./program.sh

main() {
  local unit='' said=''
  PATH=$PATH:/usr/sbin:/sbin
  [ -d /run/systemd/system ] && has sshd || return 0
  for unit in ssh sshd; do
    is_in_use "$unit.socket" || is_in_use "$unit.service" || continue
    # It is there only while the service runs.
    mkdir -p /run/sshd
    said=$(sshd -t 2>&1) || fail "sshd would not start at the next boot: $(echo "$said" | tr '\r\n' '  ')"
    systemctl reset-failed "$unit.socket" "$unit.service" 2>/dev/null || :
    if is_in_use "$unit.socket"; then listen_anew "$unit"; else systemctl reload-or-restart "$unit.service"; fi
    return
  done
}

is_in_use() { systemctl is-active --quiet "$1" || [ "$(systemctl is-enabled "$1" 2>/dev/null)" = enabled ]; }

# A socket refuses to listen while its service runs. Sessions outlast both.
listen_anew() {
  local service=''
  ! systemctl is-active --quiet "$1.service" || service=$1.service
  systemctl daemon-reload
  systemctl stop "$1.socket" ${service:+"$service"}
  systemctl start "$1.socket" ${service:+"$service"}
}

main
