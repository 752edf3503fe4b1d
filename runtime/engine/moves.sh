# shellcheck shell=dash
# A job takes over the record that it had under another name, as a lone step, or in another sequence.
#
# A place is a folder in the work folder where that may be, or "orphans/KEEPER/*-TAG" for whichever member with that tag is
# enrolled there. Until the move is committed, the record lists its "former-names". So a revert finds it, and so does a
# second rename.

. ./engine/record.sh

# locate_record RECORD PLACE...
# Sets $located to where the record is now, or to RECORD if it has none. It only reads.
locate_record() {
  local place='' list='' name=''
  for place do
    case $place in orphans/*) locate_enrolled "${1%/*}" "$place" ;; *) located=$place ;; esac
    [ -z "${located#*/}" ] || [ ! -d "$work/$located" ] || return 0
  done
  for list in "$work/${1%/*}"/*/former-names; do
    [ -e "$list" ] || continue
    located=${list#"$work"/}
    located=${located%/*}
    while read -r name; do ! is_in "$name" "$*" || return 0; done <"$list"
  done
  located=$1
}

# locate_enrolled sets|steps PLACE
locate_enrolled() {
  local entry=''
  located=$1/
  for entry in "$work/${2%/*}"/*"${2##*\*}" "$work/${2%/*}"/*"${2##*\*}.turns"; do
    [ -e "$entry" ] || continue
    entry=${entry##*/}
    located=$1/${entry%.turns}
    return
  done
}

# move_record FROM TO
move_record() {
  local from="$work/$1" entry=''
  [ -e "$from/first-name" ] || echo "${1##*/}" >"$from/first-name" || return
  echo "$1" >>"$from/former-names" && mv "$from" "$work/$2" || return
  for entry in "$work/orphans/${policy_keeper:--}/${1##*/}" "$work/orphans/${policy_keeper:--}/${1##*/}".*; do
    [ ! -e "$entry" ] || mv -f "$entry" "${entry%/*}/${2##*/}${entry#*/orphans/*/"${1##*/}"}" || return
  done
  rm -f "$work/inbox/${1##*/}"-*
}

# announce_move DESCRIPTION...
# Lets the record be found by its new name before it has moved.
announce_move() {
  shift 5
  locate_record "$@"
  [ "$located" = "$1" ] || echo "$1" >>"$work/$located/former-names"
}

# close_move DESCRIPTION...
close_move() { [ ! -e "$work/$6/former-names" ] || rm -f "$work/$6/former-names"; }
