# shellcheck shell=dash
# What client/turns.sh has a machine do: its turn, and then the fleet's verdict on it. standing.sh has the files.

. ./engine/run.sh
. ./engine/standing.sh

MOST_VERDICTS=16

# take_turn "ROLLOUT POSITION"|"" DIGESTS_TO_RUN pause|""
# With a rollout, the run is only offered. Replies how it has ended, unless it has changed the machine for good.
take_turn() {
  local folder="$work/turns/$turn_name" ending='' was_broken=''
  [ ! -e "$work/receipts/$turn_step" ] || return 0
  [ -d "$folder/$turn_step" ] || fail_as_lost
  begin "$turn_step" "$turn_lock"
  cp -R "$folder/$turn_step/." "$job"
  echo "policy_turn=turns/$turn_name/$turn_step policy_rollout='${1:+$1 $turn_step}' policy_may_run='$2' policy_pauses=$3" >>"$job/policy" ||
    fail_to_write
  [ ! -e "$folder/broken" ] || { was_broken=yes && true >"$job/recheck"; }
  mark_broken
  perform_run "$job"
  for ending in paused offered unchanged ""; do [ ! -e "$folder/$turn_step/$ending" ] || break; done
  case $ending in
  paused) rm "$folder/$turn_step/paused" ;;
  offered) rm -f "$folder/$turn_step/offered" "$folder/broken" && flush "$folder" ;;
  *) close_turn "$turn_step" ;;
  esac
  # To be mended is a change.
  [ -z "$ending" ] || [ "$ending$was_broken" = unchangedyes ] || echo "$ending" | reply
}

mark_broken() { true >"$folder/broken" && flush "$folder"; }

# close_turn STEP_ID
close_turn() {
  rm -f "$folder/broken" "$folder/new"
  true >"$work/receipts/$1"
  flush "$folder" "$work/receipts"
  rm -rf "${folder:?}/$1"
}

keep_change() {
  local folder="$work/turns/$turn_name"
  reopen_own_run && has_event offered || return 0
  note_verdict keep || fail_to_write
  commit_run
  close_turn "${policy_rollout##* }"
}

# Also for a run that has paused, or was killed. Replies "undone", or "partly" if something has stayed.
take_change_back() {
  local folder="$work/turns/$turn_name" verdict=well
  reopen_own_run || return 0
  # One that has tried to undo itself is left to the next apply.
  has_event offered || [ -z "$undone" ] || return 0
  ! has_event committed || fail "the change is already committed here, and is not undone."
  # A full disk must not stop an undo.
  { note_verdict undo && mark_broken; } || :
  last_act=abandon_run
  recall_run "$folder/$turn_step"
  prepare_late_undo "$tried"
  undo_and_heal "$tried" || verdict=unwell
  conclude_recovery "$verdict" || verdict=unwell
  last_act=end
  say "gone back:$report"
  [ "$verdict" = well ] || return
  if has_anything_stayed; then echo partly; else echo undone; fi | reply
}

# Fails if the sequence has no open run.
reopen_own_run() {
  begin verdict "$turn_lock" || exit
  lock_run "$work/steps/$turn_lock"
  [ -d "$work/steps/$turn_lock/open" ] || return
  reopen_journal "$work/steps/$turn_lock" || fail_to_write
  ln "$folder/$turn_step"/programs/* "$programs" 2>/dev/null || :
  borrow_programs
  take_locks
  read -r due <"$run/due" || :
}

# note_verdict keep|undo
# It is on the disk before this machine acts on it. After a kill, the others then learn it from here.
note_verdict() {
  local earlier='' latest="${policy_rollout%% *}=$1"
  [ -n "$policy_rollout" ] || return 0
  { read -r earlier <"$folder/verdicts"; } 2>/dev/null || :
  # shellcheck disable=SC2086 # These are words.
  set -- $earlier "$latest"
  [ $# -le "$MOST_VERDICTS" ] || shift
  echo "$*" >"$folder/verdicts.next" && flush "$folder/verdicts.next" && mv -f "$folder/verdicts.next" "$folder/verdicts" && flush "$folder"
}

has_anything_stayed() {
  local tag=''
  for tag in $tried; do
    use_job "$run/$tag"
    ! has_answer not-undone && ! has_answer withheld && ! has_answer remade || return 0
    ! has_answer changed || has_gone_back "$tag" || return 0
  done
  return 1
}
