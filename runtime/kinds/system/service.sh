# shellcheck shell=dash
# shellcheck disable=SC2154 # The manager's survey assigns them.
# Usage: sh service.sh JOB_FOLDER VERB
#
# A service of systemd or zinit: see kinds/contract.sh. The settings give $name, and perhaps $state, $enabled, $user,
# $schedule, and $restarts, the number of followed steps that restart it: the rest reload it. The file "unit" may hold its text, or
# "program" what to make that from. It is restarted if that, or a step that it follows, has changed since the last time
# that it came up. The file service-NAME in the work folder says how those were then.
#
# A manager's survey answers in systemd's words. Each defines MANAGER_begin, _survey, _survey_enablement, _reread,
# _render, _enable, _disable, _warn, _restore_links, _restart, _reload, _stop, _mark_log and _log.

claims_sort=service
state=running
enabled=
restarts=
user=
is_new=
unit_text=
unset schedule

. ./kinds/system/service-back.sh
. ./kinds/system/service-running.sh
. ./kinds/system/service-files.sh
. ./kinds/system/service-job.sh
. ./kinds/system/service-timer.sh
. ./kinds/system/systemd.sh
. ./kinds/system/zinit.sh

prepare() {
  take_machine "$claimed_name"
  is_applying || return 0
  survey_unit
  [ "$load_state:$needs_reload" = loaded:no ] || is_unit_different || { "${manager}_reread" && survey_unit; }
}

check() {
  is_applying || survey_unit
  survey_enablement
  read_inputs
  check_service
  on_timer check_timer
}

check_service() {
  if is_unit_different; then
    check_unit_files
  elif is_masked_by_step && [ "$state" != masked ]; then
    differs "$name is masked" "unmask $name"
  elif ! needs_a_unit; then
    [ "$state:$load_state" != stopped:not-found ] || ! is_applying || is_leaving ||
      fail "the host has no service $name, so nothing was stopped. Check the name. For a service that a host may lack, give onlyIf."
    check_mask
  elif [ "$load_state:$verb" = not-found:preview ]; then
    case $state:$enabled in running:true) actions="enable and start" ;; running:*) actions=start ;; unmanaged:*) actions=schedule ;; *) actions=enable ;; esac
    differs "$name is missing" "$actions $name, after $name exists"
    return
  else
    check_loaded
  fi
  check_enablement
  case $state in
  running) check_running ;;
  unmanaged) check_former_daemon ;;
  *) is_down || differs "$name is running" "stop $name" ;;
  esac
  ! has_differences || [ "$verb" = check ] || check_agreement
}

check_enablement() {
  if [ "$enabled" = true ]; then
    ! is_disabled || differs "$name is not enabled" "enable $name"
  elif needs_disabling; then
    differs "$name is enabled" "disable $name"
  fi
}

needs_a_unit() { [ "$state" = running ] || [ "$enabled" = true ] || is_job; }

check_running() {
  if ! is_up; then
    { [ "$verb" = check ] && has_run_once; } || differs "$name is not running" "start $name"
  # Drift leaves that to Terraform, which runs this step after any that it follows, and again after a failure.
  elif [ "$verb" = check ]; then
    :
  elif is_unit_different || is_stale; then
    differs "$name has not been restarted" "restart $name"
  elif needs_reloading; then
    differs "$name has not been reloaded" "$(if [ "$can_reload" = yes ]; then echo reload; else echo restart; fi) $name"
  fi
}

check_agreement() {
  read_claims
  ! is_unit_different || require_agreement unit "$claimed_name" "$digest" "this would replace $file"
  require_agreement service "$claimed_name" "$state" "this would keep $name $state"
  require_agreement boot "$claimed_name" "$enabled" "this would decide whether $name starts at boot"
}

