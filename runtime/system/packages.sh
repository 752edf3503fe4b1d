# shellcheck shell=sh
# shellcheck disable=SC2154 # The settings assign them.
# Usage: sh packages.sh JOB_FOLDER
#
# Installs and removes packages with apt or dnf. The settings give $install, of NAME or NAME=VERSION, and $remove.

. ./system/system.sh
. ./supervise.sh

main() {
  set -f
  for package in $install $remove; do
    case $package in [!A-Za-z0-9]* | *[!A-Za-z0-9+._:~^=-]* | *-) fail "\"$package\" is not the name of a package." ;; esac
  done
  if has apt-get; then manager=apt; elif has dnf; then manager=dnf; else fail "the host has neither apt nor dnf."; fi
  find_work
  if [ -z "$missing$unwanted" ]; then
    say "the packages are as wanted"
    return
  fi
  require_root "change packages"
  [ -z "$missing" ] || say "installing$missing"
  [ -z "$unwanted" ] || say "removing$unwanted"
  ! has setsid || detach=setsid
  "${manager}_change" || fail "$manager failed. Its own words are above."
  find_work
  [ -z "$missing$unwanted" ] || fail "$manager has finished, but these are not as wanted:$missing$unwanted"
}

find_work() {
  missing=
  unwanted=
  for package in $install; do "${manager}_provides" "$package" || missing="$missing $package"; done
  for package in $remove; do ! "${manager}_has" "$package" || unwanted="$unwanted $package"; done
}

apt_has() {
  # shellcheck disable=SC2016 # These are dpkg's own variables.
  dpkg-query -W -f '${db:Status-Status} ${Version}\n' "${1%%=*}" 2>/dev/null |
    WANTED=$1 awk 'BEGIN { pinned = split(ENVIRON["WANTED"], wanted, "=") > 1 }
      $1 == "installed" && (!pinned || $2 "" == wanted[2]) { found = 1 } END { exit !found }'
}

apt_provides() {
  # shellcheck disable=SC2016 # These are dpkg's own variables.
  apt_has "$1" || dpkg-query -W -f '${db:Status-Status}, ${Provides},\n' | grep '^installed' | grep -qF -e ", $1," -e ", $1 ("
}

apt_change() {
  export DEBIAN_FRONTEND=noninteractive APT_LISTCHANGES_FRONTEND=none NEEDRESTART_MODE=l UCF_FORCE_CONFFOLD=1
  # shellcheck disable=SC2086 # The list is to be split.
  set -- -y -q --allow-downgrades -o APT::Cmd::Pattern-Only=true -o Dpkg::Use-Pty=0 \
    -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold install $missing
  for package in $unwanted; do set -- "$@" "$package-"; done
  # An index is refreshed only if it lacks a package, or names one that the mirror no longer has.
  if apt-get --simulate "$@" >/dev/null 2>&1; then
    patiently apt-get "$@" && return
    grep -q 'Failed to fetch\|Unable to fetch' "$job/output" || return
  fi
  say "refreshing the index"
  patiently apt-get -q update || :
  patiently apt-get "$@"
}

# patiently COMMAND...
# Waits up to ten minutes for another holder of a lock, and finishes what an interrupted dpkg has left.
patiently() {
  tries=0
  while { LC_ALL=C supervise "$@" && true >"$job/succeeded"; } | tee "$job/output" | hide_lock_errors; do
    ! rm "$job/succeeded" 2>/dev/null || return 0
    tries=$((tries + 1))
    if [ "$tries" = 300 ]; then
      fail "another process has held the package manager's lock for ten minutes."
    elif grep -q 'Could not get lock' "$job/output"; then
      [ "$tries" != 1 ] || say "waiting for another holder of the package manager's lock"
      sleep 2
    elif grep -q 'dpkg was interrupted' "$job/output"; then
      supervise dpkg --force-confdef --force-confold --configure -a || return
    else
      return 1
    fi
  done
}

hide_lock_errors() {
  while IFS= read -r text; do
    case $text in [EN]:*" lock"*) ;; *) say "$text" ;; esac
  done
}

rpm_name() { case $1 in *=*) echo "${1%%=*}-${1#*=}" ;; *) echo "$1" ;; esac }

dnf_has() { rpm -q --quiet "$(rpm_name "$1")"; }

dnf_provides() { dnf_has "$1" || rpm -q --quiet --whatprovides "$1"; }

# dnf waits for its lock, and rpm keeps edited configuration, by themselves.
dnf_change() {
  # shellcheck disable=SC2086 # The list is to be split.
  [ -z "$unwanted" ] || supervise dnf -y remove $unwanted || return
  [ -n "$missing" ] || return 0
  set --
  for package in $missing; do set -- "$@" "$(rpm_name "$package")"; done
  supervise dnf -y install "$@" && return
  say "refreshing the index"
  supervise dnf -y --refresh install "$@"
}

main
