# shellcheck shell=sh
# shellcheck disable=SC2154 # read_member assigns them.
# A look at the host during a plan, at many members in one session. It must leave nothing behind, so its job folder is not
# in the work folder. Each member has a folder there, named by its tag, and the replies are members of a JSON object.

. ./step.sh
. ./steps/member.sh
. ./sequence/preview.sh

forget_survey() {
  [ "$status" = 0 ] || tell_if_full "${TMPDIR:-/tmp}"
  rm -rf "$survey"
}

begin_survey() {
  survey=
  on_exit forget_survey
  survey=$(mktemp -d)
  job=$survey
  mkdir "$survey/scripts"
  tags=
}

# add_member TAG
# What follows writes its job folder, and for a preview the file "name" there.
add_member() {
  tags="$tags $1"
  job=$survey/$1
  mkdir "$job"
}

# lend_scripts
# The survey has each script once, however many members need it.
lend_scripts() { ln -f "$survey"/scripts/* "$job"; }

# not_previewed REASON|""
not_previewed() { [ -z "$1" ] || echo "not previewed, because $1" >"$job/answer"; }

# add_watched TAG MEMBER_LINE
# A member as it was last applied. A set's program is the survey's own, since release 0.2 kept none.
add_watched() {
  add_member "$1"
  echo "$2" >"$job/member"
  read_member
  find_record
  kept=$record/job
  [ ! -d "$record/skipped" ] || kept=$record/skipped
  [ ! -d "$kept" ] || cp -R "$kept/." "$job"
  echo "$2" >"$job/member"
  [ ! -e "$survey/scripts/$program" ] || lend_scripts
  [ -e "$job/$program" ] || echo "not yet surveyed on this machine" >"$job/answer"
  [ -d "$work" ] || echo "the work folder is missing" >"$job/answer"
  echo "$record/drift" >"$job/stored"
}

report_drift() {
  run_survey check
  replies=
  for tag in $tags; do
    read -r stored <"$survey/$tag/stored"
    report=$(report_on "$tag" "$stored" "")
    replies="$replies\"$tag\": \"$report\",
"
  done
  printf %s "$replies" | reply
}

report_preview() {
  run_survey preview
  explain_sequences
  {
    printf '"report": "'
    for tag in $tags; do [ ! -s "$survey/$tag/answer" ] || report_on "$tag" "" "  $(cat "$survey/$tag/name"): "; done
    printf '",\n'
  } | reply
}

# run_survey check|preview
# Those that run as root share one sudo. A member that follows others is asked when they have answered.
run_survey() {
  first_as_root=
  first=
  later=
  for tag in $tags; do
    job=$survey/$tag
    [ ! -e "$job/answer" ] || continue
    read_member
    if [ "$1" = preview ] && [ -e "$job/follows" ]; then
      later="$later $launcher:$tag"
    elif [ "$launcher" = launch ]; then
      first="$first $tag"
    else
      first_as_root="$first_as_root $tag"
    fi
  done
  job=$survey
  # shellcheck disable=SC2086 # These are lists of tags.
  {
    [ -z "$first" ] || launch ask.sh "$1" $first &
    asking=$!
    [ -z "$first_as_root" ] || launch_as_root ask.sh "$1" $first_as_root
    wait "$asking"
  }
  for each in $later; do "${each%:*}" ask.sh "$1" "${each#*:}" && note_doubt "${each#*:}"; done
  for tag in $tags; do
    [ -r "$survey/$tag/answer" ] || fail "an answer could not be written to $survey, or read from there. Is the disk full?"
  done
}

# note_doubt TAG
note_doubt() {
  [ ! -s "$survey/$1/answer" ] || return 0
  while read -r followed _; do
    grep -qsE '(^|is )not previewed|^cannot be checked' "$survey/$followed/answer" || continue
    echo "not previewed, because it follows $(cat "$survey/$followed/name")" >"$survey/$1/answer"
  done <"$survey/$1/follows"
}

# report_on TAG STORED_REPORT PREFIX
report_on() { LC_ALL=C STORED=$2 PREFIX=$3 awk -f "$survey/report.awk" <"$survey/$1/answer"; }
