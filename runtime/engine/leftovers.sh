# shellcheck shell=dash
# A run that a kill, a power cut or a reboot has left open. Whatever next meets one of its records settles it.

# has_same_jobs OTHER_RUN
has_same_jobs() { [ "$(grep -v '^left-' "$run/members")" = "$(cat "$1/members")" ]; }

# take_new_inputs SENT_RUN
# What is no trigger may have been corrected while the machine was away.
take_new_inputs() {
  local folder='' name=''
  for folder in "$1"/*/; do
    name=${folder%/}
    name=${name##*/}
    if [ ! -e "$folder/member" ] || has_event tried "$name"; then continue; fi
    discard "$run/$name" && mv "$folder" "$run/$name" || return
  done
  flush "$1/policy" && mv -f "$1/policy" "$run" && enter_run "$run"
}

# Goes on with the job that has waited for a reboot.
resume_run() {
  read -r due <"$run/due" || :
  owe_own_check || fail_to_write
  borrow_programs
  take_locks
  # shellcheck disable=SC2086 # It is a list of tags.
  run_jobs "${tried##* }" ${due#*"${tried##* }"}
}

# Today's programs act on an earlier run's jobs. That run's own serve only for a kind that has since left the code.
borrow_programs() {
  local each=''
  for each in "$run"/programs/*; do
    [ ! -e "$each" ] || [ -e "$programs/${each##*/}" ] || ln "$each" "$programs" || :
  done
}

# settle_interrupted_run [SENT_RUN]
# Finishes or undoes the run in hand. Whatever fails in that, the next run goes on, and sees to the machine's health.
settle_interrupted_run() {
  borrow_programs
  take_locks
  if has_event committed; then
    say "finishing an interrupted run"
    read -r due <"$run/due" || due=
    commit_jobs || ! is_open_run || return
  else
    if is_halted; then [ -z "$tried" ] || say "undoing the last run"; else say "undoing an interrupted run"; fi
    recall_run "${1:-}" || exit
    prepare_late_undo "$tried"
    undo_and_heal "$tried" || say "warning: not all of that went well.$report" >&2
    [ -z "$tried" ] || write_history_of_undo
    close_journal || return
  fi
  cause='' report=''
}

# prepare_late_undo TAGS
prepare_late_undo() {
  local tag=''
  for tag in $1; do
    open_job "$tag" || continue
    stop_waiting
    # A power cut may have taken its answers.
    make_job "$job"
    true >"$job/late"
  done
}

# A step may have joined or left a sequence since, or the sequence may have left the code.
settle_other_runs() {
  local open='' own="$run_record" sent="$run" listed=''
  for open in "$work"/steps/*/open; do
    [ -d "$open" ] && [ "$open" != "$own/open" ] || continue
    [ -n "$listed" ] || { enter_run "$sent" && for_listed add_listed_record; }
    run=$open
    [ ! -e "$run/members" ] || for_listed is_not_listed || settle_other_run "${open%/open}"
  done
}

is_not_listed() { ! is_in "${6##*/}" "$listed"; }

# No later run of its own may come, so this also pays what it owes.
settle_other_run() {
  local held=''
  lock_run "$1"
  set -- "$1" "$held"
  if [ -d "$1/open" ] && reopen_journal "$1" && ! is_waiting_for_reboot && settle_interrupted_run && open_job self; then
    ! owes_after_change || { is_healthy_on_the_old && pay_after_change; } || say "warning: afterChange stays owed.$report" >&2
    report=
  fi
  release_locks
  rm -f "$2"
}
