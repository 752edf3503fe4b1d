# shellcheck shell=dash
# A look at the host during a plan, at many jobs in one session. It must leave nothing behind, so its folder is not in the
# work folder. That is laid out as a run's is. Each job's lines go to its file "lines", and the replies are members of a
# JSON object.

. ./step.sh
. ./engine/preview.sh

# The jobs, in the order of the report.
tags=

forget_survey() {
  [ "$status" = 0 ] || tell_if_full "${TMPDIR:-/tmp}"
  rm -rf "$run"
}

# begin_survey HOST WORKSPACE KEEPER READY
begin_survey() {
  on_exit forget_survey
  refuse_newer_format
  find_state "$@" || :
  policy_keeper=$3
  run=$(mktemp -d)
  programs=$run/programs
  mkdir "$programs"
  true >"$run/members"
}

# add_job TAG
# What follows writes its inputs.
add_job() {
  tags="$tags $1"
  make_job "$run/$1"
}

# not_previewed REASON|""
not_previewed() { [ -z "$1" ] || { echo "not previewed, because $1" >"$job/lines" && answer unknown; }; }

# add_watched TAG MEMBER_LINE
# A job as it was last applied. A set needs no inputs for that.
add_watched() {
  local kept=''
  add_job "$1"
  echo "$2" >"$job/member"
  point_at_record
  kept=$record/job
  [ ! -d "$record/skipped" ] || kept=$record/skipped
  set -- "$kept"/*
  if has_passed_in_open_run; then
    true >"$job/lines"
  elif [ -e "$1" ]; then
    copy_inputs "$kept" "$job"
    write_member "$program" "$launcher" "$job_lock" "$record"
  elif ! is_set; then
    echo "not yet surveyed on this machine" >"$job/lines"
  fi
  [ -d "$work" ] || echo "the work folder is missing" >"$job/lines"
}

# A change that waits for the fleet, or for a fix, is no drift. Its job gives the report that it came with, so that it is not
# taken for another, and done again.
has_passed_in_open_run() {
  local open='' tag='' its_record=''
  for open in "$work"/steps/*/open; do
    [ -e "$open/journal" ] || continue
    grep -qsE "^offered|^policy_undo='nothing'" "$open/journal" "$open/policy" || continue
    while read -r tag _ _ _ _ its_record _; do
      [ "$work/$its_record" != "$record" ] || ! grep -qsx "passed $tag" "$open/journal" || ! cp "$open/$tag/drift" "$job" 2>/dev/null || return 0
    done <"$open/members"
  done
  return 1
}

# A plan moves no record, so the job is told where it is.
point_at_record() {
  read_job
  call_with_words locate_record "${record#"$work"/} $places"
  record=$work/$located
  write_member "$program" "$launcher" "$job_lock" "$record"
}

report_drift() {
  local tag='' lines='' replies='' stored=''
  run_survey check
  for tag in $tags; do
    open_job "$tag"
    if [ -e "$job/drift" ]; then stored=$job/drift; else stored=$record/drift; fi
    lines=$(report_on "$tag" "$stored" "")
    replies="$replies\"$tag\": \"$lines\",
"
  done
  printf %s "$replies" | reply
}

report_preview() {
  local tag=''
  run_survey preview
  explain_sequences
  {
    printf '"report": "'
    for tag in $tags; do [ ! -s "$run/$tag/lines" ] || report_on "$tag" "" "  $(cat "$run/$tag/name"): "; done
    printf '",\n'
  } | reply
}

# run_survey check|preview
# Those that run as root share one sudo. A job that follows others is asked when they have answered.
run_survey() {
  local tag='' first='' first_as_root='' later='' each='' asking=''
  for tag in $tags; do
    use_job "$run/$tag"
    [ ! -e "$job/lines" ] || continue
    point_at_record
    { ! has_run_as_member && ! is_back_from_hold "$tag"; } || { true >"$job/lines" && continue; }
    ! is_leaving || list_those_staying
    if [ "$1" = preview ] && [ -e "$job/follows" ] && ! is_leaving; then
      later="$later $launcher:$tag"
    elif [ "$launcher" = launch ]; then
      first="$first $tag"
    else
      first_as_root="$first_as_root $tag"
    fi
  done
  job=$run answers=
  # shellcheck disable=SC2086 # These are lists of tags.
  {
    [ -z "$first" ] || launch ask.sh "$1" $first &
    asking=$!
    [ -z "$first_as_root" ] || launch_as_root ask.sh "$1" $first_as_root
    wait "$asking"
  }
  for each in $later; do "${each%:*}" ask.sh "$1" "${each#*:}" && note_doubt "${each#*:}"; done
  for tag in $tags; do
    [ -r "$run/$tag/lines" ] || fail "an answer could not be written to $run, or read from there. Is the disk full?"
  done
}

# note_doubt TAG
note_doubt() {
  local followed=''
  [ ! -s "$run/$1/lines" ] || return 0
  while read -r followed _; do
    use_job "$run/$followed"
    has_answer unknown && [ -s "$job/lines" ] || continue
    use_job "$run/$1"
    not_previewed "it follows $(cat "$run/$followed/name")"
  done <"$run/$1/follows"
  job=$run answers=
}

# report_on TAG STORED_REPORT PREFIX
report_on() { LC_ALL=C STORED=$2 PREFIX=$3 awk -f "$programs/report.awk" <"$run/$1/lines"; }
