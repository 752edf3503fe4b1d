# shellcheck shell=sh
# Sets that have left the code. orphans/KEEPER/SET_ID holds "true" if the set uses sudo, then the spec that empties it.
# Beside it, SET_ID.name holds the set's path in the code, and SET_ID.failed says that its afterFiles have failed once.

. ./step.sh

# enrol KEEPER SUDO NAME [SET_ID]
enrol() {
  [ $# = 4 ] || return 0
  mkdir -p "$work/orphans/$1"
  echo "$3" | base64 -d >"$work/orphans/$1/$4.name"
  { echo "$2" && cat "$job/farewell"; } >"$job/enrolment"
  flush "$job/enrolment"
  mv -f "$job/enrolment" "$work/orphans/$1/$4"
}

# require_resident ADDRESS [SET_ID]
# A destroy that stops half way can have emptied a set that is still in the state.
require_resident() {
  [ $# = 1 ] || [ -d "$work/sets/$2" ] || emptied="${emptied:-} -replace=$(quote "$(echo "$1" | base64 -d)")"
}

fail_if_emptied() {
  [ -z "${emptied:-}" ] || fail "a set is in the state, but its files have been removed. To install it again, run:
terraform apply$emptied"
}

# require_no_orphans KEEPER
require_no_orphans() {
  set -- "$work/orphans/$1"/*
  [ ! -e "$1" ] || fail "some sets were not removed: see above. Mend the cause, and destroy again."
}

# remove_orphans KEEPER SET_ID...
# The sets that are named stay.
remove_orphans() {
  outcome=0
  for enrolment in "$work/orphans/$1"/*; do
    orphan=${enrolment##*/}
    case " $* " in *" $orphan "*) continue ;; esac
    case $orphan in *.*) continue ;; esac
    [ ! -f "$enrolment" ] || remove_orphan || outcome=1
  done
  return "$outcome"
}

remove_orphan() {
  if rmdir "$work/sets/$orphan" 2>/dev/null; then
    # It installed nothing, perhaps because sudo refused.
    rm -f "$work/inbox/$orphan"-*
  elif [ -d "$work/sets/$orphan" ]; then
    orphan_name=$(cat "$enrolment.name" 2>/dev/null) || orphan_name=$orphan
    say "removing a set that has left: $orphan_name"
    rm -f "$job/cause"
    read -r uses_sudo <"$enrolment"
    sed 1d "$enrolment" >"$job/spec" || return
    if [ "$uses_sudo" = true ]; then launch_as_root install.sh "$orphan"; else launch install.sh "$orphan"; fi ||
      may_give_up || return
    rm -f "$work/sets/$orphan/wanted" "$work/sets/$orphan/drift"
    # What it has handed to other sets stays on record.
    grep -q '^gave' "$work/sets/$orphan/manifest" || rm -f "$work/sets/$orphan/manifest"
    rmdir "$work/sets/$orphan" 2>/dev/null || :
  fi
  rm -f "$enrolment.name" "$enrolment.failed" "$enrolment"
}

# Nobody can correct the commands of a set that has left, so they get two tries. Only they leave a cause.
may_give_up() {
  if [ ! -e "$job/cause" ]; then
    say "error: the set $orphan_name was not removed. To leave its files, run on the host: rm $(quote "$enrolment")*" >&2
    return 1
  elif [ ! -e "$enrolment.failed" ]; then
    true >"$enrolment.failed"
    say "error: the set $orphan_name has been removed, but its afterFiles failed. Apply or destroy again: that tries them once more, and goes on even if they fail." >&2
    return 1
  fi
  say "warning: the afterFiles of $orphan_name failed again, and are given up."
}
