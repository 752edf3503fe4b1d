# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign them.
# Usage: sh user.sh JOB_FOLDER VERB
#
# A user: see kinds/contract.sh. The settings give $name, $system, $home, $shell and $groups; the file "keys" may be empty.
# They may give $uid, $primary_group, $comment, $password_digest with the file "password", $exclusive_keys and $absent.
# With $only_access, a removal leaves the account: see revoke.sh.
# In the work folder, user-NAME has the groups that any step has added, and found-user-NAME says that none made the user.

claims_sort=user

. ./kinds/system/user-back.sh
. ./kinds/system/home.sh
. ./kinds/system/left-homes.sh
. ./kinds/system/keys.sh
. ./kinds/system/password.sh
. ./kinds/system/user-absent.sh

run_as=$name
: "${uid:=}" "${primary_group:=}" "${password_digest:=}" "${exclusive_keys:=}" "${absent:=}" "${only_access:=}"

prepare() {
  take_machine packages
  read_claims
  [ -z "$only_access" ] || ! is_applying || give_password_back
  ! is_applying || ! user_exists || [ -e "$work/user-$name" ] || true >"$work/found-user-$name"
}

check() {
  is_applying || read_claims
  ! is_applying || warn_of_shell "$shell"
  mark=
  ! user_exists || { [ -e "$work/user-$name" ] && [ ! -e "$work/found-user-$name" ]; } || mark=" (not made by the library)"
  if [ -n "$absent" ]; then
    check_absent
  elif user_exists; then
    check_existing
  else
    agree user exists "create the user $name"
    require_free_uid
    find_group "$primary_group"
    differs "the user $name is missing" "create the user $name$after"
    for group in $groups; do differs_in_group "$group"; done
    [ ! -s "$job/keys" ] || differs "the keys of $name are missing" "authorize the keys of $name"
  fi
}

check_existing() {
  find_account_changes
  [ -z "$new_uid" ] || differs "the id of $name is $(field 3)" "change the id of $name$mark from $(field 3) to $uid"
  [ -z "$new_group" ] ||
    differs "the primary group of $name is $(id -gn "$name")" "change the primary group of $name$mark to $primary_group$after"
  [ -z "$new_comment" ] || differs "the comment of $name differs" "change the comment of $name$mark"
  ! password_differs || differs "the password of $name differs" "change the password of $name$mark"
  [ -z "$new_shell" ] || differs "the shell of $name is $(field 7)" "change the shell of $name$mark from $(field 7) to $shell"
  [ -z "$new_home" ] || differs "the home of $name is $(field 6)" "change the home of $name$mark from $(field 6) to $home"
  needed_home=$home
  [ -n "$home" ] || [ ! -s "$job/keys" ] || needed_home=$(field 6)
  [ -z "$needed_home" ] || [ -d "$needed_home" ] || differs "the home $needed_home is missing" "create the home $needed_home"
  find_group_changes
  for group in $joining; do differs_in_group "$group"; done
  for group in $leaving; do differs "$name is still in the group $group" "take $name$mark out of the group $group"; done
  check_keys
}

# agree KIND VALUE WHAT_WOULD_HAPPEN
agree() { [ "$verb" = check ] || require_agreement "$1" "$name" "$2" "this would $3"; }

require_free_uid() {
  [ -n "$uid" ] && is_applying || return 0
  require_id_without_home
  ! holder=$(getent passwd "$uid") || fail "$name cannot have the id $uid, which is that of ${holder%%:*}. Give another."
}

# find_group GROUP|""
# Sets $after, since an earlier step may yet make the group.
find_group() {
  after=
  [ -n "$1" ] && ! getent group "$1" >/dev/null || return 0
  ! is_applying || lacks group "$1"
  after=", after $1 exists"
}

differs_in_group() {
  find_group "$1"
  differs "$name is not in the group $1" "add $name${mark:-} to the group $1$after"
}

apply() {
  getent passwd "$name" | save_once passwd
  recall "user-$name" | save_once groups
  if [ -n "$absent" ]; then
    make_absent
    return
  fi
  if user_exists; then update; else create; fi
  ! password_differs || set_password
  find_group_changes
  change_groups
  set_keys
}

