# shellcheck shell=sh
# shellcheck disable=SC2034 # The scripts that include this one read what read_member sets.
# A member is one thing that a step does to a host: a set, a command, some packages. Its job folder holds:
#
#   member     one line: PROGRAM LAUNCHER LOCK RECORD FORMER_RECORD
#   PROGRAM    its kind's script, which is run as: sh PROGRAM JOB_FOLDER VERB
#   only-if, health    jobs of run.sh, if it has them
#   tolerated  its failure is to be passed over
#   name       its path in the code, in a sequence
#   follows    for each step that it follows, a line: TAG RECORD FORMER_RECORD
#
# RECORD is its folder in the work folder. FORMER_RECORD is where that was before movedFrom. The verbs are:
#
#   check      prints how the host differs, a line each           preview    prints what apply would do, a line each
#   apply      makes the change, which stays open in RECORD/undo  finish     the same, and commits it
#   commit     closes it                                          undo       takes it back
#   heal       after every undo: brings up again what the change had restarted
#   healed     that has worked, and the health check has passed again
#   remove     takes away what the member has made
#
# The first two only read. The program answers by leaving files in the job folder: "changed"; "recheck", to have the
# health checked though nothing changed; "cause", why it failed, unless it has said so; "outcome", how that left the host.

read_member() {
  read -r program launcher member_lock record former_record <"${job:?}/member"
  record=${work:?}/$record
  former_record=$work/$former_record
}

# For what may only read.
find_record() { [ -d "$record" ] || [ ! -d "$former_record" ] || record=$former_record; }

# discard FOLDER
# For one whose presence says that it is whole. A kill can stop rm half way, but not a rename.
discard() {
  [ ! -e "$1.gone" ] || rm -rf "$1.gone"
  [ ! -e "$1" ] || { mv "$1" "$1.gone" && rm -rf "$1.gone"; }
}

# leave_outcome TEXT
# The disk may be too full to leave it to the runner.
leave_outcome() { { printf '%s\n' "$1" >"$job/outcome"; } 2>/dev/null || say "$(cat "$job/name" 2>/dev/null || echo error): $1" >&2; }

# first_name RECORD
# What is kept outside a record goes by the name that the record had before a sequence moved it.
first_name() { cat "$1/first-name" 2>/dev/null || echo "${1##*/}"; }

# failed_to_answer STATUS
# Whether a job that only reads has ended in an error, and not with a no. Without a cause it never ran.
failed_to_answer() { [ "$1" -ge 126 ] || [ -e "$job/expired" ] || [ ! -e "$job/cause" ]; }

# is_wanted LAUNCHER
# Asks onlyIf. Returns 1 for no, and 2 for an error.
is_wanted() {
  [ -e "$job/only-if" ] || return 0
  "$1" run.sh only-if quietly && return
  if failed_to_answer $?; then return 2; fi
  rm -f "$job/cause"
  return 1
}
