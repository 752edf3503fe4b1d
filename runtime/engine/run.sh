# shellcheck shell=dash
# The one driver. A lone step, a sequence, a turn and a removal all come here, as a folder that listing.sh has filled. It
# runs as the login, and knows no kind.
#
# Nearly all of it is called in conditions, where "set -e" does not hold. So each write is checked where it is made.

. ./step.sh
. ./engine/journal.sh
. ./engine/outcome.sh
. ./engine/locks.sh
. ./engine/own-jobs.sh
. ./engine/recovery.sh
. ./engine/leftovers.sh
. ./engine/halts.sh
. ./engine/offers.sh
. ./engine/once.sh
. ./engine/history.sh
. ./engine/removal.sh
. ./engine/confirm.sh
. ./engine/way-in.sh

# perform_run FOLDER
perform_run() {
  enter_run "$1"
  if needs_confirming; then
    has_journal || give_journal || fail_to_write
    watch_detached_run
  else
    drive_run
  fi
}

drive_run() {
  local sent="$run" tag='' untried=''
  settle_other_runs
  enter_run "$sent"
  forget_events
  ! has_journal || lock_run "$run_record"
  if has_journal && [ -d "$run_record/open" ]; then
    reopen_journal "$run_record" || fail_to_write
    if is_waiting_for_reboot && has_same_jobs "$sent"; then
      take_new_inputs "$sent" || fail_to_write
      resume_run
      return
    elif ! { is_halted && go_on_from_halt "$sent"; }; then
      settle_interrupted_run "$sent" || fail_to_write
      enter_run "$sent"
      forget_events
    fi
  fi
  take_locks
  { for_listed release_if_retained && for_listed take_record && for_listed note_access; } || fail_to_write
  { add_leavers && find_due && open_journal && owe_own_check; } || fail_to_write
  for tag in $due; do has_event passed "$tag" || untried="$untried $tag"; done
  # shellcheck disable=SC2086 # It is a list of tags.
  run_jobs $untried
}

# take_record DESCRIPTION...
take_record() {
  local tag="$1"
  shift 5
  locate_record "$@"
  [ "$located" != "$1" ] || return 0
  # A set's journal names its folder, so a change that is open must first be undone.
  if [ -e "$work/$located/undo/manifest" ]; then
    open_job "$tag" && make_job "$run/moving-$tag" && write_member "$program" "$launcher" "$job_lock" "$located" || return
    true >"$job/late" && read_job && act undo || return
  fi
  move_record "$located" "$1"
}

find_due() {
  applied='' due=''
  ! has_journal || read_applied "$run_record"
  for_listed require_inputs_if_due
  ! has_journal || echo "$due" >"$run/due"
}

require_inputs_if_due() { ! add_if_due "$@" || [ -d "$run/$1" ] || fail "another run has just changed this machine. Apply again."; }

# run_jobs TAG...
run_jobs() {
  local ending=0 act_before="$last_act"
  has_failures='' is_paused=''
  start_agent ""
  last_act=abandon_run
  try_jobs "$@" && remove_leavers && check_own_health || ending=$?
  if [ "$ending" != 0 ]; then
    halt_run || recover_run
    [ -z "$is_paused" ] || ending=0
  elif await_login; then
    conclude_run || ending=$?
  else
    ending=1
    recover_run
  fi
  last_act=$act_before
  release_locks
  [ "$ending" != 0 ] || [ -z "$has_failures" ] || ending=1
  return "$ending"
}

try_jobs() {
  local tag=''
  for tag do try_job "$tag" || pardon_job "$tag" $? || return; done
}

# act VERB
act() { "$launcher" "$program" "$1"; }

# look_at_job check|preview
# In a copy of the job, so that the look leaves no answer for the act to find. Root's agent can answer only in a file.
look_at_job() (
  on_exit forget_look
  cp -R "$job" "$run/looking" && use_job "$run/looking" && true >"$scratch/seen" || exit
  act "$1" >>"$scratch/seen" 2>/dev/null && cat "$scratch/seen"
)

forget_look() { rm -rf "$run/looking"; }