# A step that names another user now has left the old one.
revoke_former_users() {
  local name="$name" run_as='' verb=remove
  for name in $(all_made | awk '(NF > 2 || $1 == "password") && !seen[$2]++ { print $2 }' | grep -vxF -e "$name"); do
    run_as=$name
    ! user_exists || { revoke_password; revoke_access; }
  done
}

when_committed() {
  has_made_anything || { commit_made still_wanted; return; }
  [ ! -d "$UNDO" ] || revoke_former_users
  commit_made still_wanted
  for former in $(former_users); do
    ! getent passwd "$former" >/dev/null || say "the account $former, which this step made, stays without its keys, groups and password"
  done
}

# A group or a key that this step has dropped is gone, or else another step wants it.
still_wanted() {
  own_claims >"$scratch/own"
  while read -r kind whose value; do
    if { [ -n "$absent" ] && [ "$whose" = "$name" ]; } || { [ "$kind" = password ] && [ "$whose" != "$name" ]; }; then
      continue
    elif [ -z "$value" ] || grep -qxF -e "$kind $whose $value" "$scratch/own"; then
      printf '%s\n' "$kind $whose${value:+ $value}"
    elif find_heir "$kind" "$whose" "$value"; then
      printf '%s\n' "$kind $whose $value" | hand_over
    fi
  done
}

check_settings() {
  case $name in '' | -* | *[!A-Za-z0-9_.@-]*) fail "\"$name\" is not the name of a user." ;; esac
  has useradd || [ "$1" = preview ] || fail "the host has no useradd. Install the package that has it: passwd, shadow-utils or shadow."
  require_root "manage users"
  # getent takes a number for an id.
  case $name in *[!0-9]*) ;; *) is_in "$(field 1)" " $name" || fail "$name is the id of $(field 1). Give a name." ;; esac
  # Alpine's getent would take "--" for a name.
  for group in $groups $primary_group; do case $group in -*) fail "the host has no group \"$group\". Create it first." ;; esac done
  [ ! -e "$job/group-names" ] || ! spaced=$(grep -m 1 '[[:space:]]' "$job/group-names") ||
    fail "the group \"$spaced\" has a space in its name. Give each group as an element of its own."
  check_id "$uid"
  [ -z "${comment:-}" ] || [ "$(printf %s "$comment" | tr -d ':\000-\037')" = "$comment" ] || fail "the comment of $name must be one line, with no colon."
  [ ! -e "$job/password" ] || check_hash
  [ -z "$home" ] || home=$(plain_path "$home")
  read_wanted_keys
}

own_claims() {
  if [ -n "$absent" ]; then echo "user $name absent"; else echo "user $name exists"; fi
  [ -z "$uid" ] || echo "uid $name $uid"
  [ -z "$primary_group" ] || printf '%s\n' "primary-group $name $primary_group"
  [ -z "${comment+given}" ] || printf '%s\n' "comment $name \"$comment\""
  [ -z "$password_digest" ] || echo "password $name $password_digest"
  [ -z "$shell" ] || printf '%s\n' "shell $name $shell"
  [ -z "$home" ] || printf '%s\n' "home $name $home"
  for group in $groups; do printf '%s\n' "group $name $group"; done
  [ ! -s "$scratch/wanted-keys" ] || sed -n "s/^./key $name &/p" "$scratch/wanted-keys"
}

field() { getent passwd "$name" | cut -d : -f "$1"; }

user_exists() { getent passwd "$name" >/dev/null; }

create() {
  note_made "user $name"
  [ ! -e "$work/found-user-$name" ] || rm -f "$work/found-user-$name"
  # Without PAM, sshd turns away an account whose password is locked with "!". No password matches "*" either.
  set -- -p '*' ${home:+-d "$home"} ${shell:+-s "$shell"} ${uid:+-u "$uid"} ${comment:+-c "$comment"}
  [ "$system" != true ] || set -- "$@" -r
  # shellcheck disable=SC2046 # These are options.
  set -- "$@" $(options_for_new_user)
  if getent group "${primary_group:-$name}" >/dev/null; then
    set -- "$@" -g "${primary_group:-$name}"
  else
    set -- "$@" -U
    note_made "own-group $name"
  fi
  if [ "$system" = true ] && [ -z "$home" ] && [ ! -s "$job/keys" ]; then
    useradd "$@" -M "$name"
  else
    add_with_home "$@"
  fi
  say "created the user $name"
}

