# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign them.
# The password of the user $name. A hash travels only through files and pipes, and is compared by its digest.

. ./kinds/system/system.sh

shadow_field() { getent shadow "$name" 2>/dev/null | cut -d : -f "$1"; }

# lib/system/remote-user.ts has the same, for literals.
check_hash() {
  salt='[!-9;-~]*\$'
  digit='[./A-Za-z0-9]'
  tr '\n' ' ' <"$job/password" |
    LC_ALL=C grep -qxE "\\*|[$](1[$]$salt$digit{22}|(5|7|g?y)[$]$salt$digit{43}|6[$]$salt$digit{86}|2[abxy][$][0-9]{2}[$]$digit{53})" ||
    fail "the passwordHash of $name is not a whole hash. Make one with \"openssl passwd -6\", or give \"*\" for no password."
}

# A lock is a "!" before the hash, and is no difference.
password_differs() {
  [ -n "$password_digest" ] && [ "$(shadow_field 2 | tr -d '!\n' | sha256sum)" != "$password_digest  -" ]
}

# Takes the hash from standard input. From shadow 4.20 on, chpasswd takes only a hash, with at most one "!".
write_password() {
  secret=$(sed 's/^!!*\([^!]\)/!\1/')
  case $secret in
  '' | '!'* | '*'* | x) [ "${#secret}" -gt 4 ] || { usermod -p "$secret" "$name"; return; } ;;
  esac
  printf '%s\n' "$name:$secret" | chpasswd -e
}

set_password() {
  note_made "password $name"
  agree password "$password_digest" "change the password of $name"
  shadow_field 3 | save_once password-day
  shadow_field 2 | save_once password
  lock_mark=$(shadow_field 2 | sed -n 's/^\(!!*\)[^!].*/\1/p')
  { printf %s "$lock_mark" && cat "$job/password"; } | write_password
  say "set the password of $name${lock_mark:+, whose account stays locked}"
}

# A password that someone has set since stays.
restore_password() {
  if [ -n "$password_digest" ]; then ! password_differs || return 0; else [ "$(shadow_field 2)" = '*' ] || return 0; fi
  write_password <"$UNDO/password"
  [ ! -e "$UNDO/password-day" ] || chage -d "$(grep . "$UNDO/password-day" || echo -1)" "$name"
}
