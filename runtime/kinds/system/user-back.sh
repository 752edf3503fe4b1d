# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign them.
# The undo and the removal of user.sh. $UNDO has the user's old line of "passwd", the old record of added "groups", the
# old block of "keys", all "former-keys" if some outside it went, the old "password", and the path of a "new-home".

. ./kinds/system/made.sh
. ./kinds/system/keys.sh

undo() {
  staying_groups=
  if [ -n "$absent" ]; then
    { ! user_exists && stays_for_heir "the deletion of $name" user "$name" absent; } || bring_back
  elif user_exists; then
    [ ! -e "$UNDO/keys" ] || restore_keys
    if ! has_just_made "user $name"; then
      find_heir home "$name" "$(field 6)" || find_heir key "$name" || remove_new_home
      restore_account
      restore_access
    elif stays_for_heir "the user $name" user "$name" exists; then
      hand_over_new "user own-group" "$name"
      restore_access
    else
      remove_new_home
      delete_user has_just_made
    fi
  fi
  if ! user_exists; then
    rm -f "$work/user-$name"
  elif [ -e "$UNDO/groups" ]; then
    echo "$(cat "$UNDO/groups")$staying_groups" | remember "user-$name"
  fi
}

remove_new_home() { [ ! -e "$UNDO/new-home" ] || remove_unused_home "$(cat "$UNDO/new-home")"; }

# part_stays KIND VALUE
part_stays() { [ -n "$2" ] && stays_for_heir "the $(echo "$1" | tr - ' ') of $name" "$1" "$name" "$2"; }

restore_account() {
  [ -s "$UNDO/passwd" ] || return 0
  IFS=: read -r _ _ old_uid old_gid old_comment old_home old_shell <"$UNDO/passwd"
  [ "$(field 7)" = "$old_shell" ] || part_stays shell "$(field 7)" || usermod -s "$old_shell" "$name"
  [ "$(field 6)" = "$old_home" ] || part_stays home "$(field 6)" || usermod -d "$old_home" "$name"
  [ -z "$uid" ] || [ "$(field 3)" = "$old_uid" ] || part_stays uid "$(field 3)" || usermod -u "$old_uid" "$name"
  [ -z "$primary_group" ] || [ "$(field 4)" = "$old_gid" ] || part_stays primary-group "$primary_group" || usermod -g "$old_gid" "$name"
  [ -z "${comment+given}" ] || [ "$(field 5)" = "$old_comment" ] || part_stays comment "\"$(field 5)\"" || usermod -c "$old_comment" "$name"
}

restore_access() {
  # Without a password of its own, the step has only opened the account for keys.
  [ ! -e "$UNDO/password" ] || part_stays password "$password_digest" ||
    { [ -z "$password_digest" ] && find_heir key "$name"; } || restore_password
  for group in $groups; do
    { has_just_made "group $name $group" && is_listed_in "$group"; } || continue
    if stays_for_heir "the membership of $name in $group" group "$name" "$group"; then
      hand_over_new group "$name" "$group"
      staying_groups="$staying_groups $group"
    else
      leave_group "$group"
    fi
  done
  # shellcheck disable=SC2013 # These are words.
  for group in $(cat "$UNDO/left" 2>/dev/null); do usermod -a -G "$group" "$name"; done
  claims key "$name" >"$scratch/claimed-keys"
  while read -r heir _ key; do hand_over_new key "$name" "$key"; done <"$scratch/claimed-keys"
}

restore_keys() {
  key_file=$(cat "$UNDO/key-file")
  if [ -e "$UNDO/former-keys" ]; then set_block "$UNDO/former-keys"; else set_block; fi <"$UNDO/keys"
  [ ! -e "$UNDO/no-key-file" ] || [ -s "$key_file" ] || as_user rm -f "$key_file"
  # For the check that follows the undo.
  read_wanted_keys
}

# remove_unused_home PATH
# The undo may come long after a kill, so only the skeleton's own files go.
remove_unused_home() {
  [ -d "$1" ] && [ ! -L "$1" ] && [ "$(stat -c %u "$1")" = "$(field 3)" ] || return 0
  # shellcheck disable=SC2016 # It is for another shell.
  as_user sh -c 'cd "$1" || exit
    find . -type f | while IFS= read -r file; do
      [ ! -f "/etc/skel/$file" ] || [ "$(sha256sum <"$file")" != "$(sha256sum <"/etc/skel/$file")" ] || rm -f "$file"
    done
    find . -mindepth 1 -depth -type d -exec rmdir {} ";"' sh "$1" 2>/dev/null || :
  rmdir "$1" 2>/dev/null || say "$1 stays, since something has been put there"
}

