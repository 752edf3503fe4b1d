# shellcheck shell=sh
# Usage: sh install.sh JOB_FOLDER SET_ID
#
# Makes the host match a set: survey, plan, stage, swap, validate, commit, then the commands that are owed. With a
# health check, the commit comes last. The job folder holds the spec. The planner does the thinking, and writes scripts
# that call functions with many files at a time: starting a process per file would take most of the run.

. ./program.sh
. ./lock.sh
. ./files/plan.sh
. ./files/journal.sh
. ./files/hooks.sh

main() {
  enter_set "$1"
  scratch=$home/scratch
  # The login shell holds the lock, but this process can outlive it.
  hold locks/files
  on_exit clean_up
  recover
  [ ! -e "$undo" ] && [ ! -e "$scratch" ] || rm -rf "$undo" "$scratch"
  mkdir -p "$scratch/sources" "$scratch/undo"

  plan survey "$job/spec" survey
  run survey
  plan install "$job/spec" stage swap report validate debts commands health tidy journal undo/manifest undo/wanted
  swap
  run report
  run validate
  if [ -e "$job/health" ]; then
    try_out
    commit
  else
    commit
    ledger=$manifest
    run_hooks commands || fail "$failure. The files are installed, and the next apply runs it again."
  fi
}

swap() {
  # The journal brings its own functions, so that another release can follow it.
  cat "$job/journal.sh" "$scratch/journal" >"$scratch/undo/journal"
  mv "$scratch/undo" "$undo"
  failure="the files could not be staged"
  run stage
  failure="the files could not be moved into place"
  true >"$undo/swapping"
  flush "$undo"
  run swap
  failure="the run was interrupted"
}

try_out() {
  ledger=$undo/manifest
  run debts
  if run_hooks commands && run_hooks health; then return; fi
  cause=$failure
  roll_back || exit 1
  say "the old files are back"
  ledger=$manifest
  run_hooks commands || fail "$cause. The old files are in place, but then $failure. The next apply runs it again."
  fail "$cause. The old files are in place."
}

commit() {
  trace "committing"
  [ ! -d "$undo/edited" ] || keep_edited_copies
  mv -f "$undo/wanted" "$undo/manifest" "$home"
  flush "$home"
  rm -rf "$undo" "$home/conflicts"
  run tidy
}

keep_edited_copies() {
  mkdir -p "$home/edited"
  mv "$undo/edited" "$home/edited/$started"
  set -- "$home"/edited/*
  while [ $# -gt 5 ]; do
    rm -rf "$1"
    shift
  done
}

# back_up FOLDER FILE...
# A link needs no space and keeps everything about the file, but cannot cross file systems.
back_up() {
  folder=$1
  shift
  ln "$@" "$folder" 2>/dev/null && return
  rm -rf "$folder"
  mkdir -m 700 "$folder"
  cp -a "$@" "$folder"
  flush_disks "$folder"
}

# flush_disks PATH...
# For many files, one flush of their file system is quicker than one of each.
flush_disks() { sync -f -- "$@" 2>/dev/null || sync; }

# relabel PATH...
# Under SELinux, a file keeps the label of the place where it was staged.
relabel() { ! has restorecon || restorecon -i -- "$@" || :; }

roll_back() {
  trace "rolling back"
  stuck=
  # shellcheck source=/dev/null
  . "./$undo/journal"
  [ -z "$stuck" ] || return 1
  rm -f "$undo/manifest"
  rm -rf "$undo"
}

recover() {
  [ -e "$undo/manifest" ] || return 0
  say "undoing an interrupted run"
  recovering=yes
  failure="the interrupted run could not be undone"
  roll_back || exit 1
  recovering=
}

clean_up() {
  # First, since a rollback may need the space.
  rm -rf "$scratch"
  if [ -e "$undo/manifest" ]; then
    if roll_back; then
      say "error: $failure. The old files are in place." >&2
    else
      say "error: $failure, and some old files could not be put back. The next apply will try again." >&2
    fi
    [ "$status" != 0 ] || status=1
  fi
  unlock
}

main "$@"
