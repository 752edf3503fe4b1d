# shellcheck shell=sh
# shellcheck disable=SC2154 # read_member assigns them.
# The verbs of member.sh, for a kind that defines these functions and ends with: follow_contract "$1"
#
#   check     only reads, and calls "differs" for each difference. It runs for drift, preview, and before and after apply
#   apply     makes the host as wanted. It first saves in $UNDO what undo will need
#   undo      optional: takes back what apply did, even half way. It runs from the job of that change
#   remove    optional: takes away what $MEMORY says that the member has made
#
# A kind may also define its own of the few functions that follow. $UNDO lasts as long as one change, and $MEMORY for good.

. ./program.sh
. ./steps/member.sh

# Comes first in every verb that may write.
prepare() { :; }

# In place of apply, when check has found nothing.
leave_as_is() { true >"$job/recheck"; }

# When the change is there to stay.
when_committed() { :; }

# After that, for what several kinds share.
settle_claims() { :; }

# After the undo of every member.
heal() { :; }

verify() {
  look
  [ ! -s "$job/differences" ] || fail "after apply, the host still differs: $(head -n 1 "$job/differences")"
}

can_undo() { is_defined undo; }

make_folders() { (umask 077 && mkdir -p "$UNDO" "$MEMORY"); }

drop_folder() { rm -rf "$1"; }

read_saved() { cat "$1"; }

work=$PWD/.cdktf-provision
read_member
find_record
UNDO=$record/undo/files
MEMORY=$record/memory

is_defined() { [ "$(command -v "$1")" = "$1" ]; }

# differs DIFFERENCE ACTION
# The first is for a report of drift, and the second for a preview.
differs() {
  printf '%s\n' "$1" >>"$job/differences"
  printf '%s\n' "$2" >>"$job/actions"
}

# not_undone WHAT
# For apply or undo to name what no undo takes back, such as "the format of /dev/vdb".
not_undone() {
  printf '%s\n' "$1" >>"$UNDO/not-undone"
  flush "$UNDO/not-undone" "$UNDO"
}

look() {
  true >"$job/differences"
  true >"$job/actions"
  check
}

# No function of the kind's is called in a condition, where "set -e" would not hold.
follow_contract() {
  verb=$1
  # An undo runs in a process of its own, so it comes before any lock that prepare takes.
  case $verb in apply | finish | remove) [ ! -e "$record/undo" ] || recover ;; esac
  case $verb in check | preview | undo | healed) ;; *) prepare ;; esac
  "contract_$verb"
}

contract_check() {
  look >&2
  cat "$job/differences"
}

contract_preview() {
  look >&2
  cat "$job/actions"
  [ ! -s "$job/actions" ] || true >"$job/changed"
}

contract_apply() {
  look
  if [ -s "$job/differences" ]; then
    open_change
    apply
    verify
  else
    leave_as_is
  fi
}

contract_finish() {
  contract_apply
  contract_commit
}

contract_commit() {
  when_committed
  settle_claims
  [ ! -e "$record/undo" ] || close_change
}

contract_undo() {
  [ -d "$record/undo/job" ] || { close_change && exit 1; }
  if ! revert; then
    leave_outcome "The change could not be undone, and the next apply tries that again."
    exit 1
  fi
  leave_outcome "The change is undone.${lasting:+ Not undone: $lasting.}"
}

# What the job that was kept with a change is asked.
contract_revert() {
  undo
  [ ! -f "$UNDO/not-undone" ] || read_saved "$UNDO/not-undone" >"$job/not-undone"
}

contract_heal() { heal; }

contract_healed() { :; }

contract_remove() {
  ! is_defined remove || remove
  discard "$record/job"
  discard "$record/undo/job"
  drop_folder "$UNDO"
  drop_folder "$MEMORY"
  rm -rf "$record"
}

# The job is kept with the change, since the code may be another by the time that it is undone.
open_change() {
  true >"$job/changed"
  if can_undo; then
    mkdir -p "$record/undo"
    rm -rf "$record/undo/next"
    cp -R "$job" "$record/undo/next"
    [ ! -e "$record/changed" ] || cp "$record/changed" "$record/undo"
    (set +f && flush "$record"/undo/next/* "$record/undo/next")
    discard "$record/undo/job"
    mv "$record/undo/next" "$record/undo/job"
    flush "$record/undo" "$record" "${record%/*}"
  else
    discard "$record/undo/job"
  fi
  make_folders
  [ ! -e "$job/followed" ] || write_stamp
}

close_change() { discard "$record/undo/job" && flush "$record/undo" && drop_folder "$UNDO" && rm -rf "$record/undo"; }

# Sets $lasting to what is not undone. It is called in conditions, so it checks each of its steps.
revert() {
  lasting=
  if [ -d "$record/undo/job" ]; then
    read -r kept_program _ _ kept_record _ <"$record/undo/job/member" || return
    [ "$work/$kept_record" = "$record" ] || point_kept_job_here || return
    (umask "$login_umask" && exec sh "$record/undo/job/$kept_program" "$record/undo/job" revert) || return
    [ ! -e "$record/undo/job/not-undone" ] ||
      lasting=$(awk 'NF && !seen[$0]++ { printf "%s%s", count++ ? "; " : "", $0 }' "$record/undo/job/not-undone") || return
    if [ -e "$record/undo/changed" ]; then mv -f "$record/undo/changed" "$record"; else rm -f "$record/changed"; fi || return
  fi
  close_change
}

# For a record that has moved since the change.
point_kept_job_here() {
  echo "$kept_program $launcher $member_lock ${record#"$work"/} ${record#"$work"/}" >"$record/undo/member" &&
    flush "$record/undo/member" && mv -f "$record/undo/member" "$record/undo/job"
}

# If that fails, the change stays open until another takes its place. That one inherits $UNDO, which has the oldest state.
recover() {
  [ ! -d "$record/undo/job" ] || say "undoing an interrupted change"
  revert && { [ -z "$lasting" ] || say "not undone: $lasting"; } && return
  say "warning: it could not be undone, so this run goes on from the host as it is." >&2
}

# It tells the steps that follow this one that something has really changed.
write_stamp() {
  echo "$(date -u +%Y%m%dT%H%M%SZ)-$$" >"$record/changed"
  flush "$record/changed" "$record"
}

# stamps [FILE]
# Prints a line for each step that this one follows, or that the file lists. It is another line after each real change there.
stamps() {
  [ -e "$job/follows" ] || return 0
  while read -r followed_tag followed former; do
    [ -d "$work/$followed" ] || [ ! -d "$work/$former" ] || followed=$former
    if [ "$verb" = preview ] && [ -e "$job/../$followed_tag/changed" ]; then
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
