# shellcheck shell=sh
# What every step does on the host, as the login user.
#
# A step runs in a subshell. When the connection drops, the outer shell then dies of the hangup, the kernel passes
# the hangup on to the running command, and the subshell is left to clean up.

work=$PWD/.cdktf-provision
process=
job=
status=

# begin STEP_ID LOCK
# Ends the step if it has succeeded before. Otherwise makes $job, a private folder that lasts as long as the step.
begin() {
  receipt=$work/receipts/$1
  on_exit end
  mkdir -p "$work/jobs" "$work/locks" "$work/receipts"
  sweep
  lock "$work/locks/$2"
  if [ -e "$receipt" ]; then
    say "this step has already finished"
    exit 0
  fi
  identify self
  job=$work/jobs/$process
  mkdir "$job"
}

write_receipt() { true >"$receipt"; }

end() {
  [ -z "$job" ] || rm -rf "$job"
  unlock
  [ "$status" != 0 ] || block_blank
}

# Removes what earlier steps have left. A script that is less than a day old may be arriving just now.
sweep() {
  rmdir "$work"/inbox/*.sh/ "$work"-*.sh/ 2>/dev/null || :
  set --
  for left in "$work"/jobs/* "$work"/locks/*; do
    name=${left##*/}
    [ ! -e "$left" ] || is_alive "${name##*.}" || set -- "$@" "$left"
  done
  [ $# = 0 ] || rm -rf "$@" 2>/dev/null || :
  find "$work/inbox" "$work/receipts" -type f \( -name '*.sh' -mtime +0 -o -path '*/receipts/*' -mtime +90 \) \
    -exec rm -f {} + 2>/dev/null || :
}
