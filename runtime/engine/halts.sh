# shellcheck shell=dash
# A run that stops half way, and stays open on purpose: it has failed under UndoScope.NOTHING, or it has paused for a command
# with a key. The next run of its sequence goes on from there.

# Fails if the run is to be undone, as one is that no new login confirms.
halt_run() {
  [ -n "$is_paused" ] || [ "$policy_undo" = nothing ] || return
  [ -n "$is_paused" ] || note_cause
  if ! await_login; then
    is_paused=
    print_report
    return 1
  elif [ -n "$is_paused" ]; then
    note halted && flush_journal && tell_turn paused && return
    is_paused=
    return 1
  fi
  report="
Nothing is undone, since undoScope is NOTHING$(open_job self && owes_after_change && echo ", and afterChange stays owed" || :). The next apply goes on from here, or undoes the run if you revert the change."
  print_report
  write_history failed
}

is_halted() {
  [ -z "$undone" ] && ! has_event committed && ! has_event offered && { has_event halted || [ "$policy_undo" = nothing ]; }
}

# go_on_from_halt SENT_RUN
# The jobs that have passed stay as they are, up to the first that the code has since changed. The rest are undone, and
# the run then takes all else from the one that was sent. Returns 1 if no job can stay.
go_on_from_halt() {
  local lasting='' dropped=''
  sort_tried_jobs "$1"
  [ -n "$lasting" ] || return
  borrow_programs
  take_locks
  has_event halted || say "going on from where the last run has stopped"
  if [ -n "$dropped" ]; then
    prepare_late_undo "$dropped"
    undo_and_heal "$dropped" || say "warning: not all of that went well.$report" >&2
    cause='' report=''
  fi
  { record_jobs && keep_only_events_of "$lasting" && take_sent_run "$1"; } || fail_to_write
}

# sort_tried_jobs SENT_RUN
# Sets the caller's $lasting and $dropped.
sort_tried_jobs() {
  local digests='' unchanged='' changed='' tag='' digest='' followed=''
  while read -r tag digest _; do digests="$digests $tag=$digest"; done <"$run/members"
  while read -r tag digest _ _ followed _; do
    if is_in "$tag=$digest" "$digests" && ! follows_any "$followed" "$changed"; then
      unchanged="$unchanged $tag"
    else
      changed="$changed $tag"
    fi
  done <"$1/members"
  for tag in $tried; do
    if [ -z "$dropped" ] && has_event passed "$tag" && is_in "$tag" "$unchanged"; then
      lasting="$lasting $tag"
    else
      dropped="$dropped $tag"
    fi
  done
}

# take_sent_run SENT_RUN
take_sent_run() {
  local folder=''
  for folder in "$run"/left-*; do discard "$folder" || return; done
  take_new_inputs "$1" && ln -f "$programs"/* "$run/programs" || return
  flush "$1/members" "$run"/programs/* "$run/programs" && mv -f "$1/members" "$run" && flush_journal
}
