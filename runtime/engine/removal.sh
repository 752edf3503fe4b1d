# shellcheck shell=dash
# shellcheck disable=SC2034 # It sets variables of globals.sh, which not every script reads.
# A removal is a job in a run, named left-ID, and made from what the host has kept. It comes after the jobs that stay, so
# that those can take over what they want of it.

. ./engine/departures.sh
. ./engine/mending.sh

has_leavers() {
  set -- "$run"/left-*
  [ -e "$1" ]
}

# A sequence removes its own members. It leaves them to the sweep if a step outside, which may not have run yet, could be
# taking over.
add_leavers() {
  local id='' own=''
  [ -n "$policy_is_whole" ] || return 0
  for id in $(find_departed "$policy_record"); do add_leaver "$id" && take_locks || return; done
  [ -n "$policy_keeper" ] || return 0
  for id in $(find_orphans); do
    belongs_to_run "$id" "$run_record" || succeeds_run_of "$id" || continue
    give_to_run "$id" || return
    own="$own $id"
  done
  for id in $own; do ! may_concern_outside "$id" || return 0; done
  for id in $own; do add_leaver "$id" || return; done
  take_locks
}

# A sequence that leaves is drained for good. But one that is new here is most likely the same under another name.
succeeds_run_of() {
  local batch_size='' its_run='' its_timeout='' its_tags=''
  read_terms "$1"
  [ ! -e "$run_record/applied" ] && [ -e "$run/self/after" ] && [ "${its_run:--}" != - ] && ! is_in "$its_run" "$policy_sequences"
}

may_concern_outside() {
  local other='' own=install.sh
  [ -d "$work/sets/$1" ] || { read -r own _ <"$work/steps/$1/job/member"; } 2>/dev/null || own=
  for other in $policy_outside; do
    case $own:$other in install.sh:install.sh | resource.sh:* | kind.sh:*) return 0 ;; install.sh:* | *:install.sh) ;; *) return 0 ;; esac
  done
  return 1
}

# add_leaver ID
add_leaver() {
  local enrolment=''
  enrolment_of "$1"
  if [ -z "$policy_keeper" ] || [ ! -e "$enrolment" ]; then
    ! has_given_anything "$1" || write_departure "$1"
  elif is_shared_record "$1"; then
    say "$(cat "$enrolment.name") has left the code. What it made stays, since another state has had a step of that name here."
    forget_enrolment "$1"
  elif has_made_anything "$1"; then
    write_leaver "$1"
  else
    forget_record "$work/sets/$1"
    forget_record "$work/steps/$1"
    forget_enrolment "$1"
  fi
}

has_made_anything() {
  [ -d "$work/steps/$1/job" ] || [ -d "$work/steps/$1/undo/job" ] || [ -e "$work/sets/$1/manifest" ] || [ -e "$work/sets/$1/undo" ]
}

# write_leaver ID
write_leaver() {
  local enrolment='' kept="$work/steps/$1/job" uses_sudo='' name=''
  enrolment_of "$1"
  make_job "$run/left-$1" || return
  [ -d "$kept" ] || kept=$work/steps/$1/undo/job
  if [ -d "$kept" ]; then
    revive_leaver "$1" "$kept" || return
  else
    read -r uses_sudo <"$enrolment"
    if [ "$uses_sudo" = true ]; then launcher=launch_as_root; else launcher=launch; fi
    write_member install.sh "$launcher" files "sets/$1" && sed 1d "$enrolment" >"$job/spec" || return
  fi
  { IFS= read -r name <"$enrolment.name"; } 2>/dev/null || :
  list_leaver "$1" "${name:-$1}"
}

# revive_leaver ID KEPT_JOB
revive_leaver() {
  revive_job "$2" && rm -f "$job/only-if" "$job/health" "$job/tolerated" && read_job || return
  write_member "$program" "$launcher" "$job_lock" "steps/$1"
}

# list_leaver ID NAME
list_leaver() {
  printf '%s\n' "$2" >"$job/name" && true >"$job/leaving" && read_job || return
  echo "left-$1 0 leaving ${1##*-} - ${record#"$work"/}" >>"$run/members"
}

remove_leavers() {
  ! has_leavers || { note_stayers && check_before_losing && for_listed remove_if_leaving; } || return
  mend_stayers
}

# A set comes back whole. Other kinds are only made again, so the rest of the change must first have proved itself.
check_before_losing() {
  local leaver=''
  for leaver in "$run"/left-*; do
    use_job "$leaver" && read_job || return
    is_set || { check_own_health; return; }
  done
}

remove_if_leaving() {
  local is_news=''
  [ "$3" = leaving ] || return 0
  open_job "$1" && list_those_staying && tell_followers || return
  say "removing what has left the code: $(name_of_job)"
  try_jobs "$1" || return
  open_job "$1"
  has_answer changed || [ -z "$is_news" ] || take_back_news
}

# Writes the job's input "staying": for each other step that may want the same thing, "kin" if it has had the same path,
# its record, and the folder of its inputs.
list_those_staying() {
  local batch_size='' its_run='' its_timeout='' its_tags='' terms='' id=''
  read_terms "${record##*/}"
  {
    for_listed print_if_staying
    for terms in "$work"/orphans/*/*.turns; do
      id=${terms##*/}
      id=${id%.turns}
      [ ! -e "$work/orphans/$policy_keeper/$id.turns" ] || continue
      [ ! -d "$work/steps/$id/job" ] || echo "- steps/$id $work/steps/$id/job"
    done
  } >"$job/staying"
}

print_if_staying() {
  local relation=- inputs="$run/$1"
  [ "$3" != leaving ] || return 0
  ! is_in "$1" "$its_tags" && ! is_in "$4" "$its_tags" || relation=kin
  [ -e "$inputs/member" ] || inputs=$work/$6/job
  echo "$relation $6 $inputs"
}

# pardon_removal TAG STATUS
# Nobody can correct the commands of what has left, so they get two tries. Without a journal, the other removals go on.
pardon_removal() {
  local enrolment='' name='' why=''
  enrolment_of "$record"
  name=$(name_of_job)
  why=$(answer_text cause)
  if [ -z "$policy_keeper" ] || [ ! -e "$enrolment" ]; then
    say "error: ${why:+$why. }What $name gave was not taken back. To leave it there, run on the host: echo retained >$(quote "$record/access")" >&2
  elif [ -z "$why" ] || has_answer old-files; then
    say "error: ${why:+$why. }$name was not removed. To leave it there, run on the host: rm $(quote "$enrolment")*" >&2
  elif [ ! -e "$enrolment.failed" ]; then
    true >"$enrolment.failed"
    say "error: $name has left the code, but its $why. Apply or destroy again: that tries once more, and goes on even if it fails." >&2
  else
    say "warning: for $name, $why again, and is given up."
    note passed "$1"
    return
  fi
  ! has_journal || return "$2"
  has_failures=yes
  note pardoned "$1"
}

forget_leaver() {
  forget_record "$record"
  # A lone step has had a run's record too, if it was confirmed.
  rm -rf "$work/steps/run-${record##*/}"
  ! is_set || rm -rf "$work/steps/${record##*/}"
  [ -z "$policy_keeper" ] || forget_enrolment "${record##*/}"
}
