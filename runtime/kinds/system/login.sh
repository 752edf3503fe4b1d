# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign it.
# The SSH login that this step came by, which it must not shut out.

. ./kinds/system/system.sh

# The login user has made the job folder.
is_login_user() { [ "$(field 3)" = "$(stat -c %u "$job")" ]; }

# session_variable NAME
# sudo has dropped it, so it comes from a process further up.
session_variable() (
  pid=$$
  while [ "${pid:-0}" -gt 1 ]; do
    ! tr '\0' '\n' <"/proc/$pid/environ" | sed -n "s/^$1=//p" | grep . || break
    pid=$(awk '$1 == "PPid:" { print $2 }' "/proc/$pid/status")
  done 2>/dev/null
)

# Prints the base64 of each key in these lines.
key_texts() { LC_ALL=C awk '$1 !~ /^#/ { sub(/\r$/, ""); for (i = 2; i <= NF; i++) if ($i ~ /^AAAA/) print $i }'; }

# Turns each of those into its fingerprint, in hexadecimal.
fingerprints() { while read -r key; do echo "$key" | base64 -d 2>/dev/null | sha256sum | cut -c -64; done; }

# Prints the fingerprints of what has let this login in: none for a password. Returns 1 if sshd has not told.
login_fingerprints() {
  told=$(session_variable SSH_USER_AUTH)
  if [ -f "$told" ] && ! grep -q -e -cert- "$told"; then
    key_texts <"$told" | fingerprints
    return
  fi
  client=$(session_variable SSH_CONNECTION | awk '{ print $1 " port " $2 }')
  { journalctl -b -o cat -t sshd -t sshd-session _UID=0 || :; cat /var/log/auth.log /var/log/secure || :; } 2>/dev/null |
    grep -aF " for $name from $client ssh2" | grep -aE '(Accepted|Partial) ' >"$scratch/logins" || return 1
  grep -o 'SHA256:[A-Za-z0-9+/]*' "$scratch/logins" | while IFS=: read -r _ digest; do
    echo "$digest=" | base64 -d | od -An -v -tx1 | tr -d ' \n' && echo
  done
}

# is_needed_by_login key LINE
# is_needed_by_login group NAME
# Where sshd has not told which key this login uses, it may be any.
is_needed_by_login() {
  if [ "$1" = group ]; then
    grep -rhsv '^[[:space:]]*#' /etc/sudoers /etc/sudoers.d /etc/ssh/sshd_config /etc/ssh/sshd_config.d |
      grep -iE '%|AllowGroups|Match.*Group' | grep -qwF -e "$2"
  else
    ! login_fingerprints >"$scratch/login-keys" || echo "$2" | key_texts | fingerprints | grep -qxF -f "$scratch/login-keys"
  fi
}

# require_login_key OLD_KEY_FILE NEW_KEY_FILE
require_login_key() {
  { echo none && key_texts <"$2"; } >"$scratch/staying-keys"
  key_texts <"$1" | grep -vxF -f "$scratch/staying-keys" | fingerprints >"$scratch/going-keys"
  [ -s "$scratch/going-keys" ] || return 0
  login_fingerprints >"$scratch/login-keys" ||
    fail "exclusiveKeys would drop keys of $name, and sshd has not logged which one this login uses. Set \"ExposeAuthInfo yes\" in sshd_config, or log in as another user."
  ! grep -qxF -f "$scratch/going-keys" "$scratch/login-keys" ||
    fail "exclusiveKeys would drop the key that $name has logged in with. Add it to authorizedKeys, or log in with one of those."
}
