# shellcheck shell=dash
# A run's beforeChange, healthCheck and afterChange. They are the inputs of its job "self", whose record is the run's.

has_own_job() { [ -e "$run/self/member" ]; }

owe_own_check() {
  has_own_job && [ -e "$run/self/health" ] || return 0
  open_job self || return
  if [ -n "$due" ] || has_leavers || [ -e "$run/recheck" ] || owes_check || owes_after_change || ! is_same_check; then
    answer recheck && true >"$record/unchecked"
  fi
}

is_same_check() { has_old_check && [ "$(cat "$job/health")" = "$(cat "$record/health")" ]; }

check_own_health() { ! has_own_job || { open_job self && check_health; }; }

# announce_if_changing TAG
# Runs beforeChange, just before the first job that will change something. From then on, afterChange is owed.
announce_if_changing() {
  [ ! -e "$run/announced" ] && { [ -e "$run/self/before" ] || [ -e "$run/self/after" ]; } && will_change || return 0
  drain && true >"$run/announced" && open_job "$1"
}

drain() {
  open_job self || return
  [ ! -e "$job/after" ] || owe_after_change || return
  [ ! -e "$job/before" ] || { say "running beforeChange" && "$launcher" run.sh before quietly; }
}

# A look that fails counts as a yes. So does a change that could not be committed, which is first undone.
will_change() {
  local foreseen=''
  is_open_record || ! foreseen=$(look_at_job preview) || [ -n "$foreseen" ]
}

commit_own_job() {
  has_own_job && has_journal || return 0
  open_job self && record_health || return
  if pay_after_change; then keep_job job; return; fi
  say "error: $(answer_text cause). The change stays, and the next apply runs it again." >&2
  return 1
}

# The code may have lost its afterChange since that came to be owed.
pay_after_change() {
  local commands=after
  owes_after_change || return 0
  [ -e "$job/after" ] || commands=$(in_record owed)
  say "running afterChange"
  "$launcher" run.sh "$commands" quietly && forget_after_change
}

# in_record NAME
# Prints its path from the login folder, which is one word.
in_record() { echo "${work##*/}/${record#"$work"/}/$1"; }
