# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034,SC2086 # It shares its variables with packages.sh, and lists are to be split.
# The undo and the removal of packages.sh. $UNDO has the list "before", and "touched", the names that the change is about.

. ./system/made.sh

save_packages() {
  [ -e "$UNDO/before" ] || "${manager}_list" | write_whole "$UNDO/before"
  note_touched $missing $unwanted
}

# note_touched SPEC...
note_touched() {
  [ -d "$UNDO" ] && is_applying || return 0
  printf '%s\n' "$@" | cut -d = -f 1 >>"$UNDO/touched"
  flush "$UNDO/touched" "$UNDO"
}

# changes new|old
# Prints the touched packages that have come, or as NAME=VERSION those that are no longer as they were.
changes() {
  "${manager}_list" | awk -v which="$1" '
    FILENAME == ARGV[1] { is_touched[$1]; next }
    !($1 in is_touched) { next }
    FILENAME == ARGV[2] { was_there[$1]; if ($2 != "-") old[$1 "=" $2]; next }
    { delete old[$1 "=" $2] }
    which == "new" && !($1 in was_there) { printf " %s", $1 }
    END { if (which == "old") for (spec in old) printf " %s", spec }' "$UNDO/touched" "$UNDO/before" -
}

note_arrivals() {
  for package in $(changes new); do
    if is_in "$package" "$(names_of $install)"; then echo "package $package"; else echo "dependency $package"; fi
  done >>"$UNDO/made"
  flush "$UNDO/made"
}

names_of() { for spec do printf ' %s' "${spec%%=*}"; done; }

still_installed() { "${manager}_list" >"$job/list" && awk 'FILENAME != "-" { is_there[$1]; next } $2 in is_there' "$job/list" -; }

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
  lost=$(changes old)
  added=
  for package in $(changes new); do find_heir package "$package" installed || added="$added $package"; done
}

undo() {
  [ -e "$UNDO/touched" ] || return 0
  find_leftovers
  try_change "$lost" "$added" && return
  # One version that is gone from the mirror must not keep the others from coming back.
  for each in $lost; do try_change "$each" "" || :; done
  try_change "" "$added" || :
  find_leftovers
  [ -z "$lost" ] || fail "these could not be put back:$lost. The mirror may no longer have them."
  [ -z "$added" ] || fail "these could not be removed again:$added"
}

remove() {
  is_root || return 0
  "${manager}_survey"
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
  forget_step
}
