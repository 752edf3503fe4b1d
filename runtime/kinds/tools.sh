# shellcheck shell=dash
# What the functions of any kind can call, the library's own or a user's.

. ./program.sh

# differs DIFFERENCE [ACTION]
# The first is for a report of drift, and the second for a preview.
differs() {
  printf '%s\n' "$1" >>"$scratch/differences"
  printf '%s\n' "${2:-apply, because $1}" >>"$scratch/actions"
}

# not_undone WHAT
# For apply or undo to name what no undo takes back, such as "the format of /dev/vdb".
not_undone() {
  printf '%s\n' "$1" >>"$UNDO/not-undone"
  flush "$UNDO/not-undone" "$UNDO"
}

# require_root WHAT_FOR
require_root() { is_root || fail "only root can $1. Set sudo: true."; }

# write_whole FILE
# Puts standard input there, all of it or none. The folder must be one that no other user can change.
write_whole() {
  cat >"$1.cdktf-provision"
  flush "$1.cdktf-provision"
  mv -f "$1.cdktf-provision" "$1"
  flush "${1%/*}"
}

# save_once NAME
# Keeps standard input in $UNDO, unless a change that could not be undone has left an older state there.
save_once() { if [ -e "$UNDO/$1" ]; then cat >/dev/null; else write_whole "$UNDO/$1"; fi; }
