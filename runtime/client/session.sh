# shellcheck shell=dash
# The frame of a script that has come through OpenSSH, on standard input. client/exchange.sh reads the marked lines.

set -eu
exec 3<&0 </dev/null 2>&1

# Without a terminal nothing sends a hangup. But standard input stays open for as long as the connection does.
{
  while read -r _; do :; done
  kill -s HUP 0
} <&3 >/dev/null 2>&1 &
lifeline=$!
exec 3<&-

# Only for a subshell, which then need not start another.
groups_at_login() { exec id -G "${USER:-${LOGNAME:-}}" 2>/dev/null; }
groups_before=
echo "cdktf-provision-session:started"

# A session has the groups of its login, so after a change to them the client must log in again.
watch_groups() { groups_before=/$(groups_at_login) || :; }

# reply
# Hands the lines on standard input to the machine that runs Terraform, which does not print them.
reply() { sed 's/^/cdktf-provision-session:reply /'; }

# close_session STATUS
close_session() {
  kill "$lifeline"
  [ -z "$groups_before" ] || [ "/$(groups_at_login)" = "$groups_before" ] || echo "cdktf-provision-session:log-out"
  echo "cdktf-provision-session:ended $1"
  exit 0
}
