# shellcheck shell=dash
# The verbs of engine/job.sh, for a kind that defines these functions and ends with: follow_contract "$1"
#
#   check     only reads, and calls "differs" for each difference. It runs for drift, preview, before and after apply, and
#             after undo
#   apply     makes the host as wanted. It first saves in $UNDO what undo will need
#   undo      optional: takes back what apply did, even half way. It runs on the inputs of that change
#   remove    optional: takes away what $MEMORY says that the step has made
#
# $UNDO lasts as long as one change, and $MEMORY for good. A kind may also define:
#
#   prepare          comes first in every verb that may write     heal            comes after the undo of every job
#   leave_as_is      in place of apply, if nothing differs        verify          in place of the check after apply
#   when_committed   the change is there to stay                  settle_claims   after that, for what kinds share
#   verify_undo      in place of the check after undo             can_undo        whether this job has an undo
#   has_own_work     whether remove would take anything           when_removed    the removal is there to stay
#   give_up_claims   onlyIf has said no
#   make_folders, drop_folder, read_saved     if $UNDO and $MEMORY are not the program's own

. ./kinds/tools.sh
. ./engine/record.sh
. ./engine/migrate.sh

read_job
UNDO=$record/undo/files
MEMORY=$record/memory
# What a preview adds to an action that no undo takes back.
FOR_GOOD="(cannot be undone)"

# No program of that name counts.
is_defined() { PATH=/nonexistent command -v "$1" >/dev/null; }

# hook FUNCTION [OTHERWISE [ARGUMENT...]]
hook() {
  local own="$1" otherwise="${2:-:}"
  shift $(($# < 2 ? 1 : 2))
  if is_defined "$own"; then "$own" "$@"; else "$otherwise" "$@"; fi
}

has_differences() { [ -s "$scratch/differences" ]; }

look() {
  true >"$scratch/differences"
  true >"$scratch/actions"
  check
}

# No function of the kind's is called in a condition, where "set -e" would not hold.
follow_contract() {
  verb=$1
  # An undo runs in a process of its own, so it comes before any lock that prepare takes.
  case $verb in apply | finish) ! is_open_record || recover ;; esac
  if is_leaving; then
    "removal_$verb"
  else
    case $verb in check | preview | undo | healed) ;; *) hook prepare ;; esac
    "contract_$verb"
  fi
}

contract_check() {
  look >&2
  cat "$scratch/differences"
}

contract_preview() {
  look >&2
  if hook can_undo has_undo; then cat "$scratch/actions"; else sed "s/\$/ $FOR_GOOD/" "$scratch/actions"; fi
  [ ! -s "$scratch/actions" ] || answer changed
}

contract_apply() {
  look
  if has_differences; then
    open_change
    apply
    hook verify require_no_differences
  else
    hook leave_as_is ask_for_recheck
  fi
}

require_no_differences() {
  look
  ! has_differences || fail "after apply, the host still differs: $(head -n 1 "$scratch/differences")"
}

ask_for_recheck() { answer recheck; }

contract_finish() {
  contract_apply
  contract_commit
}

contract_commit() {
  hook when_committed
  hook settle_claims
  ! is_open_record || close_change
}

contract_undo() {
  [ -d "$record/undo/job" ] || { close_change && exit 1; }
  revert
}

# What the inputs that were kept with a change are asked.
contract_revert() {
  undo
  [ ! -f "$UNDO/not-undone" ] || hook read_saved cat "$UNDO/not-undone" >"$answers/not-undone"
  hook verify_undo require_differences
}

# A host that is still as the change wanted it has not gone back, unless the undo has said why.
require_differences() {
  local looked=0
  set +e
  (on_exit : && set -e && verb=check && look) >/dev/null 2>&1
  looked=$?
  set -e
  if [ "$looked" != 0 ]; then
    answer unverified
  elif ! has_differences && ! has_answer not-undone; then
    answer unreverted
    exit 1
  fi
}

contract_heal() { hook heal; }

contract_healed() { :; }

contract_skip() { hook give_up_claims; }

