# shellcheck shell=dash
# The words for how a failed run has left the machine.

. ./engine/answer.sh
. ./engine/listing.sh

# outcome_of_job undone|open|closed
# The argument says what has become of its record. Prints nothing for a job that has done nothing.
outcome_of_job() {
  if [ "$1" = open ]; then
    ! has_answer unreverted || printf 'Its undo has run, but its check still finds the change. '
    echo "The change could not be undone, and the next apply tries that again."
  elif has_answer old-files; then
    printf 'The old files are in place.'
    ! has_answer withheld || printf ' Not undone: the permissions of the files that are named above.'
    ! has_answer not-undone || printf ' Not undone: the files that are named above.'
  elif has_answer remade; then
    echo "It is made again. Not undone: the loss of whatever it held."
  elif [ "$1" = undone ] && [ -e "$job/repeats" ]; then
    echo "It has no undo, so it runs again on what is back."
  elif [ "$1" = undone ]; then
    printf 'The change is undone.'
    ! has_answer not-undone || printf ' Not undone: %s.' "$(answer_text not-undone)"
    ! has_answer unverified || printf ' No check confirms that.'
  elif has_answer owes-hooks; then
    echo "The files are installed, and the next apply runs it again."
  elif has_answer no-undo; then
    echo "It has no undo, so what apply did stays."
  elif has_answer changed && has_journal; then
    echo "It has no undo, so what it did stays."
  fi
}

# add_to_report TEXT
# Where there can be several jobs, each has a line with its name.
add_to_report() {
  if [ -z "$1" ]; then
    return 0
  elif has_journal; then
    report="$report
  $(name_of_job): $1"
  else
    report="$report $1"
  fi
}

# A sequence repeats the job's error, since the output of the undo comes in between.
note_cause() {
  cause=$(answer_text cause)
  has_journal || return 0
  [ -n "$cause" ] || cause=$(answer_text complaint "it has failed, as it says above")
  cause="$(name_of_job): $cause"
}

print_report() {
  [ -z "$cause$report" ] || say "error: ${cause:-the step failed}.$report" >&2
  cause=
  report=
}
