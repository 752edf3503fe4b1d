# shellcheck shell=dash
# A draft is a copy of a file with all the set's edits. planner/operations/edit.awk asks for them, and reads the answers.

. ./kinds/files/edit.sh

# open_for_edit PATH DRAFT [create]
# Copies the file that PATH leads to.
open_for_edit() {
  if [ -n "${3:-}" ] && [ ! -e "$1" ] && [ ! -L "$1" ]; then
    true >"$2"
    echo new
  elif [ ! -f "$1" ]; then
    echo absent
  elif [ ! -r "$1" ]; then
    echo unreadable
  elif [ "$(tr -d '\000' <"$1" | wc -c)" != "$(wc -c <"$1")" ]; then
    echo binary
  else
    cat "$1" >"$2"
    echo file
    describe -L "$1"
    sha256sum <"$2"
    real=$(readlink -fn "$1" && echo .)
    classify_folder "${real%/*}/"
  fi
} >>"${scratch:?}/edits"

# edit DRAFT PATH NOTES SIDE ANCHOR_PATTERN_FILE FORM TEXT_FILE DETAIL...
# As "edited", but a line, a removal or a replacement has the file of its pattern for a detail.
# NOTES.old and NOTES.new get the lines that were replaced, and those that replace them. NOTES.made is for planner/made.awk.
edit() {
  [ -f "$1" ] || return 0
  draft=$1 shown=$2 NOTES=$3 SIDE=$4 ANCHORS=$1.anchors form=$6 text=$7 detail=${8:-}
  [ -z "$SIDE" ] || find_matches "$SIDE" "$5" >"$ANCHORS"
  if [ -n "$detail" ] && is_in "$form" "line remove replace"; then
    detail=$draft.detail
    case $form in line) find_matches replacing "$8" ;; remove) find_matches matching "$8" ;; *) substitute "$8" ;; esac >"$detail"
  fi
  edited "$draft" "$shown" "$form" "$text" "$detail" "${9:-}" "${10:-}" >"$draft.next" || exit
  mv "$draft.next" "$draft"
  [ ! -e "$NOTES.lost-1" ] || checksum "$NOTES".lost-*
}

# As patterns see it: without a BOM or CRs.
plain_draft() { LC_ALL=C sed "1s/^$(printf '\357\273\277')//; s/$(printf '\r')\$//" "$draft"; }

# find_matches PROP PATTERN_FILE
# grep, because not every awk has all of POSIX's expressions.
find_matches() {
  check_pattern "$@"
  plain_draft | LC_ALL=C grep -anE -f "$2" | cut -d : -f 1
}

# substitute PATTERN_FILE
substitute() {
  check_pattern matching "$1"
  { printf 's\001' && cat "$1" && printf '\001' && LC_ALL=C sed 's/[\\&]/\\&/g' "$text" | tr -d '\n\001' && printf '\001g\n'; } >"$1.sed"
  plain_draft | LC_ALL=C sed -E -f "$1.sed" || fail "cannot replace in $shown. Is the disk full?"
}

# What tokens have put in a pattern was not seen at synth. grep would take JavaScript's escapes for letters.
check_pattern() {
  [ "$1" = replacing ] || { [ -s "$2" ] && [ "$(tr -cd '\n\001' <"$2" | wc -c)" -eq 0 ]; } ||
    fail "$1, in an edit of $shown, is empty or has a line break."
  echo | LC_ALL=C grep -E -f "$2" >/dev/null || [ $? = 1 ] || fail "$1, in an edit of $shown, is not a POSIX extended expression."
  ! LC_ALL=C sed 's/\\[^A-Za-z]//g; s/\[:[a-z]*:]//g' "$2" | LC_ALL=C grep -qE '\\[^bBsSwW]|\[[^]]*\\.' ||
    fail "$1, in an edit of $shown, has an escape that POSIX lacks. Write [0-9] or [[:space:]], and no \\ in brackets."
}

# begin_trial DRAFT PATH
# Edits that have changed a file are made once more, on DRAFT.trial.
begin_trial() { [ ! -f "$1" ] || are_same "$1" "$2" || cp "$1" "$1.trial"; }

# end_trial DRAFT PATH
end_trial() {
  [ ! -f "$1.trial" ] || are_same "$1" "$1.trial" ||
    fail "the edits of $2 never settle: made again, they change their own result. Let no pattern match what they write."
  rm -f "$1.trial" "$1.trial.detail" "$1.detail"
}

are_same() { [ -f "$2" ] && [ "$(wc -c <"$1")" = "$(wc -c <"$2")" ] && [ "$(sha256sum <"$1")" = "$(sha256sum <"$2")" ]; }
