# shellcheck shell=dash
# What packages and repositories share: above all, running a package manager while others may hold its locks.

. ./kinds/system/system.sh
. ./supervise.sh

# What apt, dpkg, dnf, rpm and dnf5 say. rpm waits by itself only if it has a terminal.
LOCKED="Could not get lock|locked by another process|already locked by|transaction lock on .*temporarily unavailable"
LOCKED="$LOCKED|Failed to obtain rpm transaction lock"

find_manager() {
  # shellcheck disable=SC2034 # The scripts that include this one read it.
  if has apt-get; then manager=apt; elif has dnf; then manager=dnf; else fail "the host has neither apt nor dnf."; fi
}

# copy_whole FROM TO
# As write_whole, for a file or a link with its mode and owner.
copy_whole() {
  rm -f "$2.cdktf-provision"
  cp -Pp "$1" "$2.cdktf-provision"
  flush "$2.cdktf-provision"
  mv -f "$2.cdktf-provision" "$2"
  flush "${2%/*}"
}

# patiently COMMAND...
# Tries it for up to ten minutes while it meets a lock. Its last output is left in $scratch/output.
patiently() {
  give_up_at=
  while { LC_ALL=C supervise "$@" && true >"$scratch/succeeded"; } | tee "$scratch/output" | hide_lock_errors; do
    ! rm "$scratch/succeeded" 2>/dev/null || return 0
    has_said "$LOCKED" || return 1
    [ -n "$give_up_at" ] || say "waiting for another holder of the package manager's lock"
    [ "$(date +%s)" -lt "${give_up_at:=$(($(date +%s) + 600))}" ] ||
      fail "another process has held the package manager's lock for ten minutes."
    sleep 2
  done
}

# has_said PATTERN
has_said() { grep -qE "$1" "$scratch/output"; }

# fail_quoting WHAT_HAPPENED [WAY_ON]
# Adds the last error in $scratch/output, since a sequence's report repeats only this message. apt's last is often only that dpkg failed.
fail_quoting() {
  last_error=$(awk '{ sub(/[. \r]+$/, "") }
    /^E: (Sub-process|Some index files|Unable to fetch some)/ && error != "" { next }
    sub(/^(E|[Ee]rror|dpkg): +|^ *Problem[ 0-9]*: +/, "") && !/^warning/ { error = $0; if (/:$/ && (getline) > 0) { $1 = $1; error = error " " $0 } }
    sub(/^W: /, "") && !/^Some index files/ { warning = $0 }
    END { print error != "" ? error : warning }' "$scratch/output" 2>/dev/null) || :
  fail "$1${last_error:+: $last_error}. ${2:-Its own words are above.}"
}

hide_lock_errors() {
  while IFS= read -r text; do
    case $text in [EN]:*" lock"*) ;; *) say "$text" ;; esac
  done
}