try_job() {
  local name='' key=''
  open_job "$1" && reach_key || return
  # Made by the login, so that the job can later do without sudo.
  if [ -d "$record" ]; then true >"$scratch/had-record"; else mkdir -p "$record"; fi || return
  enrol_job || return
  ! is_in "$1" "$policy_givers" || note_access "$1" - kept - - "${record#"$work"/}" || return
  if ! is_suspended; then
    is_wanted "$launcher" || { [ $? = 1 ] && skip_job; return; }
    if has_run_as_member; then
      say "it has run already, as a member of a sequence"
      forget_last_run && note_lone_run
      return
    elif is_back_from_hold "$1"; then
      say "it has run already, and the change since was held back here"
      forget_hold "$1"
      return
    fi
    forget_last_run && forget_hold "$1" && note_dropped_follows && announce_if_changing "$1" || return
    ! has_journal || { true >"$job/in-sequence" && IFS= read -r name <"$job/name" && say "==> $name"; } || return
  fi
  [ -z "$detached_place" ] || true >"$job/confirmed" || return
  note_try "$1" || return
  if [ -n "$key" ]; then apply_once "$key"; else apply_job; fi || give_up_waiting $? || return
  # The machine is going down, and the client sends the step again.
  ! is_suspended || exit 0
  [ "$launcher" != launch_as_root ] || ! has_answer changed || may_have_new_groups=yes
  check_health && note passed "$1" && { [ -z "$key" ] || pause_for_the_others; }
}

skip_job() {
  say "skipped, because onlyIf said no"
  # The kind may be one that cannot run on this machine at all.
  [ ! -e "$scratch/had-record" ] || [ -d "$record/skipped" ] || [ -e "$job/once" ] || act skip >/dev/null 2>&1 || :
  keep_job skipped && mkdir -p "$record/skipped"
}

# A job that nothing can fail afterwards is committed at once, which spares a process.
apply_job() {
  [ ! -e "$run/recheck" ] || answer recheck || return
  if [ -e "$job/health" ]; then
    if owes_check; then answer recheck; else owe_check; fi && act apply
  elif ! has_journal || is_for_good; then
    act finish && answer finished
  else
    act apply
  fi
}

# give_up_waiting STATUS
# A status of 128 or more is the shutdown's own signal.
give_up_waiting() {
  [ "$1" -lt 128 ] || ! is_suspended || exit "$1"
  stop_waiting
  return "$1"
}

has_check() { [ -e "$job/health" ] && ! has_answer emptied; }

needs_check() { has_check && { has_answer changed || has_answer recheck; }; }

check_health() { ! needs_check || run_check health; }

# run_check COMMANDS
run_check() {
  say "running healthCheck"
  if has_stirred; then "$launcher" run.sh "$1" quietly steadily; else "$launcher" run.sh "$1" quietly; fi
}

# Whether any job so far may have restarted or reloaded something.
has_stirred() {
  local tag=''
  for tag in $tried; do
    [ ! -e "$run/$tag/.answers/changed" ] || [ -e "$run/$tag/.answers/inert" ] || return 0
  done
  return 1
}

# pardon_job TAG STATUS
# A failure that the user accepts counts as done, and takes back only that job. Being cut off does not count.
pardon_job() {
  if is_leaving; then
    pardon_removal "$@"
  elif [ -e "$job/tolerated" ]; then
    undo_and_heal "$1" || :
    print_report
    note pardoned "$1"
  else
    return "$2"
  fi
}

commit_run() { commit_jobs && commit_own_job; }

commit_jobs() {
  local all_committed=0 tag=''
  has_event committed || { note committed && flush_journal; } || return
  ! has_journal || for_listed mark_if_due
  for tag in $tried; do
    open_job "$tag" && commit_job && continue
    all_committed=1
    rm -f "$record/applied"
  done
  for_listed close_move
  forget_mended
  close_journal || return
  write_history_if_changed
  return "$all_committed"
}

mark_if_due() {
  record=$work/$6
  is_in "$1" "$due" || [ "$3" = ran ] || [ -s "$record/ran-alone" ] || return 0
  [ ! -e "$record/ran-alone" ] || rm -f "$record/ran-alone"
  mark_applied "$2" || :
}

commit_job() {
  has_answer finished || { act commit && answer finished; } || return
  if is_leaving; then forget_leaver; else record_health && note_lone_run && keep_job job; fi
}

record_health() {
  if has_check; then
    { ! needs_check || keep_check; } && pay_check
  else
    [ -e "$job/health" ] || ! owes_check || say "warning: the last health check here has not passed, and this step no longer has one of its own." >&2
    forget_check
  fi
}
