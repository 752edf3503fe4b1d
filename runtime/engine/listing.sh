# shellcheck shell=dash
# shellcheck disable=SC2034 # It sets variables of globals.sh, which not every script reads.
# A run is jobs in order, and a policy. Its folder has:
#
#   members     a line for each job: TAG DIGEST MODE FORMER_TAG FOLLOWED RECORD PLACE...   See due.sh
#   TAG/        a job: see job.sh. One that is not due may have no folder
#   self/       the run's own commands: "before", "health" and "after"
#   programs/   each program once
#   recheck     the machine's last turn did not end well
#   sshd-loaded sshd has been given a new configuration, to be confirmed
#   policy      assigns any of these:
#
#   policy_record     where the run keeps its journal. A run of one needs none: the job's own record serves
#   policy_confirm    how long a new login may take to confirm the change
#   policy_way_in_only      but only a change to the way in
#   policy_confirm_record   where a run without a record then keeps a journal
#   policy_keeper     under which its jobs are enrolled for removal
#   policy_is_whole   it lists all the members of its sequence, so one that is missing has left the code
#   policy_mends      it lists the steps that stay, so it can see to what a removal does to them
#   policy_outside    the programs of the host's other steps that can be removed
#   policy_givers     the tags of its jobs that take along what they gave: see departures.sh, also for policy_first_givers
#   policy_elsewhere  those of such steps in the rest of the stack
#   policy_sequences  the records of all the host's sequences
#   policy_label      for the history, as JSON
#   policy_undo       "nothing" if a failure is to be left as it is: see halts.sh
#
# A turn adds:
#
#   policy_turn       the folder in which it has waited
#   policy_rollout    ROLLOUT POSITION STEP_ID, if it is to wait for the fleet's verdict: see offers.sh
#   policy_may_run    the digests of the keys whose commands are this machine's to run: see once.sh
#   policy_pauses     it is to pause after one of those

. ./engine/due.sh

# enter_run FOLDER
enter_run() {
  run=$1
  policy_record='' policy_confirm='' policy_keeper='' policy_is_whole='' policy_mends='' policy_outside='' policy_sequences=''
  policy_way_in_only='' policy_confirm_record='' policy_givers='' policy_first_givers='' policy_elsewhere=''
  policy_label='' policy_undo='' policy_turn='' policy_rollout='' policy_may_run='' policy_pauses=''
  # shellcheck source=/dev/null
  [ ! -e "$run/policy" ] || . "$run/policy"
  run_record=${policy_record:+$work/$policy_record}
}

has_journal() { [ -n "$policy_record" ]; }

# open_job TAG
open_job() { use_job "$run/$1" && read_job; }

# begin_listing FOLDER due|all
# The folder has its policy. What is due can be known only if the run starts at once, and nothing is left of an earlier one.
begin_listing() {
  enter_run "$1"
  true >"$run/members"
  applied='' due=''
  has_journal || return 0
  [ -d "$run_record" ] || mkdir -p "$run_record"
  [ "$2" = all ] || [ -d "$run_record/open" ] || read_applied "$run_record"
}

# list_job TAG DIGEST MODE FORMER_TAG FOLLOWED RECORD PLACE...
# Succeeds if its inputs are needed, and has then made its folder. Its digest is "-" on a machine where it is not.
list_job() {
  [ "$2" != - ] || return 1
  echo "$*" >>"$run/members" || fail_to_write
  [ "$3" = stays ] || add_if_due "$@" || [ -z "$applied" ] || return 1
  make_job "$run/$1" || fail_to_write
}

# for_listed FUNCTION
# Calls it with the words of each line of "members", until it fails.
for_listed() {
  local line=''
  while read -r line <&6; do call_with_words "$1" "$line" 6<&- || return; done 6<"$run/members"
}

# add_listed_record DESCRIPTION...
# Adds the name of its record to the caller's $listed.
add_listed_record() {
  shift 5
  locate_record "$@"
  listed="$listed ${located##*/}"
}

call_with_words() {
  local called="$1"
  # A place may be a pattern.
  set -f
  # shellcheck disable=SC2086 # These are words.
  set -- $2
  set +f
  "$called" "$@"
}

# require_records TAG HAS_NEW_WORK_FOLDER LINK_FOLDER READY_ADDRESS OWNER_ADDRESS OWNER
# Sets $is_returning if the sequence has been here under another owner, so that nobody knows what its sets owe.
require_records() {
  local first_owner=''
  [ -s "$work/sequence-$1" ] || echo "$6" >"$work/sequence-$1"
  read -r first_owner <"$work/sequence-$1"
  if [ "$first_owner" = "$6" ]; then is_returning=false; else is_returning=true; fi
  [ ! -d "$work/steps/$6" ] || return 0
  [ -d "$work/$3" ] || fail_as_wiped "$4"
  [ "$2" != true ] || fail "this machine has no record of what the sequence has run on it. Its work folder was wiped, or the login is another.
To keep the records of an earlier login, go back to it. To run every member again, commands too, run:
terraform apply -replace=$(quote "$(echo "$5" | base64 -d)")"
}
