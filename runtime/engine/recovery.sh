# shellcheck shell=dash
# Going back: each job's undo, last first; then what they had restarted, in order; then the last health check that passed.

recover_run() {
  local verdict=well
  # Only root can still reach the run.
  [ -z "$has_agent" ] || [ -w "$run" ] || hand_run_to_root
  undo_and_heal "$tried" || verdict=unwell
  conclude_recovery "$verdict" || :
  ! has_journal || report="$report
Fix or revert the change, and apply again."
  print_report
}

# undo_and_heal TAGS
# Every job is tried, whatever becomes of the others.
undo_and_heal() {
  local tag='' stuck='' all_well=0 report_before=''
  note_cause
  ! has_journal || [ -z "$1" ] || say "undoing, last first"
  for tag in $(reversed "$1"); do
    report_before=$report
    undo_job "$tag" && continue
    # An undo may need what an earlier job's brings back, as a package needs its repository.
    case "$1 " in " $tag "* | "$tag ") all_well=1 ;; *) stuck="$stuck $tag" report=$report_before ;; esac
  done
  for tag in $stuck; do undo_job "$tag" || all_well=1; done
  load_sshd || all_well=1
  for tag in $undone; do heal_job "$tag" || all_well=1; done
  undone=
  return "$all_well"
}

reversed() {
  local word='' list=''
  for word in $1; do list="$word $list"; done
  echo "$list"
}

# It fails only if the change stays open. A job without an undo has nothing to try again.
undo_job() {
  local result=closed
  open_job "$1" || return
  if is_open_record; then
    # Noted first: an undo that is interrupted may get to its end all the same, and must then be healed.
    note undone "$1" || take_in_event undone "$1"
    if act undo; then
      result=undone
    else
      # What could not be undone is still to be removed, if the step now leaves the code.
      [ -d "$record/job" ] || [ ! -e "$job/kept" ] || keep_job job
      ! is_open_record || undone=$(without "$1" "$undone") result=open
    fi
  fi
  add_to_report "$(outcome_of_job "$result")"
  ! is_open_record
}

heal_job() {
  open_job "$1" || return
  ! is_open_record || return 0
  forget_answer cause
  if ! act heal; then
    add_to_report "But then $(answer_text cause "it did not come up again")."
    return 1
  fi
  if has_answer changed; then
    passes_old_check || return
    answer healed || :
  fi
  act healed
}

# The check that the old state has passed: a new one may ask for what only the change gives.
passes_old_check() {
  ! has_old_check || run_check "$(in_record health)" && return
  add_to_report "Even so, $(answer_text cause "the health check has failed")."
  return 1
}

# conclude_recovery well|unwell
# While a change could not be undone, the run stays open, so that the next one tries again in the same order. Fails
# unless the machine is back at work.
conclude_recovery() {
  local verdict="$1" tag='' is_closed=yes
  write_history_of_undo
  has_journal || return 0
  for tag in $tried; do
    open_job "$tag" && ! is_open_record || is_closed=
    [ "$1" = unwell ] || has_answer healed || passes_old_check || verdict=unwell
  done
  [ -n "$is_closed" ] && close_journal || verdict=unwell
  open_job self
  if [ "$verdict" = well ] && is_healthy_on_the_old; then
    pay_after_change && return
    add_to_report "Then $(answer_text cause). The next apply runs it again."
  else
    add_to_report "The machine counts as broken$(! owes_after_change || echo ", and afterChange stays owed"). The next apply goes on from here."
  fi
  return 1
}

# A machine that has never passed a check is asked the new one only if afterChange waits for the answer.
is_healthy_on_the_old() {
  if has_old_check; then
    passes_old_check || return
  elif [ -e "$job/health" ] && owes_after_change; then
    run_check health || { add_to_report "Even so, $(answer_text cause)." && return 1; }
  else
    return 0
  fi
  add_to_report "The machine is healthy again."
}

# The connection has gone, or Terraform was interrupted. Nobody waits any more, but the machine must not stay half changed.
abandon_run() {
  local tag=''
  # Apart from a session, a signal is most likely a shutdown, which leaves no time. The run stays open for the next boot.
  [ -z "$detached_place" ] || return 0
  lifeline=
  if is_open_run && ! is_waiting_for_reboot && { has_event committed || ! is_offered; }; then
    say "error: the run was interrupted." >&2
    exec >/dev/null 2>&1
    if has_event committed; then
      commit_jobs
    elif [ "$policy_undo" = nothing ] && is_halted; then
      write_history failed
    else
      for tag in $(reversed "$tried"); do undo_job "$tag"; done
      restores_signals=yes
      if undo_and_heal ""; then set -- well; else set -- unwell; fi
      conclude_recovery "$1"
    fi
  fi
  end
}
