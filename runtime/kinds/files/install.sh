# shellcheck shell=dash
# Usage: sh install.sh JOB_FOLDER VERB
#
# The program of a set: see engine/job.sh. To apply is to survey, plan, stage, swap, validate, and run the hooks that
# are owed. The job folder holds the spec. The planner does the thinking, and writes scripts that call functions with
# many files at a time: starting a process per file would take most of the run.

. ./program.sh
. ./lock.sh
. ./kinds/files/plan.sh
. ./kinds/files/look.sh
. ./kinds/files/staging.sh
. ./kinds/files/rollback.sh
. ./kinds/files/hooks.sh

main() {
  verb=$1
  enter_set
  case $1 in skip) return ;; check | preview) "$1" && return ;; esac
  scratch=$set_folder/scratch
  [ -s "$job_scratch/started" ] || echo "$started" >"$job_scratch/started"
  # The login shell holds the lock, but this process can outlive it.
  hold locks/files
  login_lock=$held
  is_open=
  failure="the run was interrupted"
  on_exit clean_up
  lock_out_other_logins
  "set_$1"
}

set_finish() {
  if is_leaving; then
    # Nobody can correct its hooks any more, so their failure must not bring the files back.
    install
    commit
    ledger=$manifest
    run_hooks commands || { report_failure owes-hooks && exit 1; }
  else
    set_apply
    commit
    is_open=
  fi
}

set_apply() {
  may_roll_back=yes
  install
  ledger=$undo/manifest
  run debts
  # From here on the engine undoes the set, so that it can then run the hooks again.
  is_open=yes
  run_hooks commands || { answer cause "$failure" && exit 1; }
}

set_commit() { commit; }

set_undo() {
  failure="the change failed"
  # The rollback may need the space, and the hooks only their own text.
  rm -rf "$scratch"/sources/*.out
  [ ! -e "$job/late" ] || recovering=yes
  # Without its manifest, the journal has been followed to its end.
  if [ -e "$undo/manifest" ]; then roll_back; else rm -rf "$undo"; fi || exit 1
  is_open=yes
  answer old-files
}

# The hooks count as paid only once the machine is known to be well.
set_heal() {
  ledger=$job_scratch/paid
  [ ! -e "$scratch/commands_again" ] || run_hooks commands_again ||
    { answer cause "$failure. The next apply runs it again" && exit 1; }
}

set_healed() { [ ! -e "$job_scratch/paid" ] || { cat "$job_scratch/paid" >>"$manifest" && flush "$manifest"; }; }

install() {
  # A run that was killed just after its commit has left folders that no record names.
  [ -e "$undo/manifest" ] || [ ! -e "$scratch/prune" ] || [ "$(tail -n 1 "$scratch/prune")" != '# end' ] || run prune
  recover
  forget_answer not-undone
  [ ! -e "$undo" ] && [ ! -e "$scratch" ] || rm -rf "$undo" "$scratch" 2>/dev/null ||
    # A run that was killed may have left an archive's read-only folders.
    { chmod -R u+rwX "$scratch" && rm -rf "$undo" "$scratch"; }
  mkdir -p "$scratch/sources" "$scratch/undo"
  survey_for "$job/spec"
  plan install "$job/spec" staging swap report validate debts commands commands_again prune tidy journal undo/manifest undo/wanted
  swap
  run report
  run validate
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
  run staging
  failure="the files could not be moved into place"
  true >"$undo/swapping"
  flush "$undo"
  run swap
  failure="the run was interrupted"
}

# It may have been interrupted at any point before.
commit() {
  trace "committing"
  keep_copies
  set --
  for each in "$undo/wanted" "$undo/manifest"; do [ ! -e "$each" ] || set -- "$@" "$each"; done
  [ $# = 0 ] || mv -f "$@" "$set_folder"
  flush "$set_folder"
  rm -rf "$undo" "$set_folder/conflicts"
  [ ! -e "$scratch/prune" ] || run prune
  [ ! -e "$scratch/tidy" ] || run tidy
}

# tell_of_holder MANIFEST NOTE
# removeOrphans will see to a set that it has enrolled. And a removal does not know which sets are still in the code.
tell_of_holder() {
  holder_folder=${1%/manifest}
  set -- "$2" "${holder_folder%/sets/*}"/orphans/*/"${holder_folder##*/}"
  is_leaving || [ -e "$2" ] || say "$1"
}

# report_failure CODE
# The disk may be too full to leave the cause to the engine.
report_failure() {
  answer cause "$failure" 2>/dev/null || say "error: $failure." >&2
  answer "$1" 2>/dev/null || :
}

clean_up() {
  # A run that is interrupted starts these verbs again, and needs the journal and the hooks.
  [ "$status" -lt 128 ] || case $verb in commit | undo | heal) is_open=yes ;; esac
  # First, since a rollback may need the space.
  [ -n "$is_open" ] || rm -rf "$scratch"
  if [ -z "$is_open" ] && [ -e "$undo/manifest" ]; then
    if [ -z "${stuck:-}" ] && roll_back; then
      report_failure old-files
    else
      explain_being_stuck "$failure"
    fi
    [ "$status" != 0 ] || status=1
  fi
  rm -f "$held" "$login_lock"
}

main "$@"
