# shellcheck shell=dash
# shellcheck disable=SC2154,SC2034 # service.sh assigns them, and its manager's script reads $old_enablement.
# The undo and the removal of service.sh. $UNDO has how the unit "was", its "links", and its old files "unit" and "unit.env".
# It has "written", "enabled", "disabled", "restarted" and "reloaded" from just before each of those. The record has "down"
# while heal is owed. That names the process, if a reload of it will do.

. ./kinds/system/made.sh

save_unit() {
  [ ! -e "$UNDO/was" ] || return 0
  for suffix in '' .env; do
    [ ! -e "$file$suffix" ] && [ ! -L "$file$suffix" ] || [ -d "$file$suffix" ] || cp -Pp "$file$suffix" "$UNDO/unit$suffix"
    [ ! -f "$UNDO/unit$suffix" ] || flush "$UNDO/unit$suffix"
  done
  [ "$manager" != systemd ] || { find "${file%/*}" -type l >"$UNDO/links" && flush "$UNDO/links"; }
  old_state=$active_state
  # It may have met the new files by itself, and crashed.
  if is_down && follows_a_change && follows_an_open_change && [ "$(cat "$scratch/known")" != owed ] && ! is_known stopped; then old_state=active; fi
  # No undo starts a job.
  if ! is_job && is_known unmanaged && is_in_mid_run; then
    old_state=inactive
    not_undone "the end of the run of $name that was under way"
  fi
  echo "$old_state ${invocation:--} $enablement" | write_whole "$UNDO/was"
}

# about_to written|enabled|disabled|restarted|reloaded|resumed
about_to() {
  [ "$verb" != remove ] || return 0
  true >"$UNDO/$1"
  flush "$UNDO"
}

undo() {
  on_timer undo_timer
  undo_service
  on_timer resume_timer
}

undo_service() {
  [ -e "$UNDO/was" ] || return 0
  read -r old_state old_invocation old_enablement <"$UNDO/was"
  survey_unit
  name=$unit_id
  find_what_stays
  if [ ! -e "$UNDO/restarted" ]; then
    [ ! -e "$UNDO/reloaded" ] || [ -e "$record/down" ] || echo "$old_invocation" | write_whole "$record/down"
  elif [ -n "$state_stays" ]; then
    # What it was started on may be undone.
    [ "$state" != running ] || { [ -z "$files_go" ] && [ ! -s "$job/follows" ]; } || owe_heal
  elif is_in "$old_state" "inactive failed"; then
    "${manager}_stop"
  else
    owe_heal
  fi
  [ -z "$files_go" ] || [ -e "$UNDO/unit" ] || ! is_job || spare_last_run
  restore_unit
  settle_last_run
}

restore_unit() {
  [ -z "$links_go" ] || "${manager}_restore_links"
  [ -z "$files_go" ] || restore_former_links
  [ -z "$files_go" ] || { restore_file .env; restore_file ''; }
  [ -z "$links_go$files_go" ] || "${manager}_reread"
}

owe_heal() {
  true >"$record/down"
  flush "$record"
  # An earlier member's undo may delete the user, who must have no process then.
  [ -z "$user" ] || grep -qsxF "$(head -n 1 "$unit_text")" "$UNDO/unit" || [ -z "$files_go" ] || "${manager}_stop"
}

# Sets $files_go, $links_go and $state_stays. Nothing stays for another step unless the service is as both want it.
find_what_stays() {
  files_go='' links_go='' state_stays=''
  [ ! -e "$UNDO/written" ] || files_go=yes
  [ ! -e "$UNDO/enabled" ] && [ ! -e "$UNDO/disabled" ] || links_go=yes
  read_claims
  find_heir service "$claimed_name" "$state" || return 0
  if [ "$state" = running ]; then is_up || has_run_once; else is_job || is_down; fi || return 0
  if [ -e "$UNDO/restarted" ] && { [ "$state" != running ] || is_in "$old_state" "inactive failed"; }; then
    stays_for_heir "the state of $name" service "$claimed_name" "$state"
    hand_over_new started "$claimed_name"
    state_stays=yes
  fi
  if [ -n "$files_go" ] && files_stay; then
    hand_over_new "unit mask" "$claimed_name"
    files_go=
  fi
  if find_heir boot "$claimed_name" "$enabled"; then
    hand_over_new enabled "$claimed_name"
    [ -z "$links_go" ] || stays_for_heir "whether $name starts at boot" boot "$claimed_name" "$enabled"
    links_go=
  fi
}

