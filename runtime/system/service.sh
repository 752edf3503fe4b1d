# shellcheck shell=sh
# Usage: sh service.sh JOB_FOLDER VERB
#
# A systemd unit that is enabled and running: see steps/contract.sh. The settings give $name, and the file "unit" may hold
# its text. It is restarted if that, or a step that it follows, has changed since the last time that it came up. The file
# service-NAME in the work folder says how those were then.

claims_sort=service

. ./system/service-back.sh
. ./system/systemd.sh

prepare() {
  take_machine "$name"
  is_applying || return 0
  survey_unit
  [ "$load_state:$needs_reload" = loaded:no ] || is_unit_different || { systemctl daemon-reload && survey_unit; }
}

check() {
  is_applying || survey_unit
  survey_enablement
  recall "$memory" >"$job/known"
  stamps >"$job/stamps"
  { [ -z "$digest" ] || echo "$digest  -"; stamps; } >"$job/inputs"
  if is_unit_different; then
    check_unit_file
  elif [ "$load_state:$verb" = not-found:preview ]; then
    differs "$name is missing" "enable and start $name, after $name exists"
    return
  else
    check_loaded
  fi
  ! is_disabled || differs "$name is not enabled" "enable $name"
  if ! is_up; then
    { [ "$verb" = check ] && has_run_once; } || differs "$name is not running" "start $name"
  # Drift leaves that to Terraform, which runs this step after any that it follows, and again after a failure.
  elif [ "$verb" != check ] && { is_unit_different || is_stale; }; then
    differs "$name has not been restarted" "restart $name"
  fi
}

check_unit_file() {
  [ "$verb" = check ] || { read_claims && require_agreement unit "$name" "$digest" "this would replace $file"; }
  [ ! -d "$file" ] || fail "$file is a folder. Move it away."
  if [ ! -e "$file" ] && [ ! -L "$file" ]; then
    differs "$file is missing" "create $file"
  elif has_made "unit $name" || { [ -f "$file" ] && grep -qxF "$(sha256sum <"$file")" "$job/known"; }; then
    differs "$file differs" "overwrite $file"
  else
    differs "$file differs" "overwrite $file (not made by the library)"
  fi
}

apply() {
  save_unit
  # What a later change starts or enables again was not made by the step.
  if [ ! -e "$work/$memory" ] || [ "$(cat "$job/known")" = owed ] || [ "$load_state" = not-found ]; then note_first_state; fi
  is_new=
  ! is_unit_different || install_unit
  if [ -n "$is_new" ] || is_stale; then
    is_new=yes
    systemctl daemon-reload
    survey_unit
    check_loaded
    survey_enablement
  fi
  name=$unit_id
  ! needs_enabling || { about_to enabled && enable_unit; }
  warn_unless_started_at_boot
  if [ -n "$is_new" ] || ! is_up; then bring_up; else say "$name is running"; fi
}

note_first_state() {
  is_up || note_made "started $name"
  case $enablement in '' | not-found | disabled | enabled-runtime) note_made "enabled $name" ;; esac
}

# It has been seen to stay up.
verify() { :; }

leave_as_is() {
  name=$unit_id
  ! needs_enabling || enable_unit
  warn_unless_started_at_boot
  say "$name is running"
  remember_inputs
  true >"$job/recheck"
}

when_committed() {
  [ -d "$UNDO" ] || return 0
  commit_made
  remember_inputs
}

check_settings() {
  case $name in '' | -* | *[!A-Za-z0-9:_.@\\-]*) fail "\"$name\" is not the name of a unit." ;; esac
  case $name in *.service | *.socket | *.timer | *.path | *.mount | *.automount | *.swap | *.slice | *.target) ;; *) name=$name.service ;; esac
  case ${name%.*} in *@) fail "$name is a template, which cannot run. Name an instance, like ${name%.*}main." ;; esac
  [ ! -e "$job/unit" ] || grep -q '[^[:space:]]' "$job/unit" || fail "the text of the unit $name is empty."
  if ! has systemctl || [ ! -d /run/systemd/system ]; then fail "the host does not run systemd."; fi
  require_root "manage services"
  file=/etc/systemd/system/$name
  # It keeps the name that was given, even if that is an alias.
  memory=service-$name
  digest=
  [ ! -e "$job/unit" ] || digest=$(sha256sum <"$job/unit")
  digest=${digest%% *}
}

own_claims() {
  printf '%s\n' "service $name running"
  [ ! -e "$job/unit" ] || printf '%s\n' "unit $name $digest"
}

is_unit_different() { [ -e "$job/unit" ] && { [ ! -f "$file" ] || [ "$(sha256sum <"$file")" != "$digest  -" ]; }; }

# has_news FILE
has_news() { [ -s "$1" ] && awk 'FILENAME == ARGV[1] { known[$0]; next } !($0 in known) { found = 1 } END { exit !found }' "$job/known" "$1"; }

is_stale() { { [ -s "$job/known" ] && grep -qx owed "$job/known"; } || has_news "$job/inputs"; }

# Until it has come up, a restart is owed, whatever the next run's inputs are. A unit that keeps crashing looks active.
owe_restart() { { grep -vx owed "$job/known" || :; echo owed; } | remember "$memory"; }

# What another step has noted of its own stays. The stamps of steps other than sets would pile up.
remember_inputs() {
  recall "$memory" | awk '$0 != "owed" && !seen[$2 == "-" ? "unit" : $1]++ && ++count <= 500' "$job/inputs" - | remember "$memory"
  rm -f "$record/down"
}

install_unit() {
  is_new=yes
  [ -e "$file" ] || [ -L "$file" ] || note_made "unit $name"
  [ ! -L "$file" ] || say "replacing the link $file, which led to $(readlink "$file")"
  about_to written
  write_whole "$file" <"$job/unit"
  ! has restorecon || restorecon "$file" || :
  say "installed $file"
}

bring_up() {
  if is_up; then say "restarting $name"; else say "starting $name"; fi
  [ ! -e "$work/$memory" ] || ! has_news "$job/stamps" || advice="A step in restartOn has changed, and its change stays. To have \
such a change undone, give that step a healthCheck, and restart $name in its own hooks, such as afterFiles."
  about_to restarted
  owe_restart
  restart_unit
  check_it_stays_up
}

check_settings
follow_contract "$1"
