# shellcheck shell=sh
# shellcheck disable=SC2154 # The settings assign them.
# Usage: sh user.sh JOB_FOLDER
#
# Makes or updates a user. The settings give $name, $system, $home, $shell and $groups; the file "keys" may be empty.

. ./system/claims.sh
. ./system/home.sh
. ./system/keys.sh

claims_sort=user

main() {
  check_settings
  lock_machine packages
  own_claims | record_claims
  read_claims
  if getent passwd "$name" >/dev/null; then update; else create; fi
  find_group_changes
  change_groups
  set_keys
}

check_settings() {
  case $name in '' | -* | *[!A-Za-z0-9_.@-]*) fail "\"$name\" is not the name of a user." ;; esac
  has useradd || fail "the host has no useradd. Install the package that has it: passwd, shadow-utils or shadow."
  require_root "manage users"
  # getent takes a number for an id.
  case $name in *[!0-9]*) ;; *) is_in "$(field 1)" " $name" || fail "$name is the id of $(field 1). Give a name." ;; esac
  for group in $groups; do
    # Alpine's getent would take "--" for a name.
    case $group in -*) false ;; *) getent group "$group" >/dev/null ;; esac ||
      fail "the host has no group \"$group\". Create it first."
  done
  home=$(plain_path "$home")
  read_wanted_keys
}

own_claims() {
  [ -z "$shell" ] || printf '%s\n' "shell $name $shell"
  [ -z "$home" ] || printf '%s\n' "home $name $home"
  for group in $groups; do printf '%s\n' "group $name $group"; done
  sed -n "s/^./key $name &/p" "$job/wanted-keys"
}

field() { getent passwd "$name" | cut -d : -f "$1"; }

create() {
  # Without PAM, sshd turns away an account whose password is locked with "!". No password matches "*" either.
  set -- -p '*' ${home:+-d "$home"} ${shell:+-s "$shell"}
  [ "$system" != true ] || set -- "$@" -r
  if getent group "$name" >/dev/null; then set -- "$@" -g "$name"; else set -- "$@" -U; fi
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
  [ -z "$home" ] || make_home
}

group_field() { getent group "$1" | cut -d : -f "$2"; }

# Sets $joining, $leaving and $kept. The user leaves only a group that an earlier run has added and no step wants.
find_group_changes() {
  joining=
  leaving=
  kept=
  claimed_groups=$(claims group "$name" | awk '{ printf " %s", $3 }')
  for group in $(recall "user-$name"); do
    if is_in "$group" "$groups$claimed_groups"; then
      is_in "$group" "$kept" || kept="$kept $group"
    elif is_in "$name" "$(group_field "$group" 4 | tr , ' ')"; then
      is_in "$group" "$leaving" || leaving="$leaving $group"
    fi
  done
  # By id, since a group may have two names, or be given as a number.
  for group in $groups; do is_in "$(group_field "$group" 3)" "$(id -G "$name")" || joining="$joining $group"; done
}

change_groups() {
  for group in $leaving; do
    gpasswd -d "$name" "$(group_field "$group" 1)" >/dev/null
    say "$name has left the group $group"
  done
  echo "$kept$joining" | remember "user-$name"
  for group in $joining; do
    usermod -a -G "$group" "$name"
    say "$name has joined the group $group"
  done
}

case $1 in apply | finish) main ;; esac
true >"$job/recheck"