# delete_user has_made|has_just_made|true
# userdel takes the group of the same name along, whoever made it.
delete_user() {
  own_gid=$(group_field "$name" 3)
  note_left_home "$([ "$(stat -c %u "$(field 6)" 2>/dev/null)" != "$(field 3)" ] || field 6)"
  userdel "$name" || return
  if [ -n "$own_gid" ] && { find_heir has-group "$name" || ! "$1" "own-group $name"; }; then
    getent group "$name" >/dev/null || groupadd -g "$own_gid" "$name"
    [ -z "$heir" ] || ! { has_made "own-group $name" || has_just_made "own-group $name"; } || echo "has-group $name" | hand_over
  fi
  say "deleted the user $name"
}

remove() {
  for name in $name $(former_users); do
    run_as=$name
    remove_named
  done
  forget_step
}

# Those that the step made under an earlier name.
former_users() { made user | tr ' ' '\n' | grep -vxF -e "$name" || :; }

remove_named() {
  if ! user_exists; then
    rm -f "$work/user-$name"
  elif [ -n "$only_access" ]; then
    [ "$name" = root ] || say "the account $name stays"
    ! find_heir user "$name" exists || hand_over_account
    revoke_password
    revoke_access
  elif has_made "user $name" && ! find_heir user "$name" exists && ! is_login_user; then
    remove_user
  else
    remove_from_user
  fi
}

remove_user() {
  key_file=$(field 6)/.ssh/authorized_keys
  [ ! -d "$(field 6)" ] || say "the home $(field 6) stays"
  read_key_file
  block_of "$scratch/old" >"$scratch/former-block"
  set_block </dev/null
  if ! delete_user has_made; then
    set_block <"$scratch/former-block"
    fail "$name could not be deleted. End its processes first."
  fi
  rm -f "$work/user-$name"
}

remove_from_user() {
  if has_made "user $name" && ! find_heir user "$name" exists; then
    say "the user $name stays, since Terraform logs in as that"
  elif has_made "user $name"; then
    say "the user $name stays, since $heir wants it"
    hand_over_account
  else
    say_it_stays "the user $name"
  fi
  revoke_access
}

hand_over_account() { all_made | grep -xF -e "user $name" -e "own-group $name" | hand_over; }

# The password of an account that the library has made goes too. It is kept until the removal is there to stay.
revoke_password() {
  { has_made "user $name" || [ ! -e "$work/found-user-$name" ]; } && ! is_login_user && ! find_heir user "$name" exists || return 0
  case $(shadow_field 2) in \$*) ;; *) return 0 ;; esac
  [ ! -d "$record/undo" ] || (umask 077 && shadow_field 2 | write_whole "$record/undo/password-of-$name")
  usermod -p '*' "$name"
  say "$name no longer has a password"
}

give_password_back() { [ ! -e "$record/undo/password-of-$name" ] || write_password <"$record/undo/password-of-$name"; }

revoke_access() {
  true >"$scratch/going"
  all_made >"$scratch/made"
  while read -r kind whose value; do
    [ "$whose" = "$name" ] && [ -n "$value" ] || continue
    if find_heir "$kind" "$name" "$value"; then
      printf '%s\n' "$kind $name $value" | hand_over
    elif is_login_user && is_needed_by_login "$kind" "$value"; then
      say "$([ "$kind" = key ] && echo "a key" || echo "the group $value") of $name stays, since Terraform may need it to log in"
    elif [ "$kind" = key ]; then
      printf '%s\n' "$value" >>"$scratch/going"
    elif is_listed_in "$value"; then
      leave_group "$value"
      recall "user-$name" | tr ' ' '\n' | grep -vxF -e "$value" | tr '\n' ' ' | remember "user-$name"
    fi
  done <"$scratch/made"
  [ -s "$scratch/going" ] || return 0
  key_file=$(field 6)/.ssh/authorized_keys
  read_key_file
  block_of "$scratch/old" | grep -vxF -f "$scratch/going" >"$scratch/staying" || :
  set_block <"$scratch/staying"
}
