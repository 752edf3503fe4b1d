# shellcheck shell=sh
# Fills the job folder of a sequence:
#
#   members    a line for each member on this machine, as due.sh describes it
#   TAG/       the job folder of a member: see steps/member.sh. Its file "opening" is run before the member is
#   self/      the same for the sequence's own jobs: "health", "before" and "after"
#   locks      the names of the locks that it holds throughout
#   scripts/   each script once

. ./step.sh
. ./sequence/due.sh

# require_records OWNER TAG HAS_NEW_WORK_FOLDER LINK_FOLDER READY_ADDRESS OWNER_ADDRESS
# Sets $is_returning if the sequence has been here under another owner, so that nobody knows what its sets owe.
# shellcheck disable=SC2034 # The members' files use it.
require_records() {
  [ -s "$work/sequence-$2" ] || echo "$1" >"$work/sequence-$2"
  read -r first_owner <"$work/sequence-$2"
  if [ "$first_owner" = "$1" ]; then is_returning=false; else is_returning=true; fi
  [ ! -d "$work/steps/$1" ] || return 0
  [ -d "$work/$4" ] || fail_as_wiped "$5"
  [ "$3" != true ] || fail "this machine has no record of what the sequence has run on it. Its work folder was wiped, or the login is another.
To keep the records of an earlier login, go back to it. To run every member again, commands too, run:
terraform apply -replace=$(quote "$(echo "$6" | base64 -d)")"
}

# begin_listing RECORD now|later
# For now, only the members that are due need a folder. What is due later cannot be known yet.
begin_listing() {
  step_job=$job
  mkdir -p "$work/$1" "$job/scripts"
  true >"$job/members"
  read_applied "$work/$1"
  [ "$2" = now ] && [ ! -d "$work/$1/open" ] || applied=
  job=$step_job/scripts
}

# list_member DESCRIPTION...
# Succeeds if the member's folder is to be written. Its digest is "-" on a machine where it is not.
list_member() { [ "$2" != - ] && echo "$*" >>"$step_job/members" && add_if_due "$@"; }

# begin_folder NAME SCRIPT...
begin_folder() {
  job=$step_job/$1
  shift
  mkdir "$job"
  for script do
    shift
    set -- "$@" "$step_job/scripts/$script"
  done
  ln "$@" "$job"
}
