# shellcheck shell=dash
# shellcheck disable=SC2154,SC2034 # The settings assign the name, and service.sh reads the answers.
# systemd as the manager of service.sh: asking it about the unit $name, and changing that.

. ./kinds/system/system.sh

# The built-in client gives the step a terminal.
export SYSTEMD_COLORS=0 SYSTEMD_LOG_COLOR=0 SYSTEMD_URLIFY=0 SYSTEMD_PAGER=cat

systemd_begin() {
  file=/etc/systemd/system/$name
  file_mode=644
}

systemd_survey() {
  properties=$(systemctl show "$name" --property \
    Id,LoadState,FragmentPath,SourcePath,SubState,NeedDaemonReload,ActiveState,Type,Result,InvocationID,CanReload,Triggers,WantedBy,RequiredBy,UpheldBy,BoundBy,TriggeredBy)
  unit_id=$name fragment='' unit_type='' unit_result='' invocation='' can_reload='' triggered='' pullers='' triggers=''
  source_path='' sub_state=''
  while IFS='=' read -r key value; do
    case $key in
    Id) unit_id=$value ;;
    LoadState) load_state=$value ;;
    FragmentPath) fragment=$value ;;
    SourcePath) source_path=$value ;;
    SubState) sub_state=$value ;;
    NeedDaemonReload) needs_reload=$value ;;
    ActiveState) active_state=$value ;;
    Type) unit_type=$value ;;
    Result) unit_result=$value ;;
    InvocationID) invocation=$value ;;
    CanReload) can_reload=$value ;;
    Triggers) triggered=$value ;;
    TriggeredBy) pullers=$pullers$value triggers=$value ;;
    *By) pullers=$pullers$value ;;
    esac
  done <<END
$properties
END
  # systemd no longer takes a name for an alias once the real unit is masked.
  if [ "$load_state" != loaded ] && [ "$load_state" != masked ] && [ -L "$fragment" ] && [ "$(readlink "$fragment")" = /dev/null ]; then
    [ "$name" = "${fragment##*/}" ] || { name=${fragment##*/}; systemd_survey; }
  fi
  ! has_lost_its_daemon || active_state=failed
  # To mask an alias would leave the unit free to start.
  [ -n "$digest" ] || file=/etc/systemd/system/$unit_id
}

is_init_script() { [ "${source_path#/etc/*init.d/}" != "$source_path" ]; }

# systemd does not watch what an init script starts, so the script is asked. Some have no "status".
has_lost_its_daemon() {
  [ "$active_state:$sub_state" = active:exited ] && is_init_script || return 1
  said=$(SYSTEMCTL_SKIP_REDIRECT=true _SYSTEMCTL_SKIP_REDIRECT=true "$source_path" status 2>&1) && return 1
  [ $? -le 3 ] && ! echo "$said" | grep -qi usage
}

# Its status is 0 for many states in which nothing starts the unit.
systemd_survey_enablement() { enablement=$(systemctl is-enabled -- "$unit_id" 2>/dev/null) || :; enablement=${enablement##*[[:space:]]}; }

systemd_reread() { systemctl daemon-reload; }

# Any user can ask systemd for a unit's Environment=, so the variables are in a file that only root reads.
systemd_render() {
  { echo "$HEADING." && with_environment systemd_variables; } >"$environment_text"
  printf '[Unit]\nAfter=network.target\nStartLimitIntervalSec=0\n\n[Service]\n'
  with_command systemd_command
  [ -z "$user" ] || echo "User=$user"
  # This setting has no quotes. The slash guards a last space or backslash.
  printf 'WorkingDirectory=%s/\n' "${folder%/}" | sed 's/%/%%/g'
  echo "EnvironmentFile=$file.env"
  ! is_job || { echo Type=oneshot; return; }
  cat <<END
ExecReload=/bin/sh -c 'kill -HUP \$\$MAINPID'
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
END
}

# Variables are expanded in the arguments, the program's own name among them, but not in its path.
systemd_command() {
  printf ExecStart=
  case $1 in *\$*) printf @ && escaped "$1" '' % && printf ' ' ;; esac
  separator=
  for word do printf %s "$separator" && escaped "$word" "\"\\" '%$' && separator=' '; done
  echo
}

systemd_variables() { for pair do printf %s= "${pair%%=*}" && escaped "${pair#*=}" "\"\\\`\$" '' raw && echo; done; }

is_pulled_in() { [ -n "$pullers" ]; }

# A unit also counts as enabled by an alias alone, or by the links of an earlier [Install].
needs_enabling() {
  case $enabled:$enablement in
  false:* | *:static | *:generated | *:transient) return 1 ;;
  *:enabled) [ "$manager" = systemd ] && { [ -n "$is_new" ] || ! is_pulled_in; } ;;
  esac
}

# A mask is enough, and leaves the unit as it was for when that is lifted.
needs_disabling() { [ "$enabled:$enablement" = false:enabled ] && [ "$state" != masked ]; }

# The states that enabling is sure to end. A unit that is yet to be written will be enabled if it says how.
is_disabled() {
  case $enablement in
  disabled | enabled-runtime) ;;
  linked*) has_install "$fragment" ;;
  '' | not-found | masked* | static) has_install "$unit_text" ;;
  *) false ;;
  esac
}

