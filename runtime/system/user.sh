# shellcheck shell=sh
# shellcheck disable=SC2154 # The settings assign them.
# Usage: sh user.sh JOB_FOLDER
#
# Makes or updates a user. The settings give $name, $system, $home, $shell and $groups; the file "keys" may be there.

. ./system/system.sh
. ./supervise.sh
. ./files/edit.sh

main() {
  set -f
  case $name in '' | -* | *[!A-Za-z0-9_.@-]*) fail "\"$name\" is not the name of a user." ;; esac
  has useradd || fail "the host has no useradd. Install the package that has it: passwd, shadow-utils or shadow."
  require_root "manage users"
  for group in $groups; do
    getent group -- "$group" >/dev/null || fail "the host has no group \"$group\". Create it first."
  done
  if getent passwd "$name" >/dev/null; then update; else create; fi
  set_groups
  set_keys
}

field() { getent passwd "$name" | cut -d : -f "$1"; }

create() {
  # Without PAM, sshd turns away an account whose password is locked with "!". No password matches "*" either.
  set -- -p '*' ${home:+-d "$home"} ${shell:+-s "$shell"}
  [ "$system" != true ] || set -- "$@" -r
  if [ "$system" != true ] || [ -n "$home" ] || [ -s "$job/keys" ]; then set -- "$@" -m; else set -- "$@" -M; fi
  if getent group "$name" >/dev/null; then set -- "$@" -g "$name"; else set -- "$@" -U; fi
  [ -z "$home" ] || mkdir -p "$(dirname "$home")"
  useradd "$@" "$name"
  [ -z "$home" ] || make_home
  say "created the user $name"
}

update() {
  if [ -n "$shell" ] && [ "$(field 7)" != "$shell" ]; then
    say "$name: shell $(field 7) -> $shell"
    usermod -s "$shell" "$name"
  fi
  if [ -n "$home" ] && [ "$(field 6)" != "$home" ]; then
    say "$name: home $(field 6) -> $home; its files stay where they are"
    usermod -d "$home" "$name"
  fi
  [ -z "$home" ] || make_home
}

make_home() {
  [ ! -e "$(field 6)" ] || return 0
  mkdir -p "$(field 6)"
  chown "$name:$(field 4)" "$(field 6)"
  chmod 750 "$(field 6)"
}

is_in() { case " $2 " in *" $1 "*) return 0 ;; *) return 1 ;; esac }

# The user leaves only groups that an earlier run has added.
set_groups() {
  added=$(recall "user-$name")
  kept=
  for group in $added; do
    if is_in "$group" "$groups"; then
      kept="$kept $group"
    elif is_in "$group" "$(id -Gn "$name")"; then
      gpasswd -d "$name" "$group" >/dev/null
      say "$name has left the group $group"
    fi
  done
  joining=
  for group in $groups; do is_in "$group" "$(id -Gn "$name")" || joining="$joining $group"; done
  echo "$kept$joining" | remember "user-$name"
  for group in $joining; do
    usermod -a -G "$group" "$name"
    say "$name has joined the group $group"
  done
}

# The keys are a marked block, so that others stay. Only the user's own processes touch the user's folder.
# shellcheck disable=SC2016 # These are for another shell.
set_keys() {
  run_as=$name
  file=$(field 6)/.ssh/authorized_keys
  [ -s "$job/keys" ] || [ -e "$file" ] || return 0
  make_home
  as_user sh -c '[ ! -e "$1" ] || cat "$1"' sh "$file" >"$job/old"
  if [ -s "$job/keys" ]; then block=$job/keys; else block=/dev/null; fi
  edited "$job/old" "$file" block "$block" keys '#' >"$job/new"
  [ "$(sha256sum <"$job/old")" != "$(sha256sum <"$job/new")" ] || return 0
  as_user sh -ec 'umask 077; mkdir -p "${1%/*}"; cat >"$1.new"; sync "$1.new"; mv -f "$1.new" "$1"' sh "$file" <"$job/new"
  ! has restorecon || restorecon -R "${file%/*}" || :
  say "updated the keys of $name"
}

main