# The inputs, and what check has worked out from them, are kept with the change, since the code may be another by the time that it is undone.
open_change() {
  local next="$record/undo/next"
  answer changed
  if hook can_undo has_undo; then
    [ ! -e "$next" ] || rm -rf "$next"
    mkdir -p "$next/.answers"
    (set +f && copy_inputs "$job" "$next" "$scratch")
    [ ! -e "$record/changed" ] || cp "$record/changed" "$record/undo"
    (set +f && flush "$next"/* "$next"/.scratch/* "$next")
    discard "$record/undo/job"
    mv "$next" "$record/undo/job"
    flush "$record/undo" "$record" "${record%/*}"
  else
    discard "$record/undo/job"
  fi
  hook make_folders make_own_folders
  [ ! -e "$job/followed" ] || write_stamp
}

has_undo() { is_defined undo; }

make_own_folders() { (umask 077 && mkdir -p "$UNDO" "$MEMORY"); }

delete_folder() { rm -rf "$1"; }

close_change() {
  discard "$record/undo/job" && flush "$record/undo" && hook drop_folder delete_folder "$UNDO" && rm -rf "$record/undo"
}

# It is called in conditions, so it checks each of its steps.
revert() {
  local kept="$record/undo/job" lasting=''
  if [ -d "$kept" ]; then
    run_kept_undo || { [ ! -e "$kept/.answers/unreverted" ] || answer unreverted; return 1; }
    forget_answer unreverted
    [ ! -e "$kept/.answers/unverified" ] || answer unverified || return
    if [ -s "$kept/.answers/not-undone" ]; then
      lasting=$(awk 'NF && !seen[$0]++ { printf "%s%s", count++ ? "; " : "", $0 }' "$kept/.answers/not-undone") || return
      answer not-undone "$lasting" || return
    fi
    if [ -e "$record/undo/changed" ]; then mv -f "$record/undo/changed" "$record"; else rm -f "$record/changed"; fi || return
  fi
  close_change
}

run_kept_undo() {
  local its_program='' its_record=''
  read -r its_program _ _ its_record _ <"$kept/member" || return
  if [ "$work/$its_record" != "$record" ]; then
    echo "$its_program $launcher $job_lock ${record#"$work"/}" >"$record/undo/member" &&
      flush "$record/undo/member" && mv -f "$record/undo/member" "$kept" || return
  fi
  migrate_job "$kept" || return
  [ ! -e "$kept/.answers/unreverted" ] || rm -f "$kept/.answers/unreverted"
  ! in_sequence || true >"$kept/in-sequence" || return
  (umask "$login_umask" && exec sh "$programs/$its_program" "$kept" revert)
}

# If that fails, the change stays open until another takes its place. That one inherits $UNDO, which has the oldest state.
recover() {
  [ ! -d "$record/undo/job" ] || say "undoing an interrupted change"
  if revert; then
    ! has_answer not-undone || say "not undone: $(answer_text not-undone)"
  else
    say "warning: it could not be undone, so this run goes on from the host as it is." >&2
  fi
  forget_answer not-undone
  forget_answer unverified
  forget_answer unreverted
}

# The same verbs for a step that has left the code. Its record stays until the commit, so that an undo can make it again.

removal_preview() {
  verb=remove
  if hook has_own_work; then echo "remove what it made $FOR_GOOD"; fi
}

removal_apply() {
  if [ "$verb" = apply ]; then set -- undoably; else set -- for-good; fi
  verb=remove
  hook prepare
  if hook has_own_work; then
    answer changed
    [ "$1" = for-good ] || { mkdir -p "$record/undo" && true >"$record/undo/removed" && flush "$record/undo" "$record"; }
  fi
  hook remove
}

removal_finish() {
  removal_apply
  removal_commit
}

removal_commit() {
  hook when_removed
  discard "$record/job"
  discard "$record/undo/job"
  hook drop_folder delete_folder "$UNDO"
  hook drop_folder delete_folder "$MEMORY"
  rm -rf "$record"
}

removal_undo() {
  [ -e "$record/undo/removed" ] || { contract_undo; return; }
  verb=finish
  hook prepare
  look
  ! has_differences || answer remade
  contract_finish
}

removal_heal() { :; }

removal_healed() { :; }

# It tells the steps that follow this one that something has really changed.
write_stamp() {
  echo "$(date -u +%Y%m%dT%H%M%SZ)-$$" >"$record/changed"
  flush "$record/changed" "$record"
}

# stamps [FILE]
# Prints a line for each step that this one follows, or that the file lists. It is another line after each real change there.
stamps() {
  local followed_tag='' followed='' former='' stamped=''
  [ -e "$job/follows" ] || return 0
  while read -r followed_tag followed former _; do
    [ -d "$work/$followed" ] || [ ! -d "$work/$former" ] || followed=$former
    if [ "$verb" = preview ] && [ -e "$job/../$followed_tag/.answers/changed" ]; then
      echo "$followed_tag will change"
    elif [ "$followed" = sets/ ]; then
      continue
    elif [ "${followed%/*}" = sets ]; then
      # In a sequence, the set's change is still open.
      stamped=$work/$followed/undo/manifest
      [ -e "$stamped" ] || stamped=$work/$followed/manifest
      echo "$(first_name "$work/$followed") $(grep -s '^changed' "$stamped" || :)"
    elif [ -e "$work/$followed/changed" ]; then
      echo "$(cat "$work/$followed/changed") changed"
    fi
  done <"${1:-$job/follows}"
}
