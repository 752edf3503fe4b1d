# shellcheck shell=sh
# shellcheck disable=SC2154 # The settings assign them.
# Usage: sh user.sh JOB_FOLDER VERB
#
# A user: see steps/contract.sh. The settings give $name, $system, $home, $shell and $groups; the file "keys" may be empty.
# In the work folder, user-NAME has the groups that any step has added, and found-user-NAME says that none made the user.

claims_sort=user

. ./system/user-back.sh
. ./system/home.sh
. ./system/keys.sh

run_as=$name

prepare() {
  take_machine packages
  read_claims
  ! is_applying || ! user_exists || [ -e "$work/user-$name" ] || true >"$work/found-user-$name"
}

check() {
  is_applying || read_claims
  if user_exists; then
    check_existing
  else
    differs "the user $name is missing" "create the user $name"
    for group in $groups; do differs_in_group "$group"; done
    [ ! -s "$job/keys" ] || differs "the keys of $name are missing" "authorize the keys of $name"
  fi
}

check_existing() {
  mark=
  [ -e "$work/user-$name" ] && [ ! -e "$work/found-user-$name" ] || mark=" (not made by the library)"
  find_account_changes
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

# An earlier step may yet make the group.
differs_in_group() {
  after=
  if ! getent group "$1" >/dev/null; then
    ! is_applying || fail "the host has no group \"$1\". Create it first."
    after=", after $1 exists"
  fi
  differs "$name is not in the group $1" "add $name${mark:-} to the group $1$after"
}

apply() {
  getent passwd "$name" | save_once passwd
  recall "user-$name" | save_once groups
  if user_exists; then update; else create; fi
  find_group_changes
  change_groups
  set_keys
}

when_committed() {
  commit_made still_wanted
  for former in $(former_users); do
    ! getent passwd "$former" >/dev/null || say "warning: this step made the user $former, who stays, and keeps any keys." >&2
  done
}

# A group or a key that this step has dropped is gone, or else another step wants it.
still_wanted() {
  own_claims >"$job/own"
  while read -r kind whose value; do
    if [ -z "$value" ] || grep -qxF -e "$kind $whose $value" "$job/own"; then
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
  for group in $groups; do case $group in -*) fail "the host has no group \"$group\". Create it first." ;; esac done
  home=$(plain_path "$home")
  read_wanted_keys
}

own_claims() {
  echo "user $name exists"
  [ -z "$shell" ] || printf '%s\n' "shell $name $shell"
  [ -z "$home" ] || printf '%s\n' "home $name $home"
  for group in $groups; do printf '%s\n' "group $name $group"; done
  sed -n "s/^./key $name &/p" "$job/wanted-keys"
}

field() { getent passwd "$name" | cut -d : -f "$1"; }

user_exists() { getent passwd "$name" >/dev/null; }

create() {
  note_made "user $name"
  rm -f "$work/found-user-$name"
  # Without PAM, sshd turns away an account whose password is locked with "!". No password matches "*" either.
  set -- -p '*' ${home:+-d "$home"} ${shell:+-s "$shell"}
  [ "$system" != true ] || set -- "$@" -r
  if getent group "$name" >/dev/null; then set -- "$@" -g "$name"; else set -- "$@" -U && note_made "own-group $name"; fi
  if [ "$system" = true ] && [ -z "$home" ] && [ ! -s "$job/keys" ]; then
    useradd "$@" -M "$name"
  else
    add_with_home "$@"
  fi
  say "created the user $name"
}

# useradd follows any link, so it makes the home only where no other user can put one.
add_with_home() {
  new_home=${home:-$(useradd -D | sed -n 's/^HOME=//p')/$name}
  if [ -d "$new_home" ]; then
    useradd "$@" -M "$name"
    return
  fi
  trace_path "$new_home"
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
  [ "$(field 7)" = "$shell" ] || new_shell=$shell
  [ "$(plain_path "$(field 6)")" = "$home" ] || new_home=$home
  [ "$verb" != check ] || return 0
  [ -z "$new_shell" ] || require_agreement shell "$name" "$shell" "this would change the shell of $name"
  [ -z "$new_home" ] || require_agreement home "$name" "$home" "this would change the home of $name"
  [ -z "$home" ] || [ -d "$home" ] || trace_path "$home"
}

update() {
  find_account_changes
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

group_field() { getent group "$1" | cut -d : -f "$2"; }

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
  claimed_groups=$(claims group "$name" | awk '{ printf " %s", $3 }')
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
