# shellcheck shell=dash
# The step that comes after all others on a host with removeOrphans, and the same on destroy. It lists the steps that stay,
# with the mode "stays", and makes runs of whatever else is enrolled: one for each sequence that had it, and one for the rest.

. ./engine/run.sh

# sweep may-confirm|cannot-confirm
sweep() {
  local listing="$run" sent_programs="$programs" orphans='' runs=0 drained='' all_removed=0 is_confirmable="$1"
  rejoin_detached_run || return
  for_listed enrol_stayer || fail_to_write
  fail_if_emptied
  orphans="$(find_departed any) $(find_orphans)"
  # shellcheck disable=SC2086 # It is a list of IDs.
  set -- $orphans && orphans=$*
  wait_if_they_take_turns
  while [ -n "$orphans" ]; do sweep_next_group || all_removed=1; done
  [ "$all_removed" = 0 ] || return 1
  # An earlier apply may have stopped between a removal and what that had to mend.
  [ "$runs" != 0 ] || ! has_mending || sweep_group - - || return
  fail_if_emptied
  tidy_enrolments
}

# sweep_all HOST KEEPER
sweep_all() {
  find_state "$1" - "$2" - || :
  echo "policy_keeper=$2" >"$job/policy"
  begin_listing "$job" all
  sweep cannot-confirm
  forget_state "$2"
}

# A destroy that stops half way can have removed a step that is still in the state.
enrol_stayer() {
  release_if_retained "$@" && take_record "$@" && close_move "$@" && note_access "$@" && open_job "$1" || return
  [ -d "$record" ] || [ ! -e "$job/enrolment" ] || had_shared_record "$record" || cat "$job/remake" >>"$run/emptied"
  enrol_job
}

fail_if_emptied() {
  local address='' replacements=''
  [ -e "$listing/emptied" ] || return 0
  while read -r address; do replacements="$replacements -replace=$(quote "$address")"; done <"$listing/emptied"
  fail "a step is in the state, but what it made has been removed. To make it again, run:
terraform apply$replacements"
}

