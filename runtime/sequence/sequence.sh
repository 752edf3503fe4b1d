# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The runner shares its variables with this.
# Runs the members that are due, between the sequence's own commands. listing.sh has filled the job folder.

. ./sequence/transaction.sh
. ./sequence/own-jobs.sh

# find_sequence JOB_FOLDER
find_sequence() {
  step_job=$1
  open_member self
  sequence=$record
  open=$sequence/open
  job=$1
}

take_locks() {
  read -r lock_names <"$1/locks" || return 0
  for lock_name in $lock_names; do lock "$work/locks/$lock_name"; done
}

run_sequence() {
  new_job=$job
  find_sequence "$job"
  take_locks "$new_job"
  last_act=end_sequence
  if [ -d "$open" ]; then
    take_locks "$open"
    if is_suspended && [ "$(cat "$open/members")" = "$(cat "$new_job/members")" ]; then
      resume_sequence
      return
    fi
    settle_interrupted_run || fail "cannot write to the work folder. Is the disk full?"
  fi
  move_records
  find_due
  mv "$new_job" "$open"
  step_job=$open
  open_member self
  owe_own_check
  # shellcheck disable=SC2086 # It is a list of tags.
  run_open $due
}

# Goes on with the member that has waited for a reboot.
resume_sequence() {
  read -r due <"$open/due"
  set -- "${tried##* }"
  tried=${tried% *}
  # shellcheck disable=SC2086 # It is a list of tags.
  run_open "$1" ${due#*"$1"}
}

run_open() {
  job=$open
  events=" "
  run_members "$@" && sequence_status=0 || sequence_status=$?
  last_act=end_sequence
  return "$sequence_status"
}

# What is still open stays.
end_sequence() {
  rm -rf "$work"/jobs/*."${held##*.}" 2>/dev/null || :
  job=${new_job:-}
  end
}

find_due() {
  read_applied "$sequence"
  due=
  while read -r description; do
    set -f
    # shellcheck disable=SC2086 # These are words.
    ! add_if_due $description || [ -d "$new_job/${description%% *}" ] || fail "another run has just changed this machine. Apply again."
    set +f
  done <"$new_job/members"
  echo "$due" >"$new_job/due"
}

prepare_member() {
  [ ! -e "$record/suspended" ] || return 0
  # shellcheck source=/dev/null
  [ ! -e "$job/opening" ] || . "$job/opening" || return
  if [ ! -e "$open/announced" ] && { [ -e "$open/self/before" ] || [ -e "$open/self/after" ]; } && will_change; then
    announce_change || return
    open_member "$member"
  fi
  read -r name <"$job/name"
  say "==> $name"
}

approve_members() { open_member self && check_health && await_login; }

# detached.sh has its own.
await_login() { :; }

commit_members() {
  commit_transaction && open_member self && commit_member || return
  pay_after_change || { say "error: $(cat "$job/cause"). The change stays, and the next apply runs it again." >&2 && return 1; }
}

add_outcome() {
  outcomes="$outcomes
  $(cat "$job/name"): $1"
}

# conclude_recovery well|unwell
# While a change could not be undone, the run stays open, so that the next one tries again in the same order.
conclude_recovery() {
  [ "$1" = unwell ] || for_members "$tried" passes_its_old_check || set -- unwell
  { for_members "$tried" is_closed && close_transaction; } || set -- unwell
  open_member self
  if [ "$1" = well ] && is_healthy_on_the_old; then
    pay_after_change || add_outcome "Then $(cat "$job/cause"). The next apply runs it again."
  else
    add_outcome "The machine counts as broken$([ ! -e "$record/owed" ] || echo ", and afterChange stays owed"). The next apply goes on from here."
  fi
  outcomes="$outcomes
Fix or revert the change, and apply again."
}

# heal_member has asked only those whose change was undone.
passes_its_old_check() {
  [ -e "$record/health" ] && [ ! -e "$job/healed" ] || return 0
  take_old_check && true >"$job/recheck" && check_health && return
  add_outcome "Even so, $(cat "$job/cause")."
  return 1
}

is_closed() { [ ! -e "$record/undo" ]; }

# Nobody waits for this any more, but the machine must not stay half changed.
abandon_members() {
  lifeline=
  if [ -d "$open" ] && ! is_suspended; then
    say "error: the run was interrupted." >&2
    exec >/dev/null 2>&1
    if has_event committed; then
      commit_transaction
    else
      for_members "$(reversed "$tried")" undo_member
      # What starts now would go on ignoring these.
      trap : HUP INT PIPE TERM
      recover_members ""
    fi
  fi
  end_sequence
}
