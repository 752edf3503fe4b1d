# shellcheck shell=sh
# Running a package manager while others may hold its locks.

. ./system/system.sh
. ./supervise.sh

# What apt, dpkg, dnf, rpm and dnf5 say. rpm waits by itself only if it has a terminal.
LOCKED="Could not get lock|locked by another process|already locked by|transaction lock on .*temporarily unavailable"
LOCKED="$LOCKED|Failed to obtain rpm transaction lock"

# patiently COMMAND...
# Tries it for up to ten minutes while it meets a lock. Its last output is left in $job/output.
patiently() {
  give_up_at=
  while { LC_ALL=C supervise "$@" && true >"$job/succeeded"; } | tee "$job/output" | hide_lock_errors; do
    ! rm "$job/succeeded" 2>/dev/null || return 0
    has_said "$LOCKED" || return 1
    [ -n "$give_up_at" ] || say "waiting for another holder of the package manager's lock"
    [ "$(date +%s)" -lt "${give_up_at:=$(($(date +%s) + 600))}" ] ||
      fail "another process has held the package manager's lock for ten minutes."
    sleep 2
  done
}

# has_said PATTERN
has_said() { grep -qE "$1" "$job/output"; }

hide_lock_errors() {
  while IFS= read -r text; do
    case $text in [EN]:*" lock"*) ;; *) say "$text" ;; esac
  done
}
