# shellcheck shell=sh
# Usage: sh service.sh JOB_FOLDER [SET_ID...]
#
# Keeps the systemd unit $name enabled and running. The file "unit" may hold its text. It is restarted if that, or one of
# the sets, has changed since the last time that it came up.

. ./system/system.sh

main() {
  case $name in '' | -* | *[!A-Za-z0-9:_.@\\-]*) fail "\"$name\" is not the name of a unit." ;; esac
  case $name in *.service | *.socket | *.timer | *.path | *.mount | *.target) ;; *) name=$name.service ;; esac
  if ! has systemctl || [ ! -d /run/systemd/system ]; then fail "the host does not run systemd."; fi
  require_root "manage services"
  [ ! -e "$job/unit" ] || install_unit
  describe_inputs "$@" >"$job/inputs"
  recall "service-$name" >"$job/known"
  is_stale=
  [ ! -s "$job/inputs" ] || ! grep -qvxF -f "$job/known" "$job/inputs" || is_stale=yes
  [ -z "$is_stale" ] && [ "$(property NeedDaemonReload)" = no ] || systemctl daemon-reload
  [ "$(property LoadState)" != not-found ] || fail "the host has no unit $name. Give unit, or install its package first."
  systemctl is-enabled --quiet "$name" || systemctl enable --quiet "$name"
  if [ -n "$is_stale" ] || [ "$(property ActiveState)" != active ]; then bring_up; else say "$name is running"; fi
  remember "service-$name" <"$job/inputs"
}

property() { systemctl show --property "$1" --value "$name"; }

install_unit() {
  file=/etc/systemd/system/$name
  [ "$(sha256sum 2>/dev/null <"$file")" != "$(sha256sum <"$job/unit")" ] || return 0
  # Until it has come up with this unit, a restart is owed.
  remember "service-$name" </dev/null
  cat "$job/unit" >"$file.cdktf-provision"
  flush "$file.cdktf-provision"
  mv -f "$file.cdktf-provision" "$file"
  flush /etc/systemd/system
  ! has restorecon || restorecon "$file" || :
  say "installed $file"
}

describe_inputs() {
  [ ! -e "$job/unit" ] || sha256sum <"$job/unit"
  for id do echo "$id $(grep -s '^changed' "$work/sets/$id/manifest" || :)"; done
}

bring_up() {
  if [ "$(property ActiveState)" = active ]; then say "restarting $name"; else say "starting $name"; fi
  systemctl reset-failed "$name" 2>/dev/null || :
  systemctl restart "$name" || give_up "did not start"
  first=$(property InvocationID)
  sleep 3
  case $(property ActiveState):$(property Type):$(property Result) in
  active:*) [ "$(property InvocationID)" = "$first" ] || give_up "did not stay up" ;;
  inactive:oneshot:success) ;;
  *) give_up "did not stay up" ;;
  esac
}

give_up() {
  journalctl --sync 2>/dev/null || :
  fail "$name $1. Its last log lines:
$(journalctl --no-pager --quiet --lines 15 --output cat --unit "$name" 2>&1)"
}

main "$@"
