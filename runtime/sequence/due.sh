# shellcheck shell=sh
# shellcheck disable=SC2154 # step.sh assigns $work.
# Which members of a sequence are due to run. The file "applied" in the sequence's record has one line of TAG=DIGEST words.
#
# A member is described by the words: TAG DIGEST MODE FORMER_TAG FOLLOWED RECORD FORMER_RECORD...
# MODE is "once" for what must not run twice, and else "kept". FOLLOWED is the tags of the members that it follows.

due=

# read_applied SEQUENCE_FOLDER
read_applied() { { read -r applied <"$1/applied"; } 2>/dev/null || applied=; }

# follows_any FOLLOWED LIST
follows_any() {
  for other in $2; do
    case $1 in *"$other"*) return 0 ;; esac
  done
  return 1
}

# add_if_due DESCRIPTION...
add_if_due() { is_due "$@" && due="$due $1"; }

is_due() {
  ! follows_any "$5" "$due" || return 0
  case " $applied " in *" $1=$2 "* | *" $4=$2 "*) ;; *) return 0 ;; esac
  [ "$3" != once ] || return 1
  shift 5
  for its_record do [ ! -e "$work/$its_record/applied" ] || return 1; done
}