has_install() { grep -qsE '^[[:space:]]*(WantedBy|RequiredBy|UpheldBy)[[:space:]]*=[[:space:]]*[^[:space:]]' "$1"; }

systemd_enable() {
  systemctl enable --quiet "$name" || [ "$enablement" = enabled ] || fail "$name cannot be enabled."
  survey_unit
  survey_enablement
}

# install_links UNIT_FILE
# Prints where its [Install] has it linked.
install_links() {
  NAME=$name awk -F = '{ gsub(/[ \t\r]/, "", $1); count = split($2, units, /[ \t\r]+/) }
    $1 ~ /^(WantedBy|RequiredBy|UpheldBy|Alias)$/ {
      folder = $1 == "WantedBy" ? ".wants/" : $1 == "RequiredBy" ? ".requires/" : ".upholds/"
      for (i = 1; i <= count; i++) if (units[i] != "") print "/etc/systemd/system/" units[i] ($1 == "Alias" ? "" : folder ENVIRON["NAME"])
    }' "$1"
}

# "enable" only adds links, and "reenable" would also take those that someone has added by hand.
drop_former_links() {
  [ -f "$file" ] || return 0
  install_links "$unit_text" >"$scratch/links"
  for link in $(install_links "$file"); do
    { [ -L "$link" ] && ! grep -qxF -e "$link" "$scratch/links"; } || continue
    echo "$link $(readlink "$link")" >>"$UNDO/former-links"
    flush "$UNDO/former-links"
    rm "$link"
  done
}

restore_former_links() {
  [ ! -e "$UNDO/former-links" ] || while read -r link target; do mkdir -p "${link%/*}" && ln -sfn "$target" "$link"; done <"$UNDO/former-links"
}

# BusyBox's find has no -printf.
list_links() {
  local link=''
  find /etc/systemd/system -type l | while IFS= read -r link; do printf '%s ' "$link" && readlink "$link" || echo; done
}

# It also removes the link by which systemd finds a unit that is kept elsewhere.
systemd_disable() {
  ! is_applying || list_links | save_once targets
  target=$(readlink "/etc/systemd/system/$name") || :
  systemctl disable --quiet "$name" || fail "$name cannot be disabled."
  [ -z "$target" ] || [ -L "/etc/systemd/system/$name" ] || { ln -s "$target" "/etc/systemd/system/$name" && systemd_reread; }
  survey_unit
  survey_enablement
}

systemd_warn() {
  if [ "$state" = stopped ] && [ -n "$triggers" ]; then warn "$triggers can start $name again. Stop that too, or use ServiceState.MASKED."; fi
  # An init script's unit is made anew at each boot, from the links that update-rc.d has set.
  [ "$enabled:$enablement" != true:enabled ] || ! is_init_script || return 0
  case $enabled:$enablement:$fragment in
  false:masked* | false:*:) ;;
  false:*) [ "$pullers" = "$triggers" ] || warn "$name may still start at boot, since another unit wants it. ServiceState.MASKED prevents that." ;;
  *:generated:*) is_pulled_in || wont_start_at_boot "it is generated, and nothing wants it." ;;
  *:/run/* | *-runtime:*) wont_start_at_boot "it is set up in /run, which a reboot empties." ;;
  *) is_pulled_in || wont_start_at_boot "nothing wants it. Give it [Install] with WantedBy=multi-user.target." ;;
  esac
}

# "disable" would also take the links that were there, and "enable" would make some that were not.
systemd_restore_links() {
  if [ -e "$UNDO/enabled" ]; then
    case $old_enablement in '' | not-found | disabled) systemctl disable --quiet --no-reload "$name" 2>/dev/null || : ;; esac
    find "${file%/*}" -type l | while IFS= read -r link; do
      case "$link $(readlink "$link") " in *"/$name "*) grep -qxF -e "$link" "$UNDO/links" || rm -f "$link" ;; esac
    done
  elif [ -e "$UNDO/targets" ]; then
    units="$name $(systemctl cat "$name" 2>/dev/null | sed -n 's/^Also=//p' | tr '\n' ' ')"
    while read -r link target; do
      is_in "${link##*/}" "$units" || is_in "${target##*/}" "$units" || continue
      [ -L "$link" ] || { mkdir -p "${link%/*}" && ln -s "$target" "$link"; }
    done <"$UNDO/targets"
    # An init script has its links elsewhere.
    [ ! -e "/etc/init.d/${name%.service}" ] || systemctl enable --quiet --no-reload "$name"
  fi
}

systemd_restart() {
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

systemd_reload() { systemctl reload "$name"; }

systemd_stop() {
  is_down || systemctl stop "$name"
  systemctl reset-failed "$name" 2>/dev/null || :
}

systemd_mark_log() { log_start=$(date +%s); }

# systemd_log UNIT
systemd_log() {
  is_in "$verb" "check preview" || journalctl --sync 2>/dev/null || :
  journalctl --no-pager --quiet --lines 15 --output cat --unit "$1" ${log_start:+"--since=@$log_start"}
}
