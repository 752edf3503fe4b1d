# shellcheck shell=sh
# Usage: sh service.sh JOB_FOLDER [SET_ID...]
#
# Keeps the systemd unit $name enabled and running. The file "unit" may hold its text. It is restarted if that, or one of
# the sets, has changed since the last time that it came up.

. ./system/claims.sh
. ./system/systemd.sh

claims_sort=service

main() {
  check_settings
  lock_machine "$name"
  own_claims | record_claims
  read_claims
  # It keeps the name that was given, even if that is an alias.
  memory=service-$name
  ! is_unit_different || install_unit
  describe_inputs "$@" >"$job/inputs"
  recall "$memory" >"$job/known"
  survey_unit
  if is_stale || [ "$(property NeedDaemonReload)" != no ]; then
    systemctl daemon-reload
    survey_unit
  fi
  check_loaded
  name=$(property Id)
  survey_enablement
  ! needs_enabling || enable_unit
  warn_unless_started_at_boot
  if is_stale || ! is_up; then bring_up; else say "$name is running"; fi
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
}

unit_digest() { sha256sum <"$job/unit" | cut -c -64; }

own_claims() { [ ! -e "$job/unit" ] || printf '%s\n' "unit $name $(unit_digest)"; }

is_unit_different() { [ -e "$job/unit" ] && ! is_same_file "$file" "$job/unit"; }

describe_inputs() {
  [ ! -e "$job/unit" ] || sha256sum <"$job/unit"
  for id do echo "$id $(grep -s '^changed' "$work/sets/$id/manifest" || :)"; done
}

is_stale() {
  grep -qx owed "$job/known" || awk 'FILENAME == ARGV[1] { known[$0]; next } !($0 in known) { found = 1 } END { exit !found }' \
    "$job/known" "$job/inputs"
}

# Until it has come up, a restart is owed, whatever the next run's inputs are. A unit that keeps crashing looks active.
owe_restart() { { recall "$memory" | grep -vx owed || :; echo owed; } | remember "$memory"; }

# What another step has noted of its own sets and unit stays.
remember_inputs() {
  awk '$0 != "owed" && !seen[$2 == "-" ? "unit" : $1]++' "$job/inputs" "$job/known" | remember "$memory"
}

install_unit() {
  require_agreement unit "$name" "$(unit_digest)" "this would replace $file"
  [ ! -d "$file" ] || fail "$file is a folder. Move it away."
  [ ! -L "$file" ] || say "replacing the link $file, which led to $(readlink "$file")"
  owe_restart
  write_whole "$file" <"$job/unit"
  ! has restorecon || restorecon "$file" || :
  say "installed $file"
}

bring_up() {
  if is_up; then say "restarting $name"; else say "starting $name"; fi
  owe_restart
  restart_unit
  check_it_stays_up
}

# shellcheck disable=SC2046 # These are ids.
case $1 in apply | finish) main $(sed -n 's|^[^ ]* sets/\([^ ]*\).*|\1|p' "$job/follows" 2>/dev/null) ;; esac
true >"$job/recheck"