# useradd follows any link, so it makes the home only where no other user can put one.
add_with_home() {
  new_home=$(own_home)
  if [ -d "$new_home" ]; then
    useradd "$@" -M "$name"
    return
  fi
  trace_home "$new_home"
  echo "$new_home" | save_once new-home
  if [ -n "$is_exposed" ]; then
    useradd "$@" -M "$name"
    skeleton=/etc/skel
    make_home
  else
    mkdir -p "${real_path%/*}/"
    useradd "$@" -m "$name"
  fi
}

find_account_changes() {
  new_shell=
  new_home=
  [ -z "$shell" ] || [ "$(field 7)" = "$shell" ] || new_shell=$shell
  [ -z "$home" ] || [ "$(plain_path "$(field 6)")" = "$home" ] || new_home=$home
  [ -z "$uid" ] || [ "$(field 3)" = "$uid" ] && new_uid= || new_uid=$uid
  [ -z "$primary_group" ] || [ "$(field 4)" = "$(group_field "$primary_group" 3)" ] && new_group= || new_group=$primary_group
  [ -z "${comment+given}" ] || [ "$(field 5)" = "$comment" ] && new_comment= || new_comment=yes
  find_group "$new_group"
  [ "$verb" != check ] || return 0
  [ -z "$new_shell" ] || agree shell "$shell" "change the shell of $name"
  [ -z "$new_home" ] || agree home "$home" "change the home of $name"
  [ -z "$new_group" ] || agree primary-group "$primary_group" "change the primary group of $name"
  [ -z "$new_comment" ] || agree comment "\"$comment\"" "change the comment of $name"
  if [ -n "$new_uid" ]; then
    agree uid "$uid" "change the id of $name"
    require_free_uid
  fi
  # usermod passes the new ids on to the files in the home.
  [ -z "$new_uid$new_group" ] || [ ! -d "$(field 6)" ] || trace_home "$(field 6)"
  [ -z "$home" ] || [ -d "$home" ] || trace_home "$home"
}

update() {
  find_account_changes
  if [ -n "$new_uid" ]; then
    say "$name: id $(field 3) -> $uid; files outside its home keep the old one"
    usermod -u "$uid" "$name" || fail "the id of $name could not be changed. End its processes first."
  fi
  if [ -n "$new_group" ]; then
    say "$name: primary group $(id -gn "$name") -> $primary_group"
    usermod -g "$primary_group" "$name"
  fi
  [ -z "$new_comment" ] || usermod -c "$comment" "$name"
  if [ -n "$new_shell" ]; then
    say "$name: shell $(field 7) -> $shell"
    usermod -s "$shell" "$name"
  fi
  if [ -n "$new_home" ]; then
    say "$name: home $(field 6) -> $home; its files stay where they are"
    usermod -d "$home" "$name"
  fi
  [ -z "$home" ] || make_new_home
}

is_listed_in() { is_in "$name" "$(group_field "$1" 4 | tr , ' ')"; }

leave_group() {
  gpasswd -d "$name" "$(group_field "$1" 1)" >/dev/null
  say "$name has left the group $1"
}

# Sets $joining, $leaving and $kept. The user leaves only a group that an earlier run has added and no step wants.
find_group_changes() {
  joining=
  leaving=
  kept=
  claimed_groups=
  [ ! -s "$scratch/claims" ] || claimed_groups=$(claims group "$name" | awk '{ printf " %s", $3 }')
  for group in $(recall "user-$name"); do
    if is_in "$group" "$groups$claimed_groups"; then
      is_in "$group" "$kept" || kept="$kept $group"
    elif is_listed_in "$group"; then
      is_in "$group" "$leaving" || leaving="$leaving $group"
    fi
  done
  # By id, since a group may have two names, or be given as a number.
  for group in $groups; do is_in "$(group_field "$group" 3)" "$(id -G "$name")" || joining="$joining $group"; done
}

change_groups() {
  [ -z "$leaving" ] || { echo "$leaving" >>"$UNDO/left" && flush "$UNDO/left" "$UNDO"; }
  for group in $leaving; do leave_group "$group"; done
  echo "$kept$joining" | remember "user-$name"
  for group in $joining; do
    note_made "group $name $group"
    usermod -a -G "$group" "$name"
    say "$name has joined the group $group"
  done
}

check_settings "$1"
follow_contract "$1"
