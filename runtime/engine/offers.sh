# shellcheck shell=dash
# Under UndoScope.FLEET, a run that has passed is only offered: the machine serves again, and holds no lock, but the run
# stays open until the fleet's verdict. turns.sh brings that.

# Keeps the run, unless it must wait for the fleet.
conclude_run() {
  set -- "$run"/*/.answers/changed
  if [ ! -e "$1" ]; then
    tell_turn unchanged
    commit_run
  elif [ -n "$policy_rollout" ]; then
    offer_run
  else
    commit_run
  fi
}

offer_run() {
  note offered && flush_journal "$run/policy" "$run/due" "$run"/self/* "$run/self" "$run"/*/.answers && tell_turn offered || return
  open_job self && pay_after_change && return
  say "error: $(answer_text cause)." >&2
  return 1
}

# Whether the machine may be serving on the run's changes.
is_offered() { has_event offered && ! has_event recalled; }

# recall_run [SENT_RUN]
# Drains the machine again, before an offered run is undone. Today's commands serve, since the old ones may no longer work.
recall_run() {
  has_event offered && ! has_event committed || return 0
  [ ! -d "${1:-}/self" ] || { discard "$run/self" && cp -R "$1/self" "$run/self"; } || return
  drain && note recalled && return
  say "error: $(answer_text cause "the machine could not be drained"), so the change of an earlier turn is not undone." >&2
  return 1
}

# tell_turn unchanged|offered|paused
# In a file, since the run may be apart from the session.
tell_turn() { [ -z "$policy_turn" ] || true >"$work/$policy_turn/$1"; }
