# shellcheck shell=sh
# shellcheck disable=SC2154 # read_member assigns them.
# Members that have left the code. Each that is to go then has a file in orphans/KEEPER, named as its record is:
#
#   ID          "true" if it uses sudo; for a set, then the spec that empties it
#   ID.name     its path in the code
#   ID.turns    its batchSize
#   ID.failed   its own commands have failed once
#   .order      the IDs, in the order of the code
#   .mend/      see mending.sh

. ./steps/runner.sh
. ./steps/mending.sh

# enrol KEEPER SUDO NAME BATCH_SIZE RECORD FORMER_RECORD
# The file "removal" has the spec. A record ends in a slash on a machine where the member is not.
enrol() {
  release "$1" "$6" "$5"
  [ -n "${5#*/}" ] || return 0
  enrolment=$work/orphans/$1/${5#*/}
  mkdir -p "${enrolment%/*}" || return
  echo "$3" | base64 -d >"$enrolment.name" && echo "$4" >"$enrolment.turns" || return
  { echo "$2" && cat "$job/removal"; } >"$job/enrolment" || return
  flush "$job/enrolment"
  mv -f "$job/enrolment" "$enrolment"
}

# release KEEPER RECORD [NEW_RECORD]
# The member is not to be removed under that name.
release() {
  [ "$2" != "${3:-}" ] && [ -n "${2#*/}" ] || return 0
  [ -z "${3:-}" ] || [ -d "$work/$3" ] || [ ! -d "$work/$2" ] || { mv "$work/$2" "$work/$3" && true >"$job/moved"; }
  [ ! -e "$work/orphans/$1/${2#*/}" ] || rm -f "$work/orphans/$1/${2#*/}" "$work/orphans/$1/${2#*/}".*
}

# require_record ADDRESS RECORD
# A destroy that stops half way can have removed a member that is still in the state.
require_record() { [ -z "${2#*/}" ] || [ -d "$work/$2" ] || note_emptied "$1"; }

# require_no_orphans KEEPER
require_no_orphans() {
  set -- "$work/orphans/$1"/*
  [ ! -e "$1" ] || fail "some steps were not removed: see above. Mend the cause, and destroy again."
}

# find_orphans KEEPER RECORD...
# Sets $orphans to all but those that are named, the last in the code first.
find_orphans() {
  enrolments=$work/orphans/$1
  shift
  orphans=
  # shellcheck disable=SC2046 # These are ids.
  for orphan in $(cat "$enrolments/.order" 2>/dev/null) "$enrolments"/*; do
    orphan=${orphan##*/}
    case "$* $orphans " in *"/$orphan "* | *" $orphan "*) continue ;; esac
    case $orphan in *.*) continue ;; esac
    [ ! -f "$enrolments/$orphan" ] || orphans="$orphan $orphans"
  done
}

# remove_orphans KEEPER RECORD...
remove_orphans() {
  find_orphans "$@"
  shift
  wait_if_they_take_turns
  step_job=$job
  all_removed=0
  for orphan in $orphans; do remove_orphan || all_removed=1; done
  job=$step_job
  [ "$all_removed" = 0 ] && [ -d "$enrolments" ] || return "$all_removed"
  echo "$*" >"$enrolments/.order"
}

# Where the client can give turns, it sends the script again with $has_turn. Release 0.2 did not note a batchSize.
wait_if_they_take_turns() {
  [ "${has_turn:-}" = no ] || return 0
  for orphan in $orphans; do
    { read -r batch_size <"$enrolments/$orphan.turns"; } 2>/dev/null || batch_size=1
    [ "$batch_size" = - ] || ask_for_turn "$batch_size"
  done
}

# Writes the job folder of the orphan, if it has made anything. The installer is in the folder $1.
prepare_orphan() {
  enrolment=$enrolments/$orphan
  orphan_name=$(cat "$enrolment.name" 2>/dev/null) || orphan_name=$orphan
  for kept in "$work/steps/$orphan/job" "$work/steps/$orphan/undo/job"; do
    [ -d "$kept" ] || continue
    cp -R "$kept/." "$job" && rm -f "$job/only-if" && read_member || return
    # The job is that of a step that stays, if a rename was interrupted and then reverted.
    case "$survivors " in *" ${record#"$work"/} "*) rm "$job/member" && return ;; esac
    echo "$program $launcher $member_lock steps/$orphan steps/$orphan" >"$job/member"
    return
  done
  [ -e "$work/sets/$orphan/manifest" ] || [ -e "$work/sets/$orphan/undo" ] || return 0
  read -r uses_sudo <"$enrolment"
  if [ "$uses_sudo" = true ]; then launcher=launch_as_root; else launcher=launch; fi
  echo "install.sh $launcher files sets/$orphan sets/$orphan" >"$job/member" &&
    sed 1d "$enrolment" >"$job/spec" && ln "$1"/*.sh "$1"/*.awk "$job"
}

remove_orphan() {
  job=$step_job/$orphan
  mkdir "$job" && prepare_orphan "$step_job" || return
  if [ -e "$job/member" ]; then
    say "removing what has left the code: $orphan_name"
    read_member
    [ "$program" != resource.sh ] || note_survivors || return
    holding_lock act remove || may_give_up || return
  fi
  forget_record "$work/sets/$orphan"
  # What root keeps there stays, unless the member's own remove has run.
  rm -rf "$work/steps/$orphan" 2>/dev/null || :
  rm -rf "$work/inbox/$orphan"-* "$enrolment".* "$enrolment"
}

# The step itself holds the lock of sets.
holding_lock() (
  held=
  on_exit unlock
  [ "$member_lock" = files ] || [ "$member_lock" = - ] || lock "$work/locks/$member_lock"
  "$@"
)

# A set's copies stay, and so does the word of what it has handed to other sets.
forget_record() {
  [ -d "$1" ] || return 0
  rm -rf "$1/wanted" "$1/drift" "$1/job" "$1/skipped" "$1/health" "$1/unchecked" "$1/applied" "$1/first-name"
  grep -qs '^gave' "$1/manifest" || rm -f "$1/manifest"
  rmdir "$1" 2>/dev/null || :
}

# Nobody can correct the commands of what has left, so they get two tries. Only they leave a cause but no undone change.
may_give_up() {
  cause=$(cat "$job/cause" 2>/dev/null) || :
  if [ -z "$cause" ] || grep -qs 'old files' "$job/outcome"; then
    say "error: ${cause:+$cause. }$orphan_name was not removed. To leave it there, run on the host: rm $(quote "$enrolment")*" >&2
    return 1
  elif [ ! -e "$enrolment.failed" ]; then
    true >"$enrolment.failed"
    say "error: $orphan_name has left the code, but its $cause. Apply or destroy again: that tries once more, and goes on even if it fails." >&2
    return 1
  fi
  say "warning: for $orphan_name, $cause again, and is given up."
}

# preview_orphans KEEPER RECORD...
preview_orphans() {
  find_orphans "$@"
  for orphan in $orphans; do
    add_member "$orphan"
    prepare_orphan "$survey/scripts"
    echo "$orphan_name, which has left the code" >"$job/name"
    if [ ! -e "$job/member" ]; then true >"$job/answer"; elif [ ! -e "$job/spec" ]; then echo "remove what it made" >"$job/answer"; fi
  done
}
