# shellcheck shell=dash
# What a job replies. A code is an empty file, which even a full disk can take, and which root and the login can both make.
#
#   changed     it has acted                          recheck     check the health, though nothing has changed
#   emptied     a set has nothing left to check       expired     a command was stopped by its time limit
#   old-files   a set's old files are in place        withheld    but some of their permissions are not
#   owes-hooks  a set's new files stay                no-undo     an own kind has acted, and cannot go back
#   unverified  nothing could check its undo          unreverted  its check still finds the change, after its undo
#   remade      what it had removed is made again     finished, healed   the engine has committed it, or healed it
#   inert       it has restarted and run nothing
#   blocked     its preview is only what stops it     unknown     some or all of it is not previewed
#
# These have a text: "cause", why a user's commands have failed; "complaint", the last error that it has printed; and
# "not-undone", what its undo has left.

. ./engine/job.sh

# answer CODE [TEXT]
answer() { if [ $# = 1 ]; then true >"$answers/$1"; else printf '%s\n' "$2" >"$answers/$1"; fi; }

has_answer() { [ -e "$answers/$1" ]; }

forget_answer() { [ ! -e "$answers/$1" ] || rm -f "$answers/$1"; }

# answer_text CODE [OTHERWISE]
answer_text() { if [ -s "$answers/$1" ]; then cat "$answers/$1"; else printf '%s\n' "${2:-}"; fi; }

# failed_to_answer STATUS
# Whether commands that only read have ended in an error, and not with a no. Without a cause they never ran.
failed_to_answer() { [ "$1" -ge 126 ] || has_answer expired || ! has_answer cause; }

# is_wanted LAUNCHER
# Asks onlyIf. Returns 1 for no, and 2 for an error.
is_wanted() {
  [ -e "$job/only-if" ] || return 0
  "$1" run.sh only-if quietly && return
  if failed_to_answer $?; then return 2; fi
  forget_answer cause
  return 1
}
