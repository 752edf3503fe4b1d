# shellcheck shell=sh
# Sets that have left the code. orphans/KEEPER/SET_ID holds "true" if the set uses sudo, then the spec that empties it.

. ./step.sh

# enrol KEEPER SUDO [SET_ID]
enrol() {
  [ $# = 3 ] || return 0
  mkdir -p "$work/orphans/$1"
  { echo "$2" && cat "$job/farewell"; } >"$job/enrolment"
  flush "$job/enrolment"
  mv -f "$job/enrolment" "$work/orphans/$1/$3"
}

# remove_orphans KEEPER SET_ID...
# The sets that are named stay.
remove_orphans() {
  outcome=0
  for enrolment in "$work/orphans/$1"/*; do
    orphan=${enrolment##*/}
    case " $* " in *" $orphan "*) continue ;; esac
    [ ! -f "$enrolment" ] || remove_orphan || outcome=1
  done
  return "$outcome"
}

remove_orphan() {
  if [ -d "$work/sets/$orphan" ]; then
    say "removing a set that has left"
    read -r uses_sudo <"$enrolment"
    sed 1d "$enrolment" >"$job/spec" || return
    if [ "$uses_sudo" = true ]; then launch_as_root install.sh "$orphan"; else launch install.sh "$orphan"; fi || return
    rm -f "$work/sets/$orphan/wanted" "$work/sets/$orphan/drift"
    # What it has handed to other sets stays on record.
    grep -q '^gave' "$work/sets/$orphan/manifest" || rm -f "$work/sets/$orphan/manifest"
    rmdir "$work/sets/$orphan" 2>/dev/null || :
  fi
  rm -f "$enrolment"
}
