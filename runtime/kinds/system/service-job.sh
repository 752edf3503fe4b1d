# shellcheck shell=dash
# shellcheck disable=SC2154 # service.sh and the manager's survey assign them.
# The service of service.sh in the state "unmanaged": a job, which something else starts. Only the daemon that it was
# before is ever stopped.

. ./kinds/system/service-files.sh

LAST_RUNS=/run/systemd/system

is_job() { [ "$state" = unmanaged ]; }

is_in_mid_run() { [ "$active_state:$unit_type" = activating:oneshot ]; }

# A first change that failed has left only "owed".
was_kept_running() { [ -e "$work/$memory" ] && ! is_known stopped && [ "$(cat "$scratch/known")" != owed ]; }

replaces_a_daemon() { is_ours "$file" && ! grep -qxE 'Type=oneshot|oneshot: true' "$file" && is_file_different; }

# A timer cannot start what never ends.
has_daemon_to_stop() {
  is_scheduled && was_kept_running && ! is_down && ! is_in_mid_run && { replaces_a_daemon || has_made "started $claimed_name"; }
}

has_daemon_to_disable() {
  [ "$enablement" = enabled ] || return 1
  if is_scheduled; then
    replaces_a_daemon || { was_kept_running && has_made "enabled $claimed_name"; }
  else
    [ -e "$job/program" ] && replaces_a_daemon
  fi
}

check_former_daemon() {
  ! has_daemon_to_disable || differs "$name is enabled" "disable $name"
  ! has_daemon_to_stop || differs "$name is running" "stop $name"
}

end_former_daemon() {
  ! has_daemon_to_stop || take_down
  ! has_daemon_to_disable || disable_unit
}

# Synth cannot read a unit that the host has, or that Terraform builds.
check_job_can_end() {
  local setting=''
  is_scheduled || return 0
  setting=$(systemctl show --property RemainAfterExit,Restart -- "$name" | grep -xE 'RemainAfterExit=yes|Restart=always' | head -n 1)
  [ -z "$setting" ] || fail "$name has $setting, so it stays active, and $timer would start it only once. Give a unit without that."
  ! is_up || warn "$name is active, and $timer cannot start it until it has ended."
}

# Comes before the deletion of $file. Without a file, systemd forgets that a oneshot may take any time, and kills it after 90
# seconds. So the run gets a copy, which deletes itself.
spare_last_run() {
  local copy="$LAST_RUNS/$name"
  [ "$manager" = systemd ] && is_in_mid_run && [ -f "$file" ] && [ ! -e "$copy" ] || return 0
  {
    echo "$HEADING, for a run that is under way."
    cat "$file"
    printf '\n\n[Service]\nExecStopPost=+/bin/rm -f %s/%%n\n' "$LAST_RUNS"
    ! is_ours "$file" || echo EnvironmentFile=
  } | write_whole "$copy"
  say "$name is running, and is left to end"
}

has_last_run() { [ "$manager" = systemd ] && is_ours "$LAST_RUNS/$name"; }

drop_last_run() { ! has_last_run || rm -f "$LAST_RUNS/$name"; }

# The run may have ended before systemd read the copy.
settle_last_run() {
  has_last_run || return 0
  survey_unit
  ! is_down || { drop_last_run; systemd_reread; }
}
