# shellcheck shell=sh
# shellcheck disable=SC2154 # read_member assigns them.
# Runs a step's members in order, as one transaction. It runs as the login user, and knows no kind: see member.sh.
#
# It keeps these in a member's record:
#
#   job/, skipped/   the job that was last applied, and one that onlyIf has since passed over, for drift and removal
#   drift            the report of drift that this run has repaired
#   health           the last health check that passed, for after an undo
#   unchecked        the health check is owed
#   suspended        its program has left this, to go on in another session, as a reboot does

. ./step.sh
. ./steps/member.sh

# run_members FOLDER...
# Each is below the step's job folder. A lone step has one, ".".
run_members() {
  step_job=$job
  tried=
  last_act=abandon_members
  ending=0
  left=$#
  for member do
    left=$((left - 1))
    try_member || { ending=$? && break; }
  done
  if [ "$ending" = 0 ]; then for_members "$tried" commit_member || ending=$?; else recover_members; fi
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
  [ -d "$record" ] || [ ! -d "$former_record" ] || mv "$former_record" "$record"
  # Made by the login user, so that the member can later do without sudo.
  [ -d "$record" ] || mkdir -p "$record" || return
  [ -e "$record/suspended" ] || is_wanted "$launcher" || case $? in
  1) say "skipped, because onlyIf said no" && keep_job skipped && mkdir -p "$record/skipped"; return ;;
  *) return 1 ;;
  esac
  tried="$tried $member"
  [ ! -e "$step_job/recheck" ] || [ -e "$job/recheck" ] || true >"$job/recheck"
  if [ -e "$job/health" ]; then
    owe_check && act apply || return
  elif [ "$left" = 0 ] && [ "$tried" = " $member" ]; then
    act finish || return
  else
    act apply || return
  fi
  [ ! -e "$record/suspended" ] || { last_act=end && job=$step_job && exit 0; }
  check_health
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
  [ ! -e "$record/undo" ] || act commit || return
  if [ -e "$job/health" ]; then
    { ! needs_check || cp "$job/health" "$record/health"; } && rm -f "$record/unchecked"
  elif [ -e "$record/health" ] || [ -e "$record/unchecked" ]; then
    [ ! -e "$record/unchecked" ] || say "warning: the last health check here has not passed, and the code no longer has one." >&2
    rm -f "$record/health" "$record/unchecked"
  fi
  keep_job job
}

# keep_all
# Has the job kept as it is now, before anything has run in its folder.
keep_all() (cd "$job" && true >kept && echo ./* >kept)

# keep_job job|skipped
# The file "kept" names what is needed of it.
keep_job() {
  [ "$1" = skipped ] || [ ! -d "$record/skipped" ] || rm -rf "$record/skipped"
  if [ -e "$job/kept" ]; then
    read -r kept <"$job/kept"
    rm -rf "$record/next"
    # shellcheck disable=SC2086 # They are names and patterns.
    mkdir -p "$record/next" && (cd "$job" && cp -R $kept "$record/next") && flush "$record"/next/* "$record/next" &&
      rm -rf "${record:?}/$1" && mv "$record/next" "$record/$1" || return
  elif [ -d "$record/$1" ]; then
    rm -rf "${record:?}/$1"
  fi
  [ ! -e "$job/drift" ] || { flush "$job/drift" && mv -f "$job/drift" "$record"; }
}

recover_members() {
  cause=$(cat "$job/cause" 2>/dev/null) || :
  undone=
  outcomes=
  for_members "$(reversed "$tried")" undo_member && for_members "$undone" heal_member || :
  [ -z "$cause$outcomes" ] || say "error: ${cause:-the step failed}.$outcomes" >&2
}

reversed() {
  list=
  for each in $1; do list="$each $list"; done
  echo "$list"
}

undo_member() {
  undid=0
  if [ -e "$record/undo" ]; then act undo && undone="$member $undone" || undid=1; fi
  # What could not be undone is still to be removed, if the member now leaves the code.
  [ "$undid" = 0 ] || [ -d "$record/job" ] || [ ! -e "$job/kept" ] || keep_job job
  [ ! -e "$job/outcome" ] || outcomes="$outcomes $(cat "$job/outcome")"
  return "$undid"
}

# The check is the one that the old state has passed: a new one may ask for what only the change gives.
heal_member() {
  rm -f "$job/cause"
  if ! act heal; then
    outcomes="$outcomes But then $(cat "$job/cause" 2>/dev/null || echo "it did not come up again")."
  elif [ -e "$job/changed" ] && [ -e "$record/health" ] && cp "$record/health" "$job/health" && ! check_health; then
    outcomes="$outcomes Even so, $(cat "$job/cause")."
  else
    act healed
  fi
}

# The connection has gone, or Terraform was interrupted. What is left to heal stays owed.
abandon_members() {
  lifeline=
  undone=
  outcomes=
  for_members "$(reversed "$tried")" undo_member
  [ -z "$outcomes" ] || say "error: the run was interrupted.$outcomes" >&2
  job=$step_job
  end
}