# Where the client can give turns, it sends the script again with $has_turn: see client/slots.sh.
wait_if_they_take_turns() {
  local id='' batch_size='' its_run='' its_timeout='' its_tags='' list='' smallest=''
  [ "${has_turn:-}" = no ] || return 0
  for id in $orphans; do
    read_terms "$id"
    note_batch_size
    for list in "$work"/*/"$id/followers"; do
      [ ! -e "$list" ] || while read -r _ _ batch_size; do note_batch_size; done <"$list"
    done
  done
  [ -z "$smallest" ] || { echo "$smallest" | reply && exit 0; }
}

note_batch_size() { [ "$batch_size" = - ] || [ "$batch_size" -ge "${smallest:-$((batch_size + 1))}" ] || smallest=$batch_size; }

# Takes from $orphans those that have the same run and timeout as the first.
sweep_next_group() {
  local id='' batch_size='' its_run='' its_timeout='' its_tags='' terms='' group='' rest=''
  for id in $orphans; do
    read_terms "$id"
    set -- "${its_run:--} ${its_timeout:--}"
    if [ "${terms:=$1}" = "$1" ]; then group="$group $id"; else rest="$rest $id"; fi
  done
  orphans=$rest
  # shellcheck disable=SC2086 # These are words.
  sweep_group $terms $group
}

# sweep_group RUN_RECORD|- CONFIRM_TIMEOUT|- ID...
sweep_group() {
  local origin="$1" ending=0 id=''
  runs=$((runs + 1))
  [ "$origin" != - ] || borrow_drain
  begin_group "$origin" "$2" || fail_to_write
  shift 2
  for id do add_leaver "$id" || fail_to_write; done
  ! has_own_remove && ! has_followers "$@" && ! has_mending || add_stayers || fail_to_write
  programs=$run/programs
  # The script is sent again after a confirmed run, and would forget a failure from before.
  if [ "$all_removed" != 0 ] && enter_run "$run" && needs_confirming; then ending=1; else perform_run "$run" || ending=$?; fi
  [ ! -e "$run/emptied" ] || cat "$run/emptied" >>"$listing/emptied"
  note_drain "$ending"
  programs=$sent_programs
  enter_run "$listing"
  return "$ending"
}

is_living() { is_in "$1" "$policy_sequences"; }

# A sequence that is about to be drained may be serving with a lone step that goes before its members. Sets $origin.
borrow_drain() {
  local id='' batch_size='' its_run='' its_timeout='' its_tags=''
  for id in $orphans; do
    read_terms "$id"
    if [ -e "$work/${its_run:--}/job/before" ] && ! is_living "$its_run"; then
      origin=$its_run
      return
    fi
  done
}

# A sequence that stays gives the run all its own commands. One that has left is drained, and then has nothing to serve.
begin_group() {
  local folder="$work/jobs/sweep-$runs.$process" kept="$work/$1/job" timeout="${2#-}" its_record=''
  [ "$is_confirmable" = may-confirm ] || timeout=
  [ "$timeout" != way-in ] || timeout="1m policy_way_in_only=yes"
  ! is_living "$1" || its_record=$1
  mkdir -p "$folder/programs" && ln "$sent_programs"/* "$folder/programs" || return
  echo "policy_keeper=$policy_keeper policy_record=$its_record policy_confirm=$timeout policy_mends=yes" \
    "policy_confirm_record=steps/sweep-$policy_keeper policy_sequences='$policy_sequences'" >"$folder/policy" || return
  begin_listing "$folder" all
  make_job "$run/self" && echo "the removal" >"$job/name" && launcher=launch || return
  [ ! -d "$kept" ] || { revive_job "$kept" && read_job; } || return
  if ! is_living "$1"; then
    rm -f "$job/health" "$job/after" "$job/kept"
    if [ -e "$work/$1/undrained" ] || is_in "$1" "$drained"; then rm -f "$job/before"; fi
  fi
  write_member run.sh "$launcher" - "${its_record:-$1}"
}

# note_drain STATUS
note_drain() {
  if is_living "$origin"; then
    # Its afterChange may have put the machine back to work.
    drained=
  elif [ "$1" != 0 ] && [ -e "$run/self/.answers/cause" ]; then
    true >"$work/$origin/undrained"
    orphans=
    say "error: that is the beforeChange of $(cat "$run/self/name"), as it was last applied. Apply or destroy again to go on without it." >&2
  elif [ -e "$run/announced" ]; then
    drained="$drained $origin"
  fi
}

has_followers() {
  local id=''
  for id do [ ! -e "$work/sets/$id/followers" ] && [ ! -e "$work/steps/$id/followers" ] || return 0; done
  return 1
}

# Each is the job that the host has kept. A set keeps none, and can only be checked.
add_stayers() {
  local line='' tag=''
  while read -r line; do
    tag=${line%% *}
    use_job "$listing/$tag" && read_job || return
    echo "$line" >>"$run/members" || return
    is_set || [ -d "$record/job" ] || continue
    make_job "$run/$tag" || return
    is_set || revive_job "$record/job" || return
    cp "$listing/$tag/member" "$listing/$tag/name" "$listing/$tag/address" "$job" || return
  done <"$listing/members"
}

# What has left under RETAIN is no longer this state's.
tidy_enrolments() {
  local folder="$work/orphans/$policy_keeper" listed='' terms='' id=''
  [ -d "$folder" ] || return 0
  for_listed add_listed_record
  set -- "$folder/.mend" "$folder/.news" "$work/steps/sweep-$policy_keeper"
  for terms in "$folder"/*.turns; do
    id=${terms##*/}
    is_in "${id%.turns}" "$listed" || set -- "$@" "${terms%.turns}".*
  done
  rm -rf "$@"
  echo "$listed" >"$folder/.order"
}

# require_no_orphans KEEPER
require_no_orphans() {
  local each=''
  for each in "$work/orphans/$1"/*; do
    case ${each##*/} in *.* | '*') ;; *) fail "some steps were not removed: see above. Mend the cause, and destroy again." ;; esac
  done
}
