# shellcheck shell=dash
# shellcheck disable=SC2154,SC2034 # service.sh assigns them, and its other parts read them.
# The timer of service.sh, for $schedule. $timer is its name, also where a schedule that has left the code may have left one.
# It has the claims and the lines in "made" that a step of its own would have, so either can be the other's heir.
# $UNDO/timer is to it what $UNDO is to the service, and has "resumed" once an undo must start it again.

. ./kinds/system/service-files.sh

TIMER_STAMPS=/var/lib/systemd/timers

is_scheduled() { [ -n "${schedule+given}" ]; }

# With a schedule, $state and $enabled were meant for the timer.
find_timer() {
  local its_name="${claimed_name%.service}.timer"
  timer='' timer_state=stopped timer_enabled=false timer_digest=''
  if is_scheduled; then
    [ "$manager" = systemd ] || fail "the host runs zinit, which has no timers, and schedule needs those of systemd. Use cron, or a program that waits between its runs."
    case $claimed_name in *.service) ;; *) fail "$name is not a service, which is what schedule starts." ;; esac
    timer=$its_name timer_state=$state timer_enabled=$enabled state=unmanaged
    timer_digest=$(printf 'schedule %s' "$schedule" | sha256sum)
    timer_digest=${timer_digest%% *}
    printf '%s.\n[Timer]\nOnCalendar=%s\nPersistent=true\nAccuracySec=1s\n\n[Install]\nWantedBy=timers.target\n' \
      "$HEADING" "$schedule" >"$scratch/timer"
  elif [ "$manager" = systemd ] && [ "$its_name" != "$claimed_name.timer" ]; then
    if [ -e "/etc/systemd/system/$its_name" ]; then is_ours "/etc/systemd/system/$its_name"; else has_made "unit $its_name"; fi || return 0
    timer=$its_name
  fi
}

timer_claims() {
  ! is_scheduled || printf '%s\n' "service $timer $timer_state" "boot $timer $timer_enabled" "unit $timer $timer_digest"
}

# on_timer FUNCTION
# Calls it with the timer in the service's place, if there is one.
on_timer() { [ -z "$timer" ] || (turn_to_timer; "$1"); }

turn_to_timer() {
  name=$timer claimed_name=$timer memory=service-$timer state=$timer_state enabled=$timer_enabled digest=$timer_digest
  UNDO=$UNDO/timer unit_text=$scratch/timer environment_text='' user='' was_reread=$is_new is_new=''
  systemd_begin
  survey_unit
  survey_enablement
}

require_schedule() {
  local said='' example='Write it like "daily" or "Mon..Fri 02:30": see "man systemd.time".'
  case $schedule in '' | *[[:cntrl:]%\\]*) fail "schedule is empty, or has a control character, % or \\. $example" ;; esac
  has systemd-analyze || fail "the host has no systemd-analyze, which checks a schedule. Install it."
  said=$(LC_ALL=C systemd-analyze calendar -- "$schedule" 2>&1) ||
    fail "systemd does not take the schedule \"$schedule\". $example It says: $said"
  case $said in *'Next elapse: never'*) fail "the schedule \"$schedule\" never elapses. Give a time that is still to come." ;; esac
}

check_timer() {
  is_scheduled || { check_former_timer; return; }
  if is_file_different; then
    [ "$verb" = check ] || is_leaving || require_schedule
    check_unit_file "$file"
  fi
  check_enablement
  if [ "$state" != running ]; then
    is_down || differs "$name is running" "stop $name"
  elif ! is_up; then
    differs "$name is not running" "start $name"
  elif [ "$verb" != check ] && is_file_different; then
    differs "$name has not been restarted" "restart $name"
  fi
  ! has_differences || [ "$verb" = check ] || check_agreement
}

is_former_timer() { [ -n "$timer" ] && ! is_scheduled && read_claims && ! find_heir service "$timer"; }

