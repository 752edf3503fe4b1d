# shellcheck shell=dash
# shellcheck disable=SC2154,SC2034,SC2086 # It shares its variables with packages.sh, and lists are to be split.
# The undo and the removal of packages.sh. $UNDO has the list "before", and "touched", the names that the change is about.

. ./kinds/system/made.sh

save_packages() {
  [ -e "$UNDO/before" ] || "${manager}_list" | write_whole "$UNDO/before"
  note_touched $missing $unwanted
}

# note_touched SPEC...
note_touched() {
  [ -d "$UNDO" ] && is_applying || return 0
  printf '%s\n' "$@" | cut -d = -f 1 | add_to touched
}

# add_to NAME
# $UNDO may still have the notes of a change that could not be undone.
add_to() {
  cat >>"$UNDO/$1"
  flush "$UNDO/$1" "$UNDO"
}

# changes new|old
# Prints the touched packages that have come, or as NAME=VERSION those that are no longer as they were. A version that has
# come beside another, as a kernel does, is new as NAME=VERSION.
changes() {
  "${manager}_list" | awk -v which="$1" '
    FILENAME == ARGV[1] { is_touched[$1]; next }
    !($1 in is_touched) { next }
    FILENAME == ARGV[2] { was_there[$1]; had[$1 "=" $2]; if ($2 != "-") old[$1 "=" $2]; next }
    { delete old[$1 "=" $2] }
    !seen[$1 "=" $2]++ { versions[$1]++; if ($1 in was_there && !(($1 "=" $2) in had)) name_of[$1 "=" $2] = $1 }
    which == "new" && !($1 in was_there) { printf " %s", $1 }
    END {
      if (which == "old") for (spec in old) printf " %s", spec
      else for (spec in name_of) if (versions[name_of[spec]] > 1) printf " %s", spec
    }' "$UNDO/touched" "$UNDO/before" -
}

note_arrivals() {
  for package in $(changes new); do
    if is_in "$package" "$(names_of $install)"; then echo "package $package"; else echo "dependency $package"; fi
  done | add_to made
}

names_of() { for spec do printf ' %s' "${spec%%=*}"; done; }

still_installed() {
  "${manager}_list" >"$scratch/list"
  awk -v held=" $([ "$hold" != true ] || names_of $install | sed "s/:${native:-}//g") " '
    FILENAME != "-" { is_there[$1]; next }
    $2 in is_there && ($1 != "hold" || index(held, " " $2 " "))' "$scratch/list" -
}

# change_to INSTALL REMOVE
change_to() {
  install=$1
  remove=$2
  find_differences
  [ -z "$missing$unwanted" ] || change
}

try_change() (change_to "$@")

find_leftovers() {
  "${manager}_survey"
  lost=
  for spec in $(changes old); do change_stays "${spec%%=*}" || lost="$lost $spec"; done
  inherited=
  for package in $(changes new); do
    stays_for_heir "$package" package "$package" installed || continue
    inherited="$inherited $package"
    echo "package $package" | hand_over
  done
  added=
  for package in $(changes new); do is_in "$package" "$inherited" || is_needed_by_inherited "$package" || added="$added $package"; done
}

# Whether another step wants the package gone, or in the version that it now has.
change_stays() {
  if is_gone "$1"; then
    stays_for_heir "the removal of $1" package "$1" removed
  else
    pin=$(claims version "$1" | awk 'NR == 1 { print $3 }')
    [ -n "$pin" ] && is_there "$1=$pin" && stays_for_heir "the version of $1" version "$1" "$pin"
  fi
}

is_needed_by_inherited() {
  [ -n "$inherited" ] || return 1
  for other in $("${manager}_taken_along" "$1"); do
    { is_in "$other" "$inherited" && find_heir package "$other" installed; } || continue
    echo "dependency $1" | hand_over
    return 0
  done
  return 1
}

# One version that is gone from the mirror must not keep the others from coming back, nor be removed to let them.
change_back() {
  staying=$(names_of $lost)
  try_change "$lost" "$added" && return
  for each in $lost; do try_change "$each" "" || :; done
  try_change "" "$added" || :
}

undo() {
  [ -e "$UNDO/touched" ] || return 0
  find_leftovers
  "${manager}_around_undo" change_back
  find_leftovers
  [ -z "$lost" ] || fail "these could not be put back:$lost. The mirror may no longer have them."
  [ -z "$added" ] || fail "these could not be removed again:$added"
}

remove() {
  is_root || return 0
  "${manager}_survey"
  "${manager}_around_removal" remove_made
  forget_step
}

remove_made() {
  for package in $(names_of $install); do has_made "package $package" || say_it_stays "$package"; done
  candidates=
  may_go=
  for package in $(made package dependency); do
    if find_heir package "$package" installed; then
      say "$package stays, since $heir wants it"
      { echo "package $package" && all_made | grep '^dependency ' || :; } | hand_over
    elif ! is_gone "$package"; then
      may_go="$may_go $package"
      ! has_made "package $package" || candidates="$candidates $package"
    fi
  done
  going=
  for package in $candidates; do
    along=$("${manager}_taken_along" $going "$package") || fail "$manager cannot remove $package."
    users=
    for other in $along; do is_in "$other" "$may_go" || users="$users $other"; done
    if [ -z "$users" ]; then going="$going $package"; else say "$package stays, since these need it:$users"; fi
  done
  change_to "" "$going"
}
