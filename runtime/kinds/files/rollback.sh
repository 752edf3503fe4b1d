# shellcheck shell=dash
# shellcheck disable=SC2034 # install.sh reads $failure.
# Following a journal, and the copies that outlast it.

. ./kinds/files/plan.sh
. ./kinds/files/journal.sh

# A journal brings its own functions, so that a later release can follow it.
write_journal() { echo journal_format=2 && cat "$programs/journal.sh" "$scratch/journal"; }

roll_back() {
  trace "rolling back"
  stuck=
  if [ "$(head -n 1 "$undo/journal" | cut -d = -f 1)" = journal_format ]; then
    # shellcheck source=/dev/null
    . "./$undo/journal"
  elif grep -q '^flush_restored() ' "$undo/journal"; then
    # Release 0.2's own functions would drop a file's only copy, and never get past a lost one.
    eval "$(LC_ALL=C sed '1,/^flush_restored() /d' "$undo/journal")"
  else
    follows_links=yes
    # shellcheck source=/dev/null
    . "./$undo/journal"
    follows_links=
  fi
  [ -z "$stuck" ] || return 1
  rm -f "$undo/manifest"
  rm -rf "$undo"
  drop_old_copies
}

recover() {
  [ -e "$undo/manifest" ] || return 0
  say "undoing an interrupted run"
  recovering=yes
  failure="the interrupted run could not be undone"
  roll_back || exit 1
  recovering=
  answer recheck
}

explain_being_stuck() {
  forget_answer cause
  say "error: $1, and some old files could not be put back. Mend the cause above, and apply again.
To go on from the files as they are, move $work/$undo elsewhere. It holds the old ones." >&2
}

# What was edited on the host is kept for five applies. What was there before the set is kept for good.
keep_copies() {
  for copies in edited found; do
    [ ! -d "$undo/$copies" ] || { mkdir -p "$set_folder/$copies" && mv "$undo/$copies" "$set_folder/$copies/$started"; }
  done
  drop_old_copies
}

drop_old_copies() {
  set -- "$set_folder"/edited/*
  while [ $# -gt 5 ]; do
    rm -rf "$1" || :
    shift
  done
}
