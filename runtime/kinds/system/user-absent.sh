# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign them.
# Deleting the user $name, and its undo. $UNDO has its lines of "passwd", "shadow", "subuid" and "subgid", the line of the
# "own-group" of the same name, its "memberships", and the groups that it has "administered".

. ./kinds/system/login.sh
. ./kinds/system/password.sh

check_absent() {
  user_exists || return 0
  ! is_login_user || fail "$name is the user of this login, and so is not deleted. Log in as another."
  [ "$(field 3)" != 0 ] || fail "$name has the id of root, and so is not deleted."
  agree user absent "delete the user $name"
  differs "the user $name exists" "delete the user $name$mark"
}

make_absent() {
  getent shadow "$name" | save_once shadow
  getent group "$name" | save_once own-group
  getent group | awk -F : -v name="$name" 'index("," $4 ",", "," name ",") { print $1 }' | save_once memberships
  { awk -F : -v name="$name" 'index("," $3 ",", "," name ",") { print $1 }' /etc/gshadow 2>/dev/null || :; } | save_once administered
  for ids in subuid subgid; do awk -F : -v name="$name" '$1 == name' "/etc/$ids" 2>/dev/null | save_once "$ids"; done
  old_home=$(field 6)
  # An expired account takes neither a key nor a password, so no process begins between the two commands.
  usermod -e 1 "$name"
  delete_user true || fail "$name could not be deleted, so its login is shut. End its processes, and apply again."
  [ ! -d "$old_home" ] || say "the home $old_home stays"
  rm -f "$work/user-$name" "$work/found-user-$name"
}

bring_back() {
  [ -e "$UNDO/subgid" ] || return 0
  if user_exists && [ ! -e "$UNDO/returning" ]; then
    [ "$(shadow_field 8)" != 1 ] || not_undone "the login of $name stays shut"
    return 0
  fi
  save_once returning </dev/null
  IFS=: read -r _ _ old_uid old_gid old_comment old_home old_shell <"$UNDO/passwd"
  [ ! -s "$UNDO/own-group" ] || getent group "$name" >/dev/null || groupadd -g "$(cut -d : -f 3 "$UNDO/own-group")" "$name"
  # A system account gets no subordinate ids of its own. The range keeps useradd from warning of its id.
  user_exists || useradd -r -K "SYS_UID_MIN=$old_uid" -K "SYS_UID_MAX=$old_uid" -M \
    -u "$old_uid" -g "$old_gid" -c "$old_comment" -d "$old_home" -s "$old_shell" "$name"
  while read -r group; do usermod -a -G "$group" "$name"; done <"$UNDO/memberships"
  [ ! -e "$UNDO/administered" ] || while read -r group; do
    others=$(awk -F : -v group="$group" '$1 == group { print $3 }' /etc/gshadow)
    case ,$others, in *",$name,"*) ;; *) gpasswd -A "${others:+$others,}$name" "$group" ;; esac
  done <"$UNDO/administered"
  while IFS=: read -r _ first count; do usermod -v "$first-$((first + count - 1))" "$name"; done <"$UNDO/subuid"
  while IFS=: read -r _ first count; do usermod -w "$first-$((first + count - 1))" "$name"; done <"$UNDO/subgid"
  if IFS=: read -r _ _ day least most warning inactive expiry _ <"$UNDO/shadow"; then
    cut -d : -f 2 "$UNDO/shadow" | write_password
    chage -d "${day:--1}" -M "${most:--1}" -W "${warning:--1}" -I "${inactive:--1}" -E "${expiry:--1}" "$name"
    # shadow 4.20 no longer has it.
    chage -m "${least:--1}" "$name" >/dev/null 2>&1 || [ "${least:-0}" = 0 ] || not_undone "the least age of the password of $name"
  fi
  has_made "user $name" || true >"$work/found-user-$name"
  say "brought the user $name back"
}
