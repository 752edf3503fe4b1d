# shellcheck shell=sh
# shellcheck disable=SC2154 # read_member assigns them.
# Runs a step's members in order, as one transaction. It runs as the login user, and knows no kind: see member.sh.
#
# It keeps these in a member's record:
#
#   job/, skipped/   the job that was last applied, and one that onlyIf has since passed over, for drift and removal
#   drift            the report of drift that this run has repaired
#   health           the last health check that passed, for after an undo
#   applied          a sequence has committed it, and nothing has removed it since
#   unchecked        the health check is owed
#   suspended        its program has left this, to go on in another session, as a reboot does

. ./step.sh
. ./steps/member.sh

tried=
undone=
outcomes=

# These serve a lone step. sequence/ has its own.
note() { :; }
prepare_member() { :; }
may_finish() { :; }
approve_members() { :; }
commit_members() { for_members "$tried" commit_member; }
conclude_recovery() { for_members "$tried" move_record_back || :; }
add_outcome() { outcomes="$outcomes $1"; }

# run_members FOLDER...
# Each is below the step's job folder. A lone step has one, ".".
run_members() {
  step_job=$job
  last_act=abandon_members
  ending=0
  for member do try_member || pardon_member $? || { ending=$? && break; }; done
  [ "$ending" != 0 ] || approve_members || ending=$?
  if [ "$ending" = 0 ]; then commit_members || ending=$?; else recover_members "$tried"; fi
  tried=
  job=$step_job
  last_act=end
  return "$ending"
}

open_member() {
  job=$step_job/$1
  read_member
}

# act VERB
act() { "$launcher" "$program" "$1"; }

# for_members LIST FUNCTION
for_members() {
  all_went_well=0
  for member in $1; do open_member "$member" && "$2" || all_went_well=1; done
  return "$all_went_well"
}

try_member() {
  open_member "$member"
  [ -d "$record" ] || [ ! -d "$former_record" ] || { mv "$former_record" "$record" && true >"$job/moved"; }
  # Made by the login user, so that the member can later do without sudo.
  [ -d "$record" ] || mkdir -p "$record" || return
  [ -e "$record/suspended" ] || is_wanted "$launcher" || case $? in
  1) say "skipped, because onlyIf said no" && keep_job skipped && mkdir -p "$record/skipped"; return ;;
  *) return 1 ;;
  esac
  prepare_member || return
  tried="$tried $member"
  note tried || return
  [ ! -e "$step_job/recheck" ] || [ -e "$job/recheck" ] || true >"$job/recheck"
  if [ -e "$job/health" ]; then
    owe_check && act apply
  elif may_finish; then
    act finish && true >"$job/finished"
  else
    act apply
  fi || give_up_waiting $? || return
  [ ! -e "$record/suspended" ] || exit 0
  check_health && note passed
}

# give_up_waiting STATUS
# A status of 128 or more is the shutdown's own signal.
give_up_waiting() {
  [ "$1" -lt 128 ] || [ ! -e "$record/suspended" ] || exit "$1"
  rm -f "$record/suspended"
  return "$1"
}

# pardon_member STATUS
# A failure that the user accepts counts as done, and takes back only that member. Being cut off does not count.
pardon_member() {
  [ -e "$job/tolerated" ] || return "$1"
  tried=${tried% "$member"}
  undo_and_heal "$member" || :
  report_recovery
  note pardoned
}

owe_check() {
  if [ -e "$record/unchecked" ]; then true >"$job/recheck"; else true >"$record/unchecked" && flush "$record"; fi
}

needs_check() { [ -e "$job/health" ] && { [ -e "$job/changed" ] || [ -e "$job/recheck" ]; }; }

check_health() {
  needs_check || return 0
  say "running healthCheck"
  "$launcher" run.sh health quietly
}

commit_member() {
  [ -e "$job/finished" ] || { act commit && true >"$job/finished"; } || return
  if [ -e "$job/health" ]; then
    { ! needs_check || ln -f "$job/health" "$record/health"; } && rm -f "$record/unchecked" || return
  elif [ -e "$record/health" ] || [ -e "$record/unchecked" ]; then
    [ ! -e "$record/unchecked" ] || say "warning: the last health check here has not passed, and the code no longer has one." >&2
    rm -f "$record/health" "$record/unchecked"
  fi
  keep_job job
}

