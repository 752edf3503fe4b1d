# shellcheck shell=dash
# shellcheck disable=SC2154,SC2086 # packages.sh assigns them, and lists are to be split.
# The upgrade of packages.sh, which happens once for each $round. $MEMORY/upgraded has the last round, and then as
# NAME=VERSION what it has replaced. What a mirror publishes later is no drift, but a return to one of those is.

installed_specs() { "${manager}_list" | tr ' ' =; }

has_had_round() { [ "$(head -n 1 "$MEMORY/upgraded" 2>/dev/null)" = "$round" ]; }

# Sets $outdated to what an upgrade of $scope would replace. An empty scope is everything.
check_upgrade() {
  outdated=
  [ -n "$upgrade" ] || return 0
  scope=$install
  if has_had_round; then
    scope=$(installed_specs | grep -xF -f "$MEMORY/upgraded" | cut -d = -f 1)
    [ -n "$scope" ] || return 0
    [ "$verb" != check ] || for package in $scope; do differs "$package is back at its old version" "upgrade $package"; done
  fi
  [ "$verb" != check ] || return 0
  require_root "upgrade packages"
  find_settled
  if is_applying; then
    refresh_index || fail_quoting "$manager could not read every source, so it cannot tell what is newest"
  else
    differs "an upgrade is owed" "refresh the package lists, and upgrade what is newer"
    [ "$manager" = apt ] || return 0
  fi
  if [ "$upgrade$scope" != all ]; then
    scope=$(for package in $scope; do ! can_upgrade "$package" || echo "$package"; done)
    [ -n "$scope" ] || return 0
  fi
  outdated=$("${manager}_outdated") || { ! is_applying || fail_quoting "$manager cannot upgrade"; }
  [ -z "$outdated" ] || differs "packages are out of date" "upgrade $(some_of $outdated)"
}

can_upgrade() {
  case $1 in *=*) return 1 ;; esac
  case "$needed" in *" $1="*) return 1 ;; esac
  [ "$("${manager}_state" "$1")" = installed ] && { [ "$hold" = true ] || ! is_in "$1" "${held:-}"; }
}

run_upgrade() {
  [ -n "$outdated" ] || return 0
  say "upgrading $(some_of $outdated)"
  note_touched $outdated
  for package in $outdated; do echo "$package"; done |
    awk 'FILENAME == "-" { is_old[$1]; next } $1 in is_old { print $1 "=" $2 }' - "$UNDO/before" >"$UNDO/outdated"
  find_settled
  "${manager}_upgrade" || fail_quoting "$manager failed"
}

remember_round() {
  [ -n "$upgrade" ] && is_root || return 0
  (umask 077 && mkdir -p "$MEMORY")
  installed_specs >"$scratch/specs"
  { ! has_had_round || sed 1d "$MEMORY/upgraded"; cat "$UNDO/outdated" 2>/dev/null || :; } >"$scratch/replaced"
  { echo "$round" && awk 'FILENAME == ARGV[1] { is_there[$0]; next } !($0 in is_there)' "$scratch/specs" "$scratch/replaced"; } |
    write_whole "$MEMORY/upgraded"
}
