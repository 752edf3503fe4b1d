# shellcheck shell=sh
# Usage: sh install.sh JOB_FOLDER SET_ID
#
# Makes the host match a set: survey, plan, stage, swap, validate, commit, then the commands that are owed. With a
# health check, the commit comes last. The job folder holds the spec. The planner does the thinking, and writes scripts
# that call functions with many files at a time: starting a process per file would take most of the run.

. ./program.sh
. ./lock.sh
. ./files/plan.sh
. ./files/staging.sh
. ./files/rollback.sh
. ./files/hooks.sh

main() {
  enter_set "$1"
  scratch=$home/scratch
  # The login shell holds the lock, but this process can outlive it.
  hold locks/files
  login_lock=$held
  on_exit clean_up
  lock_out_other_logins
  recover
  [ ! -e "$undo" ] && [ ! -e "$scratch" ] || rm -rf "$undo" "$scratch"
  mkdir -p "$scratch/sources" "$scratch/undo"

  survey_for "$job/spec"
  plan install "$job/spec" stage swap report validate debts commands health commands_again health_again tidy journal \
    undo/manifest undo/wanted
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

# Each login has its own work folder, but as root they all reach the same files.
lock_out_other_logins() {
  [ "$uid" = 0 ] || return 0
  [ -d /run/cdktf-provision ] || make_private_folders /run/cdktf-provision 2>/dev/null || return 0
  lock /run/cdktf-provision/files
}

swap() {
  write_journal >"$scratch/undo/journal"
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
  # The hooks count as paid only if the machine is well again. The check stays owed either way.
  ledger=$scratch/paid
  run_hooks commands_again || fail "$cause. The old files are in place, but then $failure. The next apply runs it again."
  run_hooks health_again || fail "$cause. The old files are in place. With them too, $failure."
  [ ! -e "$ledger" ] || { cat "$ledger" >>"$manifest" && flush "$manifest"; }
  fail "$cause. The old files are in place."
}

commit() {
  trace "committing"
  keep_copies
  mv -f "$undo/wanted" "$undo/manifest" "$home"
  flush "$home"
  rm -rf "$undo" "$home/conflicts"
  run tidy
}

clean_up() {
  # First, since a rollback may need the space.
  rm -rf "$scratch"
  if [ -e "$undo/manifest" ]; then
    if [ -z "${stuck:-}" ] && roll_back; then
      say "error: $failure. The old files are in place." >&2
    else
      explain_being_stuck "$failure"
    fi
    [ "$status" != 0 ] || status=1
  fi
  rm -f "$held" "$login_lock"
}

main "$@"
