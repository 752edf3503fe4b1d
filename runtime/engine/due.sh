# shellcheck shell=dash
# Which jobs are due. The file "applied" in a run's record has one line of TAG=DIGEST words.
#
# A job is described by the words: TAG DIGEST MODE FORMER_TAG FOLLOWED RECORD PLACE...
# FOLLOWED is the tags of the members that it follows. MODE is one of:
#
#   kept   it makes the host as wanted, and running again does no harm
#   once   it must not run twice                 ran       the same, and the state says that it has, as a lone step
#   stays  it is listed only to be protected     leaving   it has left the code

. ./engine/moves.sh

# read_applied RUN_RECORD
read_applied() { { read -r applied <"$1/applied"; } 2>/dev/null || applied=; }

# follows_any FOLLOWED TAGS
follows_any() {
  local tag=''
  for tag in $2; do
    case $1 in *"$tag"*) return 0 ;; esac
  done
  return 1
}

# add_if_due DESCRIPTION...
add_if_due() { is_due "$@" && due="$due $1"; }

is_due() {
  local alias='' is_known=''
  case $3 in stays | leaving) return 1 ;; esac
  ! follows_any "$5" "$due" || return 0
  [ "$3" != ran ] || return 1
  find_aliases "$@"
  ! has_digest "$work/$located/ran-alone" "$2" || return 1
  for alias in $aliases; do ! is_in "$alias=$2" "$applied" || is_known=yes; done
  [ -z "$is_known" ] || { [ "$3" = kept ] && [ ! -e "$work/$located/applied" ]; }
}

# find_aliases DESCRIPTION...
# Sets $aliases to each tag under which "applied" may have the job.
find_aliases() {
  local name=''
  aliases="$1 $4"
  shift 5
  locate_record "$@"
  name=${located##*/}
  aliases="$aliases ${name##*-}"
  [ -e "$work/$located/former-names" ] || return 0
  while read -r name; do name=${name##*/} && aliases="$aliases ${name##*-}"; done <"$work/$located/former-names"
}

# forget_applied DESCRIPTION...
forget_applied() {
  local entry='' rest=''
  find_aliases "$@"
  for entry in $applied; do is_in "${entry%%=*}" "$aliases" || rest="${rest:+$rest }$entry"; done
  applied=$rest
}