# keep_job job|skipped
# The file "kept" names what is needed of it.
keep_job() {
  [ "$1" = skipped ] || discard "$record/skipped"
  if [ -e "$job/kept" ]; then
    read -r kept <"$job/kept"
    rm -rf "$record/next"
    # shellcheck disable=SC2086 # They are names and patterns.
    mkdir -p "$record/next" && (cd "$job" && cp -R $kept "$record/next") && flush "$record"/next/* "$record/next" &&
      discard "$record/$1" && mv "$record/next" "$record/$1" || return
  else
    discard "$record/$1"
  fi
  [ ! -e "$job/drift" ] || { flush "$job/drift" && mv -f "$job/drift" "$record"; }
}

# recover_members LIST
recover_members() {
  if undo_and_heal "$1"; then conclude_recovery well; else conclude_recovery unwell; fi
  report_recovery
}

# undo_and_heal LIST
# Every member is tried, whatever becomes of the others.
undo_and_heal() {
  cause=$(cat "$job/cause" 2>/dev/null) || :
  [ ! -e "$job/name" ] || cause="$(cat "$job/name"): ${cause:-$(cat "$job/complaint" 2>/dev/null || echo "it has failed, as it says above")}"
  [ ! -e "$job/name" ] || [ -z "$1" ] || say "undoing, last first"
  all_undone=0
  stuck_members=
  for_members "$(reversed "$1")" undo_or_put_off || :
  # An undo may need what an earlier member's has brought back, as a package needs its repository.
  for_members "$stuck_members" undo_member || all_undone=1
  for_members "$undone" heal_member && return "$all_undone"
}

undo_or_put_off() {
  set -- "$outcomes"
  undo_member && return
  # Nothing comes back after the first member, which a lone step is.
  case "$tried " in " $member "* | " ") all_undone=1 && return ;; esac
  outcomes=$1
  stuck_members="$stuck_members $member"
}

# So that a revert finds it under the old name.
move_record_back() { [ ! -e "$job/moved" ] || [ -e "$record/undo" ] || [ -e "$former_record" ] || mv "$record" "$former_record"; }

report_recovery() {
  [ -z "$cause$outcomes" ] || say "error: ${cause:-the step failed}.$outcomes" >&2
  undone=
  outcomes=
}

reversed() {
  list=
  for each in $1; do list="$each $list"; done
  echo "$list"
}

# without MEMBER LIST
without() { for each in $2; do [ "$each" = "$1" ] || printf '%s ' "$each"; done; }

# It fails only if the change stays open. A member without an undo has nothing to try again.
undo_member() {
  undid=0
  if [ -e "$record/undo" ]; then
    # Noted first: an undo that is interrupted may get to its end all the same, and must then be healed.
    note undone
    if act undo; then undone="$member $(without "$member" "$undone")"; else undid=1; fi
    [ "$undid" = 0 ] || [ ! -e "$record/undo" ] || undone=$(without "$member" "$undone")
  elif [ -e "$job/name" ] && [ -e "$job/changed" ] && [ ! -e "$job/outcome" ]; then
    leave_outcome "It has no undo, so what it did stays."
  fi
  # What could not be undone is still to be removed, if the member now leaves the code.
  [ "$undid" = 0 ] || [ -d "$record/job" ] || [ ! -e "$job/kept" ] || keep_job job
  if [ -s "$job/outcome" ]; then
    add_outcome "$(cat "$job/outcome")"
  elif [ -e "$job/name" ] && [ -e "$record/undo" ]; then
    add_outcome "The change could not be undone, and the next apply tries that again."
  fi
  [ ! -e "$record/undo" ]
}

# The check that the old state has passed: a new one may ask for what only the change gives. A link needs no space.
take_old_check() { ln -f "$record/health" "$job/health"; }

heal_member() {
  rm -f "$job/cause"
  if ! act heal; then
    add_outcome "But then $(cat "$job/cause" 2>/dev/null || echo "it did not come up again")."
  elif [ -e "$job/changed" ] && [ -e "$record/health" ] && ! { take_old_check && check_health; }; then
    add_outcome "Even so, $(cat "$job/cause")."
  else
    [ ! -e "$job/changed" ] || true >"$job/healed"
    act healed
    return
  fi
  return 1
}

# The connection has gone, or Terraform was interrupted. What is left to heal stays owed.
abandon_members() {
  lifeline=
  if [ ! -e "$record/suspended" ]; then
    for_members "$(reversed "$tried")" undo_member
    [ -z "$outcomes" ] || say "error: the run was interrupted.$outcomes" >&2
  fi
  job=$step_job
  end
}
