# shellcheck shell=dash
# What a preview says of sequences and removals, beyond what the jobs say.

. ./engine/answer.sh
. ./engine/removal.sh

# has_finished STEP_ID|""
# A plan cannot tell a step that was interrupted from one that a later apply has finished.
has_finished() { [ -n "$1" ] && { [ -e "$work/receipts/$1" ] || is_only_to_be_kept "$1"; }; }

# Whether the machine serves on that step already, and waits for the rest of its fleet.
is_only_to_be_kept() {
  local open=''
  for open in "$work"/steps/*/open; do
    ! grep -qs "policy_rollout='.* $1'" "$open/policy" || ! grep -qs '^offered' "$open/journal" || grep -q '^recalled' "$open/journal" || return 0
  done
  return 1
}

# add_sequence TAG RUN_RECORD OWN_COMMANDS...
# Its own lines are written once its members have answered.
add_sequence() {
  add_job "$1"
  true >"$job/lines"
  true >"$job/members"
  echo "$2" >"$job/sequence"
  shift 2
  echo "$*" >"$job/commands"
}

# join_sequence SEQUENCE_TAG DESCRIPTION...
# Follows the inputs of a member. With the digest "-", it is asked whenever its sequence runs.
join_sequence() {
  local its_record=''
  echo "$2" >>"$run/$1/members"
  read -r its_record <"$run/$1/sequence"
  read_applied "$work/$its_record"
  [ ! -d "$work/$its_record/open" ] || applied=
  shift
  add_if_due "$@" || true >"$job/lines"
}

# add_staying DESCRIPTION...
add_staying() { echo "$*" >>"$run/members"; }

preview_orphans() {
  local id=''
  for id in $(find_orphans); do
    has_made_anything "$id" || continue
    join_its_sequence "$id" || foresee_last_drain "$id"
    write_leaver "$id"
    tags="$tags left-$id"
    echo "$(name_of_job), which has left the code" >"$job/name"
  done
}

join_its_sequence() {
  local sequence='' its_record=''
  for sequence in "$run"/*/sequence; do
    { read -r its_record <"$sequence"; } 2>/dev/null || continue
    ! belongs_to_run "$1" "$work/$its_record" || { echo "left-$1" >>"${sequence%/*}/members" && return; }
  done
  return 1
}

foresee_last_drain() {
  local batch_size='' its_run='' its_timeout='' its_tags=''
  read_terms "$1"
  [ -e "$work/$its_run/job/before" ] && [ ! -e "$run/drain-${its_run##*/}" ] || return 0
  add_job "drain-${its_run##*/}"
  cp "$work/$its_run/job/name" "$job/name"
  echo "run beforeChange" >"$job/lines"
}

explain_sequences() {
  local tag=''
  for tag in $tags; do [ ! -e "$run/$tag/sequence" ] || explain_sequence "$tag"; done
}

# Puts its members between its first lines and its last.
explain_sequence() {
  local its_record='' commands='' member='' members='' earlier='' tag='' order=''
  read -r its_record <"$run/$1/sequence"
  read -r commands <"$run/$1/commands" || :
  while read -r member; do explain_member "$member" && members="$members $member"; done <"$run/$1/members"
  cp -R "$run/$1" "$run/end-$1"
  for tag in $tags; do
    if [ "$tag" = "$1" ]; then order="$order $1$members end-$1"; else is_in "$tag" "$members" || order="$order $tag"; fi
  done
  tags=$order
  record=$work/$its_record
  {
    [ ! -d "$record/open" ] || foresee_settling
    [ -z "$earlier" ] || foresee beforeChange
  } >"$run/$1/lines"
  {
    if [ -n "$earlier" ] || owes_after_change || owes_check; then foresee healthCheck; fi
    if [ -n "$earlier" ] || owes_after_change; then foresee afterChange; fi
  } >"$run/end-$1/lines"
}

foresee_settling() {
  if grep -qs '^offered' "$record/open/journal"; then
    echo "first keep or undo the change of a rollout that was interrupted"
  elif grep -qs "^policy_undo='nothing'" "$record/open/policy"; then
    echo "first undo what the code no longer has of the run that has failed, and go on from there"
  else
    echo "first finish or undo an apply that was interrupted"
  fi
}

foresee() { ! is_in "$1" "$commands" || echo "run $1"; }

# What is missing now may be what an earlier member makes.
explain_member() {
  local lines="$run/$1/lines"
  [ -s "$lines" ] || return 0
  use_job "$run/$1"
  if [ -n "$earlier" ] && has_answer blocked; then
    EARLIER=$earlier awk '{ print "checked after " ENVIRON["EARLIER"] ". Now:" substr($0, index($0, ":") + 1) }' "$lines" >"$lines.next"
    mv "$lines.next" "$lines"
  fi
  earlier=$(cat "$run/$1/name")
}
