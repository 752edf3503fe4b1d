# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign them.
# Usage: sh group.sh JOB_FOLDER VERB
#
# A group: see kinds/contract.sh. The settings give $name, $gid and $system. $UNDO has the "old-gid".
# Its claims are among those of users, since deleting either bears on the other.

claims_sort=user

. ./kinds/system/made.sh
. ./kinds/system/left-homes.sh

prepare() {
  take_machine packages
  read_claims
}

own_claims() {
  echo "has-group $name yes"
  [ -z "$gid" ] || echo "gid $name $gid"
}

check() {
  is_applying || read_claims
  old_gid=$(group_field "$name" 3)
  if [ -z "$old_gid" ]; then
    differs "the group $name is missing" "create the group $name"
  elif [ "${gid:-$old_gid}" != "$old_gid" ]; then
    has_made "has-group $name" || mark=" (not made by the library)"
    differs "the id of the group $name is $old_gid" "change the id of the group $name${mark:-} from $old_gid to $gid"
  fi
  has_differences && [ -n "$gid" ] && [ "$verb" != check ] || return 0
  require_agreement gid "$name" "$gid" "this would give the group $name the id $gid"
  holder=$(group_field "$gid" 1)
  [ -z "$holder" ] || ! is_applying || fail "the group $name cannot have the id $gid, which is that of $holder. Give another."
}

apply() {
  if [ -z "$old_gid" ]; then
    note_made "has-group $name"
    [ "$system" != true ] || set -- -r
    # shellcheck disable=SC2046 # These are options.
    groupadd "$@" $(left_homes | options_for_ids GID) ${gid:+-g "$gid"} "$name"
    say "created the group $name"
  else
    echo "$old_gid" | save_once old-gid
    groupmod -g "$gid" "$name"
    say "$name: id $old_gid -> $gid; its files keep the old one"
  fi
}

when_committed() { commit_made; }

undo() {
  getent group "$name" >/dev/null || return 0
  if has_just_made "has-group $name"; then
    if stays_for_heir "the group $name" has-group "$name"; then
      hand_over_new has-group "$name"
    else
      delete_unless_used || not_undone "the group $name, since $user_of_it uses it"
    fi
  elif [ -e "$UNDO/old-gid" ] && ! stays_for_heir "the id of the group $name" gid "$name" "$(group_field "$name" 3)"; then
    groupmod -g "$(cat "$UNDO/old-gid")" "$name"
  fi
}

remove() {
  has_made "has-group $name" || say_it_stays "the group $name"
  for name in $(made has-group); do
    if find_heir has-group "$name"; then
      say "the group $name stays, since $heir wants it"
      echo "has-group $name" | hand_over
    elif getent group "$name" >/dev/null; then
      delete_unless_used || say "the group $name stays, since $user_of_it uses it"
    fi
  done
  forget_step
}

# Returns 1, and sets $user_of_it, if the group has a member.
delete_unless_used() {
  user_of_it=$({
    group_field "$name" 4 | tr , '\n'
    getent passwd | awk -F : -v gid="$(group_field "$name" 3)" '$4 == gid { print $1 }'
  } | awk 'NF && !found++')
  [ -z "$user_of_it" ] || return 1
  groupdel "$name" || exit
  say "deleted the group $name"
}

case $name in '' | -* | *[!A-Za-z0-9_.@-]*) fail "\"$name\" is not the name of a group." ;; *[!0-9]*) ;; *) fail "$name is a number. Give the group a name." ;; esac
has groupadd || [ "$1" = preview ] || fail "the host has no groupadd. Install the package that has it: passwd, shadow-utils or shadow."
require_root "manage groups"
check_id "$gid"
follow_contract "$1"