apply() {
  save_unit
  on_timer lower_timer
  if is_job; then
    end_former_daemon
  else
    # What a later change starts or enables again was not made by the step.
    if [ ! -e "$work/$memory" ] || [ "$(cat "$scratch/known")" = owed ] || [ "$load_state" = not-found ] || is_known unmanaged; then
      note_first_state
    fi
    [ "$state" = running ] || is_down || take_down
    [ "$manager" != systemd ] || ! is_file_different || drop_former_links
  fi
  if is_unit_different; then install_unit; elif [ "$state" = masked ]; then mask_unit; else unmask_unit; fi
  if [ -n "$is_new" ] || is_stale; then
    is_new=yes
    "${manager}_reread"
    survey_unit
    ! needs_a_unit && [ -z "$digest" ] || check_loaded
    survey_enablement
  fi
  name=$unit_id
  if is_job; then check_job_can_end; else settle_enablement; fi
  on_timer raise_timer
  if [ "$state" != running ]; then
    :
  elif [ -n "$is_new" ] || ! is_up; then
    bring_up restart
  elif needs_reloading; then
    if [ "$can_reload" = yes ]; then bring_up reload; else bring_up restart; fi
  else
    say "$name is running"
  fi
}

settle_enablement() {
  ! needs_enabling || { about_to enabled; "${manager}_enable"; }
  ! needs_disabling || disable_unit
  "${manager}_warn"
}

disable_unit() {
  about_to disabled
  "${manager}_disable"
  say "disabled $name"
}

# wont_start_at_boot REASON
wont_start_at_boot() {
  [ ! -e "$job/must-boot" ] || fail "$name is to be enabled, but will not start at boot: $1"
  warn "$name will not start at boot: $1"
}

note_first_state() {
  is_up || note_made "started $claimed_name"
  case $enablement in '' | not-found | disabled | enabled-runtime) note_made "enabled $claimed_name" ;; esac
}

# What heal brings up is seen to stay up.
verify_undo() { :; }

# One that runs has been seen to stay up.
verify() {
  [ "$state" != running ] && ! is_job || return 0
  survey_unit
  is_down || fail "$name was stopped, and something has started it again. Stop that too, or use ServiceState.MASKED."
}

leave_as_is() {
  name=$unit_id
  if is_scheduled; then on_timer keep_state; elif is_job; then say "$name is unmanaged"; else keep_state; fi
  remember_inputs
  answer recheck
}

keep_state() {
  ! needs_enabling || "${manager}_enable"
  "${manager}_warn"
  say "$name is $state"
}

when_committed() {
  warn_of_former_names
  [ -d "$UNDO" ] || return 0
  commit_made drop_what_is_gone
  remember_inputs
}

drop_what_is_gone() { drop_lifted_mask | drop_former_timer; }

check_settings() {
  unit_text=$job/unit
  case $name in '' | -* | *[!A-Za-z0-9:_.@\\-]*) fail "\"$name\" is not the name of a unit." ;; esac
  case $name in *.service | *.socket | *.timer | *.path | *.mount | *.automount | *.swap | *.slice | *.target) ;; *) name=$name.service ;; esac
  case ${name%.*} in *@) fail "$name is a template, which cannot run. Name an instance, like ${name%.*}main." ;; esac
  [ ! -e "$unit_text" ] || grep -q '[^[:space:]]' "$unit_text" || fail "the text of the unit $name is empty."
  [ -n "$enabled" ] || if [ "$state" = running ]; then enabled=true; else enabled=false; fi
  if has systemctl && [ -d /run/systemd/system ]; then
    manager=systemd
  elif has zinit; then
    manager=zinit
  else
    fail "the host does not run systemd or zinit."
  fi
  require_root "manage services"
  # These keep the name that was given, even if that is an alias.
  claimed_name=$name
  memory=service-$name
  find_timer
  ! is_job || enabled=unmanaged
  digest=
  [ ! -e "$unit_text" ] || digest=$(sha256sum <"$unit_text")
  [ ! -e "$job/program" ] || digest=$({ ! is_job || echo 'a job'; printf '%s\n' "$user" && cat "$job/program"; } | sha256sum)
  digest=${digest%% *}
  "${manager}_begin"
  [ ! -e "$job/program" ] || render_program
}

own_claims() {
  printf '%s\n' "service $claimed_name $state"
  is_job || printf '%s\n' "boot $claimed_name $enabled"
  [ -z "$digest" ] || printf '%s\n' "unit $claimed_name $digest"
  timer_claims
}

check_settings
follow_contract "$1"