check_former_timer() {
  is_former_timer || return 0
  ! has_made "enabled $name" || ! needs_disabling || differs "$name is enabled" "disable $name"
  ! has_made "started $name" || is_down || differs "$name is running" "stop $name"
  ! has_made "unit $name" || [ ! -e "$file" ] || differs "$file is left over" "remove $file"
}

# What comes before the service's change.
lower_timer() {
  is_scheduled || is_former_timer || return 0
  (umask 077 && mkdir -p "$UNDO")
  # These are about the whole step.
  ln -sf ../made ../not-undone "$UNDO"
  flush "${UNDO%/*}"
  save_unit
  is_scheduled || { take_timer_away; return; }
  is_ours "$file" || note_first_state
  if [ "$state" = running ]; then is_up; else is_down; fi && ! is_file_different && return
  [ "$state" = running ] || is_down || say "stopping $name"
  about_to restarted
  halt_timer
  ! is_file_different || { drop_former_links; install_unit; }
}

# What comes after it.
raise_timer() {
  is_scheduled || return 0
  [ ! -e "$UNDO/written" ] || is_new=yes
  [ -z "$is_new" ] || [ -n "$was_reread" ] || { systemd_reread; survey_unit; survey_enablement; }
  check_loaded
  settle_enablement
  [ "$state" != running ] || is_up || start_timer
}

# systemd makes up at once for each time that has come since the stamp, also by a schedule that was not in force then. Without
# a stamp, some versions go back to the timer's last start.
halt_timer() {
  systemd_stop
  if [ "$load_state" = not-found ]; then drop_timer_stamp; else mkdir -p "$TIMER_STAMPS" && touch "$TIMER_STAMPS/stamp-$name"; fi
}

drop_timer_stamp() { rm -f "$TIMER_STAMPS/stamp-$name"; }

start_timer() {
  say "starting $name"
  systemd_mark_log
  systemctl start "$name" || give_up "did not start"
  survey_unit
  is_up || give_up "did not stay up"
}

take_timer_away() {
  local goes_on=''
  survey_unit
  survey_enablement
  if has_made "started $name"; then
    is_down || say "stopping $name"
  elif ! is_down; then
    goes_on=yes
  fi
  if has_made "started $name" || has_made "unit $name"; then about_to restarted; halt_timer; fi
  ! has_made "enabled $name" || [ "$enablement" != enabled ] || disable_unit
  if has_made "unit $name"; then
    about_to written
    rm -f "$file"
    flush "${file%/*}"
    systemd_reread
    say "removed $file"
  else
    say_it_stays "$file"
  fi
  survey_unit
  [ "$load_state" != not-found ] || { drop_timer_stamp; return; }
  # The file may have hidden a package's timer.
  [ -z "$goes_on" ] || is_up || start_timer
  [ -z "$goes_on" ] || warn "$name is not stopped: this step is not known to have started it."
}

# A filter for commit_made.
drop_former_timer() { if is_former_timer; then NAME=$timer awk '$2 != ENVIRON["NAME"]'; else cat; fi; }

# What comes before the service's undo.
undo_timer() {
  [ -e "$UNDO/was" ] || return 0
  read -r old_state _ old_enablement <"$UNDO/was"
  find_what_stays
  if [ -n "$files_go" ] || { [ -e "$UNDO/restarted" ] && [ -z "$state_stays" ]; }; then
    if [ -n "$state_stays" ]; then [ "$state" != running ]; else [ "$old_state" != active ]; fi || about_to resumed
    halt_timer
  fi
  restore_unit
}

# What comes after it, since a timer starts only if its service is there.
resume_timer() {
  if [ "$load_state" = not-found ]; then drop_timer_stamp; elif [ -e "$UNDO/resumed" ]; then start_timer; fi
}

remove_timer() {
  is_scheduled || is_in "$name" "$(made started enabled unit)" || return 0
  remove_named take_timer_away
}
