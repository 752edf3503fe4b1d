# shellcheck shell=dash
# A step that leaves the code without being removed still takes along the access that it gave: a user's keys and groups, a
# set's edits, and what the script of a kind revokes. That needs no enrolment, since its record says what it has made.
#
# The record's file "access" names the run that is to see to it, "-" for the sweep, or "retained"; "access.name" has its path.
# A record that no run of this
# release has met has none. The code then names it in $policy_first_givers, as it was at the upgrade.

. ./engine/enrolment.sh

# note_access DESCRIPTION...
note_access() {
  local mark="$work/$6/access" wanted=retained found=''
  [ -d "$work/$6" ] && [ "$3" != leaving ] || return 0
  # The sweep's own runs list those that stay only to mend them.
  [ "$3" != stays ] || [ -z "$policy_mends" ] || return 0
  { read -r found <"$mark"; } 2>/dev/null || :
  if ! is_in "$1" "$policy_givers"; then
    [ -n "$found" ] || is_in "$1" "$policy_first_givers" || return 0
  elif [ -n "$policy_is_whole" ]; then
    wanted=$policy_record
  elif [ "$3" = stays ] && [ "${found:-retained}" != retained ]; then
    return 0
  else
    wanted=-
  fi
  [ "$found" != "$wanted" ] || return 0
  echo "$wanted" >"$mark"
  [ ! -e "$run/$1/name" ] || cp "$run/$1/name" "$mark.name"
}

# find_departed RUN_RECORD|any
# Prints the IDs of those that the run in hand does not list, and that are nowhere else in the code.
find_departed() {
  local listed='' mark='' tag='' found='' id=''
  for_listed add_listed_record
  for mark in "$work"/steps/*/access "$work"/sets/*/access; do
    { read -r found <"$mark"; } 2>/dev/null && [ "$found" != retained ] || continue
    id=${mark%/access}
    id=${id##*/}
    if [ "$1" = any ]; then [ -e "$work/orphans/$policy_keeper/$id.turns" ]; else [ "$found" = "$1" ]; fi && print_if_departed "$id"
  done
  for tag in $policy_first_givers; do
    for id in "steps/$state_prefix$tag" "sets/${policy_record##*/}-$tag"; do
      [ ! -d "$work/$id" ] || [ -e "$work/$id/access" ] || print_if_departed "${id##*/}"
    done
  done
  return 0
}

print_if_departed() {
  is_in "$1" "$listed" || is_in "${1##*-}" "$policy_elsewhere" || [ -e "$work/orphans/${policy_keeper:--}/$1" ] || echo "$1"
}

# write_departure ID
write_departure() {
  local manifest="$work/sets/$1/manifest" name=''
  make_job "$run/left-$1" || return
  if [ -d "$work/sets/$1" ]; then
    # shellcheck disable=SC3067 # Every shell in use has -O.
    if [ -O "$manifest" ]; then launcher=launch; else launcher=launch_as_root; fi
    write_member install.sh "$launcher" files "sets/$1" && spec_for_edits "$work/sets/$1" >"$job/spec" || return
    name=$(sed -n 's/^name.//p' "$manifest")
  elif [ -e "$work/steps/$1/job/script" ]; then
    revive_leaver "$1" "$work/steps/$1/job" && true >"$job/departing" || return
    name=$(name_of_job)
  else
    write_member revoke.sh launch_as_root packages "steps/$1" || return
    { IFS= read -r name <"$work/steps/$1/access.name" || IFS= read -r name <"$work/orphans/${policy_keeper:--}/$1.name"; } 2>/dev/null || name="a user"
  fi
  list_leaver "$1" "$name"
}

# spec_for_edits SET_RECORD
# With the set's last afterFiles, so that what reads the files is told.
spec_for_edits() {
  local kind='' id='' digest=''
  echo only-edits
  while read -r kind id digest _; do
    [ "$kind" != machine ] || printf 'machine\t%s\tfalse\n' "$id"
    [ "$kind $id" != "hook after" ] || [ ! -s "$1/hook-$digest" ] || printf 'after\t%s\t%s\n' "$digest" "$(cat "$1/hook-$digest")"
  done <"$1/manifest"
}

# What a user's step has inherited from another is not in its record.
has_given_anything() { [ -d "$work/steps/$1" ] || grep -qsE '^(made|block)' "$work/sets/$1/manifest"; }