# A step that gives no files still needs the only ones that the service has, or the lifting of its mask.
files_stay() {
  if [ -n "$digest" ] && stays_for_heir "$file" unit "$claimed_name" "$digest"; then return 0; fi
  case $state:$old_enablement in
  masked:* | running: | running:not-found | running:masked) stays_for_heir "$file" service "$claimed_name" "$state" ;;
  *) false ;;
  esac
}

# restore_file SUFFIX
restore_file() {
  rm -f "$file$1.cdktf-provision"
  if [ -e "$UNDO/unit$1" ] || [ -L "$UNDO/unit$1" ]; then
    cp -Pp "$UNDO/unit$1" "$file$1.cdktf-provision"
    [ -L "$UNDO/unit$1" ] || flush "$file$1.cdktf-provision"
    mv -f "$file$1.cdktf-provision" "$file$1"
    ! has restorecon || restorecon "$file$1" || :
    [ -n "$1" ] || say "put the old $file back"
  else
    rm -f "$file$1"
  fi
  flush "${file%/*}"
}

heal() {
  [ -e "$record/down" ] || return 0
  survey_unit
  name=$unit_id
  if is_gone_with_its_package; then
    :
  elif is_up && [ -s "$record/down" ] && [ "$(cat "$record/down")" = "$invocation" ]; then
    say "reloading $name again"
    answer cause "$name failed to reload again"
    reload_unit
  else
    say "starting $name again, as it was"
    answer cause "$name did not come up again"
    restart_unit
  fi
  recall "$memory" | sed '/^owed/d' | remember "$memory"
  rm -f "$record/down"
  forget_answer cause
}

# The first change of a step may have found it running only because an earlier member had just installed it.
is_gone_with_its_package() { is_in "$load_state" "not-found masked" && [ ! -e "$MEMORY/made" ]; }

remove() {
  read_claims
  earlier_names=$(former_names)
  on_timer remove_timer
  remove_named take_unit_away
  for earlier_name in $earlier_names; do
    turn_to "$earlier_name"
    if [ "${name##*.}" = timer ] && is_ours "$file"; then remove_named take_timer_away; else remove_named take_unit_away; fi
  done
  forget_step
}

# Those of which the step made something under an earlier name.
former_names() { made started enabled unit mask | tr ' ' '\n' | grep -vxF -e "$claimed_name" -e "$timer" -e '' || :; }

# turn_to NAME
turn_to() {
  name=$1 claimed_name=$1 memory=service-$1 digest=
  ! has_made "unit $1" || digest=unknown
  "${manager}_begin"
}

warn_of_former_names() {
  for earlier_name in $(former_names); do (
    read_claims
    ! find_heir service "$earlier_name" || exit 0
    turn_to "$earlier_name"
    survey_unit
    is_down && [ ! -e "$file" ] ||
      warn "this step set up the service $name, which stays as it is. To stop it, give it a step with ServiceState.STOPPED."
  ); done
}

# remove_named HOW
remove_named() {
  if find_heir service "$claimed_name"; then
    say "$name stays, since $heir wants it"
    all_made | NAME=$claimed_name awk '$2 == ENVIRON["NAME"]' | hand_over
  else
    "$1"
    rm -f "$work/$memory"
  fi
}

take_unit_away() {
  survey_unit
  name=$unit_id
  if recall "$memory" | grep -qx unmanaged; then
    if is_in_mid_run && has_made "unit $claimed_name"; then
      spare_last_run
    elif ! is_down; then
      say "$name is not stopped: it is unmanaged"
    fi
  elif has_made "started $claimed_name"; then
    "${manager}_stop"
    say "stopped $name"
  elif ! is_down; then
    say "$name is not stopped: this step is not known to have started it"
  fi
  if has_made "enabled $claimed_name" && [ "$load_state" = loaded ]; then
    "${manager}_disable"
  fi
  if has_made "unit $claimed_name" || is_masked_by_step; then
    rm -f "$file"
    remove_environment
    "${manager}_reread"
    settle_last_run
    say "removed $file"
  elif [ -n "$digest" ]; then
    say_it_stays "$file"
  fi
}
