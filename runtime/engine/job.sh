# shellcheck shell=dash
# shellcheck disable=SC2034 # It sets variables of globals.sh, which not every script reads.
# A job is one step's data: a set, a command, some packages. It is a folder of inputs, which no program changes. Beside
# those of its kind, it has:
#
#   member           one line: PROGRAM LAUNCHER LOCK RECORD PLACE...   See moves.sh for the places
#   name             its path in the code
#   only-if, health  commands for run.sh
#   follows          for each step that it follows, a line: TAG RECORD FORMER_RECORD restart|reload
#   followed         another step follows it
#   tolerated        its failure is to be passed over
#   once             it must not run twice
#   repeats          but it runs again when what it follows is undone
#   once-key         it runs once for the whole fleet: see once.sh
#   kept             what the host is to keep of it: "all" or "only-if"
#   touches          what it may change, for way-in.awk
#   drift            the report of drift that it repairs
#   terms, enrolment, digest   see enrolment.sh and record.sh
#
# The engine may add:
#
#   in-sequence      it is undone together with others
#   confirmed        a new login may have to confirm it
#   revived          it is a job that the host has kept, and not one that the code has sent
#   leaving          it is to take away what it has made, unless a step in "staying" wants that
#   departing        but only the access that it gave: see departures.sh
#   news             a step that it used to follow has been removed
#   late             its undo comes after a kill, so others may have built on its change
#
# Its program is run as "sh PROGRAM JOB_FOLDER VERB". That answers in .answers/, and may write what it likes in .scratch/.
#
#   check      prints how the host differs, a line each           preview    prints what apply would do, a line each
#   apply      makes the change, which stays open in RECORD/undo  finish     the same, and commits it
#   commit     closes it                                          undo       takes it back
#   heal       after every undo: brings up again what the change had restarted
#   healed     that has worked, and the health check has passed again
#   skip       onlyIf has said no, so it wants nothing here

. ./engine/globals.sh

# use_job FOLDER
use_job() { job=$1 answers=$1/.answers scratch=$1/.scratch; }

# make_job FOLDER
make_job() { use_job "$1" && mkdir -p "$answers" "$scratch"; }

read_job() {
  read -r program launcher job_lock record places <"$job/member" || return
  record=$work/$record
}

# write_member PROGRAM LAUNCHER LOCK RECORD
write_member() { echo "$1 $2 $3 ${4#"$work"/} ${4#"$work"/}" >"$job/member"; }

# copy_inputs FROM TO [FOLDER...]
# What holds for one run only is left out. So are the programs that release 0.3 kept with a job.
copy_inputs() {
  local input='' from="$1" to="$2"
  shift 2
  for input in "$from"/*; do
    case ${input##*/} in
    drift | enrolment | in-sequence | confirmed | revived | leaving | departing | staying | news | late | *.sh | *.awk) ;;
    *) set -- "$@" "$input" ;;
    esac
  done
  cp -R "$@" "$to"
}

# revive_job KEPT_JOB
revive_job() { copy_inputs "$1" "$job" && true >"$job/revived"; }

# The host keeps no job for a set, whose manifest serves.
is_set() { [ "${record%/*}" = "$work/sets" ]; }

is_leaving() { [ -e "$job/leaving" ]; }

in_sequence() { [ -e "$job/in-sequence" ]; }

name_of_job() {
  local name=''
  { read -r name <"$job/name"; } 2>/dev/null || :
  printf '%s\n' "$name"
}
