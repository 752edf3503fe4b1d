# shellcheck shell=sh
# A reboot's step. It is sent once to ask for the reboot, and again until the machine is back. A note in the work
# folder says for which triggers, and in which boot, it was asked.

. ./step.sh
. ./duration.sh
. ./command.sh

# reboot_once LAUNCHER NAME TRIGGERS TIMEOUT
reboot_once() {
  note=$work/reboot-$2
  patience=$(seconds_in "$4")
  read -r this_boot </proc/sys/kernel/random/boot_id
  { read -r noted_triggers noted_boot <"$note"; } 2>/dev/null || noted_triggers=
  if [ "$noted_triggers" != "$3" ]; then
    if is_needless "$1"; then
      check_if_owed "$1" "$2"
      return
    fi
    [ "$1" = launch_as_root ] || [ "$(id -u)" = 0 ] || fail "only root can reboot. Set sudo: true."
    owe_check "$2"
    echo "$3 $this_boot" >"$note"
    flush "$note" "$work"
    say "rebooting"
    go_down "$1"
  fi
  # Someone may have been killed between the note and the request.
  [ "$noted_boot" != "$this_boot" ] || go_down "$1"
  wait_for_system
  say "the machine is back"
  owe_check "$2"
  check_if_owed "$1" "$2"
}

go_down() {
  reconnect "$patience"
  [ "$(system_state)" = stopping ] || "$1" run.sh job || explain_refused_reboot $?
  exit 0
}

# explain_refused_reboot STATUS
# From systemd 257 on, an inhibitor stops root too, and systemd's refusal does not say whose it is.
explain_refused_reboot() {
  # A status of 128 or more is the shutdown's own signal.
  [ "$1" -lt 128 ] || exit "$1"
  inhibitors=$(systemd-inhibit --list --no-pager --no-legend 2>/dev/null | grep 'shutdown.* block *$') || exit "$1"
  fail "the reboot was refused while these hold an inhibitor lock. Apply again when they have finished:
$inhibitors"
}

system_state() { [ ! -d /run/systemd/system ] || systemctl is-system-running 2>/dev/null || :; }

wait_for_system() {
  give_up_at=$(($(date +%s) + patience))
  while case $(system_state) in initializing | starting) true ;; *) false ;; esac do
    [ "$(date +%s)" -lt "$give_up_at" ] || fail "the machine has booted, but is still starting. See systemctl list-jobs."
    sleep 1
  done
}
