# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The settings assign the name, and service.sh reads the answers.
# Asking systemd about the unit $name, and restarting it.

. ./system/system.sh

# The built-in client gives the step a terminal.
export SYSTEMD_COLORS=0 SYSTEMD_LOG_COLOR=0 SYSTEMD_URLIFY=0 SYSTEMD_PAGER=cat

survey_unit() {
  properties=$(systemctl show "$name" --property \
    Id,LoadState,FragmentPath,NeedDaemonReload,ActiveState,Type,Result,InvocationID,Triggers,WantedBy,RequiredBy,UpheldBy,BoundBy,TriggeredBy)
  unit_id=$name fragment='' unit_type='' unit_result='' invocation='' triggered='' pullers=''
  while IFS='=' read -r key value; do
    case $key in
    Id) unit_id=$value ;;
    LoadState) load_state=$value ;;
    FragmentPath) fragment=$value ;;
    NeedDaemonReload) needs_reload=$value ;;
    ActiveState) active_state=$value ;;
    Type) unit_type=$value ;;
    Result) unit_result=$value ;;
    InvocationID) invocation=$value ;;
    Triggers) triggered=$value ;;
    *By) pullers=$pullers$value ;;
    esac
  done <<END
$properties
END
}

is_up() { is_in "$active_state" "active reloading refreshing"; }

has_run_once() { [ "$active_state:$unit_type:$unit_result" = inactive:oneshot:success ]; }

check_loaded() {
  case $load_state in
  loaded) ;;
  not-found) fail "the host has no unit $name. Give unit, or install its package first." ;;
  masked) fail "$name is masked by $fragment. If it is meant to run, remove that file." ;;
  *) give_up "has a unit file that systemd cannot use" ;;
  esac
}

# Its status is 0 for many states in which nothing starts the unit.
survey_enablement() { enablement=$(systemctl is-enabled -- "$unit_id" 2>/dev/null) || :; enablement=${enablement##*[[:space:]]}; }

is_pulled_in() { [ -n "$pullers" ]; }

# A unit also counts as enabled by an alias alone, or by the links of an earlier [Install].
needs_enabling() {
  case $enablement in
  static | generated | transient) return 1 ;;
  enabled) [ -n "${is_new:-}" ] || ! is_pulled_in ;;
  esac
}

# The states that enabling is sure to end. A unit that is yet to be written will be enabled if it says how.
is_disabled() {
  case $enablement in
  disabled | enabled-runtime) ;;
  linked*) has_install "$fragment" ;;
  '' | not-found | masked* | static) has_install "$job/unit" ;;
  *) false ;;
  esac
}

has_install() { grep -qsE '^[[:space:]]*(WantedBy|RequiredBy|UpheldBy)[[:space:]]*=[[:space:]]*[^[:space:]]' "$1"; }

enable_unit() {
  systemctl enable --quiet "$name" || [ "$enablement" = enabled ] || fail "$name cannot be enabled."
  survey_unit
  survey_enablement
}

warn_unless_started_at_boot() {
  case $enablement:$fragment in
  generated:*) is_pulled_in || warn "$name will not start at boot: it is generated, and nothing wants it." ;;
  *:/run/* | *-runtime:*) warn "$name will not start at boot: it is set up in /run, which a reboot empties." ;;
  *) is_pulled_in || warn "$name will not start at boot: nothing wants it. Give it [Install] with WantedBy=multi-user.target." ;;
  esac
}

restart_unit() {
  served=
  case $name in *.socket) served=$triggered ;; esac
  running=
  for unit in $served; do is_in "$(systemctl show --property ActiveState --value -- "$unit")" "inactive failed" || running="$running $unit"; done
  # shellcheck disable=SC2086 # The lists are to be split.
  {
    systemctl reset-failed "$name" $served 2>/dev/null || :
    # A socket refuses to listen while its service runs. The service comes back even if the socket does not: it may be sshd.
    [ -z "$running" ] || systemctl stop "$name" $running
    systemctl restart "$name" || { [ -z "$running" ] || systemctl start $running || :; give_up "did not start"; }
    [ -z "$running" ] || systemctl start $running || give_up "listens, but$running did not start again" $running
  }
}

stop_unit() {
  is_in "$active_state" "inactive failed" || systemctl stop "$name"
  systemctl reset-failed "$name" 2>/dev/null || :
}

check_it_stays_up() {
  survey_unit
  first=$invocation
  sleep 3
  survey_unit
  if is_up; then
    [ "$invocation" = "$first" ] || give_up "did not stay up"
  elif ! has_run_once; then
    give_up "did not stay up"
  fi
}

# give_up WHAT_HAPPENED [UNIT]
give_up() {
  is_in "$verb" "check preview" || journalctl --sync 2>/dev/null || :
  origin=$fragment
  if [ ! -e "$job/unit" ] && [ "$origin" = "/etc/systemd/system/$name" ]; then
    origin="$origin, which stays there when unit is taken out of the code"
  fi
  fail "$name $1. Its unit file is $origin. Its last log lines:
$(journalctl --no-pager --quiet --lines 15 --output cat --unit "${2:-$name}" 2>&1 | sed "s/$(printf '\033')\[[0-9;]*m//g")${advice:+
$advice}"
}
