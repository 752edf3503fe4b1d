# shellcheck shell=dash
# Leaves a run on the machine until its turn: see standing.sh.

. ./step.sh
. ./engine/enrolment.sh

# wait_for_turn NAME SENDER
wait_for_turn() {
  local folder="$work/turns/$1" other=''
  # The turn may never come, and the next code builds on this.
  { for_listed release_if_retained && for_listed announce_move; } || fail_to_write
  mkdir -p "$folder"
  echo "$2" >"$run/sender"
  for other in "$folder"/*/; do
    if [ "$other" = "$folder/${receipt##*/}/" ] || grep -qsx "$2" "$other/sender" || is_long_forgotten "$other"; then
      mv "$other" "$work/jobs/replaced.$process" && rm -rf "$work/jobs/replaced.$process"
    fi
  done
  find "$run" -exec sh -c 'sync -d -- "$@" 2>/dev/null || sync' sh {} +
  mv "$run" "$folder/${receipt##*/}"
  flush "$folder" "$work/turns"
}

is_long_forgotten() { [ -n "$(find "$1" -prune -mtime +90 2>/dev/null)" ]; }
