# shellcheck shell=sh
# shellcheck disable=SC2154 # steps/survey.sh assigns them.
# What a preview says of a sequence, beyond what its members say.

. ./sequence/due.sh

# join_sequence SEQUENCE_TAG OWNER DESCRIPTION...
# Follows the files of a member. With the digest "-", nobody knows whether it is due, so it is asked.
join_sequence() {
  echo "$3" >>"$survey/$1.members"
  read_applied "$work/steps/$2"
  [ ! -d "$work/steps/$2/open" ] || applied=
  shift 2
  add_if_due "$@" || true >"$job/answer"
}

# add_sequence TAG OWNER JOB...
# Its own lines are written once its members have answered.
add_sequence() {
  add_member "$1"
  true >"$job/answer"
  echo "$work/steps/$2" >"$job/sequence"
  shift 2
  echo "$*" >"$job/jobs"
}

explain_sequences() {
  for tag in $tags; do
    [ -e "$survey/$tag/sequence" ] || continue
    read -r sequence <"$survey/$tag/sequence"
    read -r jobs <"$survey/$tag/jobs" || :
    earlier=
    last=$tag
    [ ! -e "$survey/$tag.members" ] || while read -r member; do explain_member && last=$member; done <"$survey/$tag.members"
    cp -R "$survey/$tag" "$survey/end-$tag"
    tags="${tags%%"$last"*}$last end-$tag${tags#*"$last"}"
    {
      [ ! -d "$sequence/open" ] || echo "first finish or undo an apply that was interrupted"
      [ -z "$earlier" ] || foresee beforeChange
    } >"$survey/$tag/answer"
    {
      [ -z "$earlier" ] && [ ! -e "$sequence/owed" ] && [ ! -e "$sequence/unchecked" ] || foresee healthCheck
      [ -z "$earlier" ] && [ ! -e "$sequence/owed" ] || foresee afterChange
    } >"$survey/end-$tag/answer"
  done
}

foresee() { case $jobs in *"$1"*) echo "run $1" ;; esac }

# What is missing now may be what an earlier member makes.
explain_member() {
  answer=$survey/$member/answer
  [ -s "$answer" ] || return 0
  if [ -n "$earlier" ]; then
    EARLIER=$earlier awk 'sub(/^(cannot be checked yet|would fail): /, "") { $0 = "checked after " ENVIRON["EARLIER"] ". Now: " $0 } 1' \
      "$answer" >"$answer.next"
    mv "$answer.next" "$answer"
  fi
  earlier=$(cat "$survey/$member/name")
}
