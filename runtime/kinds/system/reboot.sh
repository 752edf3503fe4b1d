# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign $reason and $timeout.
# Usage: sh reboot.sh JOB_FOLDER VERB
#
# A reboot: see kinds/contract.sh. It is sent once to ask for the reboot, and again until the machine is back. A note in
# the work folder says for which triggers, and in which boot, it was asked.

. ./kinds/contract.sh
. ./duration.sh
. ./kinds/commands/unless.sh

# shellcheck source=/dev/null
. "$job/settings"
note=$work/reboot-$(first_name "$record")
read -r this_boot </proc/sys/kernel/random/boot_id
{ read -r noted_reason noted_boot <"$note"; } 2>/dev/null || noted_reason=

check() {
  if [ "$noted_reason" = "$reason" ]; then
    # Someone may have been killed between the note and the request.
    [ "$noted_boot" != "$this_boot" ] || differs "has not rebooted" reboot
  elif [ "$verb" = preview ]; then
    differs "has not rebooted" "reboot$([ ! -e "$job/unless" ] || echo ", unless its unless succeeds")"
  elif ! is_needless run_here; then
    differs "has not rebooted" reboot
  fi
}

apply() {
  [ "$(id -u)" = 0 ] || fail "only root can reboot. Set sudo: true."
  if [ "$noted_reason" != "$reason" ]; then
    echo "$reason $this_boot" >"$note"
    flush "$note" "$work"
    say "rebooting"
  fi
  true >"$record/suspended"
  flush "$record"
  # The client sends the step again on a new connection, for which there is this much time: see client/exchange.sh.
  echo "cdktf-provision-session:reconnect $(seconds_in "$timeout")/${record##*/}"
  [ "$(system_state)" = stopping ] || run_here run.sh job || explain_refused_reboot $?
}

verify() { :; }

make_folders() { :; }

leave_as_is() {
  stop_waiting
  [ "$noted_reason" = "$reason" ] || return 0
  wait_for_system
  say "the machine is back"
  answer recheck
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
  give_up_at=$(($(date +%s) + $(seconds_in "$timeout")))
  while case $(system_state) in initializing | starting) true ;; *) false ;; esac do
    [ "$(date +%s)" -lt "$give_up_at" ] || fail "the machine has booted, but is still starting. See systemctl list-jobs."
    sleep 1
  done
}

follow_contract "$1"
