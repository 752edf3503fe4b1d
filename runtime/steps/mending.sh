# shellcheck shell=sh
# shellcheck disable=SC2154 # read_member and orphans.sh assign them.
# A user's own remove may take away what a step that stays wants, as after a rename. So each survivor is checked before
# and after, and one whose answer has changed is applied again. The first answers wait in orphans/KEEPER/.mend.

survivors=
emptied=

# add_survivor ADDRESS PROGRAM LAUNCHER LOCK RECORD FORMER_RECORD
add_survivor() {
  [ -n "${5#*/}" ] || return 0
  survivors="$survivors $5"
  echo "$*" >"$job/${5#*/}.survivor"
}

note_survivors() {
  [ ! -d "$enrolments/.mend" ] || return 0
  mkdir "$step_job/answers"
  for survivor in $survivors; do ask_survivor >"$step_job/answers/${survivor#*/}"; done
  mv "$step_job/answers" "$enrolments/.mend"
}

# The host lacks a set's content and commands as a job, so only Terraform can apply one again.
mend() {
  [ -d "$enrolments/.mend" ] || return 0
  for survivor in $survivors; do
    answer=$(ask_survivor)
    [ -n "$answer" ] && [ "$answer" != "$(cat "$enrolments/.mend/${survivor#*/}" 2>/dev/null)" ] || continue
    say "the removal has undone the work of a step that stays: $answer"
    case $survivor in
    sets/*) rm -f "$work/$survivor/applied" && note_emptied "$(cut -d ' ' -f 1 "$step_job/${survivor#*/}.survivor")" ;;
    *) write_survivor && run_members "${survivor#*/}" || return ;;
    esac
  done
  fail_if_emptied
  rm -rf "$enrolments/.mend"
}

ask_survivor() (
  [ ! -d "$work/$survivor/skipped" ] && write_survivor || exit 0
  open_member "${survivor#*/}"
  act check 2>/dev/null || echo "it could not be checked"
)

# Writes its job folder, unless the host has not kept the job.
write_survivor() {
  folder=$step_job/${survivor#*/}
  rm -rf "$folder"
  case $survivor in
  sets/*) mkdir "$folder" && ln "$step_job"/*.sh "$step_job"/*.awk "$folder" ;;
  *) [ -d "$work/$survivor/job" ] && cp -R "$work/$survivor/job" "$folder" ;;
  esac && cut -d ' ' -f 2- "$folder.survivor" >"$folder/member"
}

# note_emptied ADDRESS
note_emptied() { emptied="$emptied -replace=$(quote "$(echo "$1" | base64 -d)")"; }

fail_if_emptied() {
  [ -z "$emptied" ] || fail "a step is in the state, but what it made has been removed. To make it again, run:
terraform apply$emptied"
}
