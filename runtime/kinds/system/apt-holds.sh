# shellcheck shell=dash
# shellcheck disable=SC2154,SC2086,SC2016 # packages.sh assigns them, lists are to be split, and $8 is awk's.
# Holds. A step releases those that it made and no longer wants. $UNDO/holds has NAME held|free, as each was before.

find_holds() {
  held=$(apt_where '$8 == "hold"')
  wanted_held=
  [ "$hold" != true ] || for package in $(names_of $install); do
    [ "$(apt_state "$package")" = provided ] || wanted_held="$wanted_held ${package%:"$native"}"
  done
  to_hold=
  for package in $wanted_held; do is_in "$package" "$held" || to_hold="$to_hold $package"; done
  to_release=
  for package in $(made hold); do
    if is_in "$package" "$wanted_held" || ! is_in "$package" "$held"; then continue; fi
    if ! find_heir hold "$package"; then
      to_release="$to_release $package"
    elif is_applying || [ "$verb" = remove ]; then
      echo "hold $package" | hand_over
    fi
  done
}

check_holds() {
  find_holds
  for package in $to_hold; do differs "$package is not held" "hold $package"; done
  for package in $to_release; do differs "$package is held" "release the hold on $package"; done
}

# mark hold|unhold|auto NAME...
mark() { [ $# = 1 ] || patiently apt-mark "$@" || fail_quoting "apt-mark failed"; }

# A hold of the step's own gives way to its new version.
lift_holds() {
  lifted=$to_release
  for package in $(names_of $missing $outdated); do
    package=${package%:"$native"}
    if is_in "$package" "$wanted_held" && is_in "$package" "$held"; then lifted="$lifted $package"; fi
  done
  [ -n "$lifted$to_hold" ] || return 0
  { for package in $lifted; do echo "$package held"; done && for package in $to_hold; do echo "$package free"; done; } | add_to holds
  for package in $to_hold; do note_made "hold $package"; done
  mark unhold $lifted
}

set_holds() {
  [ "$hold" = true ] || return 0
  apt_survey
  find_holds
  mark hold $to_hold
}

# holds_before PATTERN
holds_before() { awk -v state="$1" '!seen[$1]++ && $2 ~ state { printf " %s", $1 }' "$UNDO/holds" 2>/dev/null || :; }

lift_holds_to_undo() {
  noted=$(holds_before .)
  set --
  for package in $(apt_where '$8 == "hold"'); do
    is_in "$package" "$noted" || continue
    if ! is_in "$package" "$(names_of $lost)" && stays_for_heir "the hold on $package" hold "$package"; then
      hand_over_new hold "$package"
    else
      set -- "$@" "$package"
    fi
  done
  mark unhold "$@"
}

release_holds() {
  hold=
  find_holds
  mark unhold $to_release
}
