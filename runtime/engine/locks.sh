# shellcheck shell=dash
# A run holds the locks of all its jobs, from before the first until after the last.

. ./lock.sh
. ./engine/listing.sh

# lock_run RUN_RECORD
lock_run() { lock "$work/locks/${1##*/}-run"; }

# In one order for all, with that of sets first, so that no two runs wait for each other.
take_locks() {
  local member='' name='' first='' others=''
  for member in "$run"/*/member; do
    { read -r _ _ name _ <"$member"; } 2>/dev/null || continue
    case $name in -) ;; files) first=files ;; *) is_in "$name" "$others" || others="$others $name" ;; esac
  done
  # shellcheck disable=SC2086 # These are names.
  case $others in " "*" "*) others=$(printf '%s\n' $others | LC_ALL=C sort) ;; esac
  [ "$first $others" != "$run_locks" ] || return 0
  release_locks
  run_locks="$first $others"
  for name in $run_locks; do lock "$work/locks/$name"; done
}

release_locks() {
  local name=''
  set --
  for name in $run_locks; do set -- "$@" "$work/locks/$name.$process"; done
  run_locks=
  [ $# = 0 ] || rm -f "$@"
}
