# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The runner shares its variables with this.
# A sequence's beforeChange, healthCheck and afterChange. Its record has "owed": the afterChange that is owed.

. ./steps/runner.sh

owe_own_check() {
  true >"$job/finished"
  [ -e "$job/health" ] || return 0
  if [ -n "$due" ] || [ -e "$open/recheck" ] || [ -e "$record/unchecked" ] || [ -e "$record/owed" ] ||
    [ "$(cat "$job/health")" != "$(cat "$record/health" 2>/dev/null)" ]; then
    true >"$job/recheck"
    true >"$record/unchecked"
  fi
}

# In a copy of its folder, so that the look leaves nothing for the act to find.
will_change() {
  cp -R "$job" "$open/looking" || return 0
  job=$open/looking
  true >"$job/foreseen"
  if act preview >>"$job/foreseen" 2>/dev/null && [ ! -s "$job/foreseen" ]; then foreseen=1; else foreseen=0; fi
  rm -rf "$job"
  job=$open/$member
  return "$foreseen"
}

announce_change() {
  open_member self
  true >"$open/announced"
  [ ! -e "$job/after" ] || { ln -f "$job/after" "$record/owed" && flush "$record/owed" "$record"; } || return
  [ ! -e "$job/before" ] || { say "running beforeChange" && "$launcher" run.sh before quietly; }
}

# The code may have lost its afterChange since that came to be owed.
pay_after_change() {
  [ -e "$record/owed" ] || return 0
  [ -e "$job/after" ] || ln "$record/owed" "$job/after" || return
  say "running afterChange"
  "$launcher" run.sh after quietly && rm "$record/owed" && flush "$record"
}

# A machine that has never passed a check is asked the new one only if afterChange waits for the answer.
is_healthy_on_the_old() {
  if [ -e "$record/health" ]; then take_old_check || return; elif [ ! -e "$record/owed" ]; then return 0; fi
  [ -e "$job/health" ] || return 0
  true >"$job/recheck" || return
  if check_health; then add_outcome "The machine is healthy again."; else add_outcome "Even so, $(cat "$job/cause")." && return 1; fi
}
