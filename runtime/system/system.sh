# shellcheck shell=sh
# The start of each script in this folder. The job folder's file "settings" assigns its variables.

. ./program.sh

PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin
work=$PWD/.cdktf-provision
umask 022
# Lists of names are split, and never matched against files.
set -f
# shellcheck source=/dev/null
. "$job/settings"

is_root() { [ "$(id -u)" = 0 ]; }

# require_root WHAT_FOR
require_root() { is_root || fail "only root can $1. Set sudo: true."; }

warn() { say "warning: $*" >&2; }

# is_in WORD LIST
is_in() { case " $2 " in *" $1 "*) return 0 ;; *) return 1 ;; esac }

is_same_file() { [ -f "$1" ] && [ "$(sha256sum <"$1")" = "$(sha256sum <"$2")" ]; }

# write_whole FILE
# Puts standard input there, all of it or none. The folder must be one that no other user can change.
write_whole() {
  cat >"$1.cdktf-provision"
  flush "$1.cdktf-provision"
  mv -f "$1.cdktf-provision" "$1"
  flush "${1%/*}"
}

# remember NAME
# Keeps standard input in the work folder, for a later run.
remember() {
  cat >"$job/memory"
  flush "$job/memory"
  mv -f "$job/memory" "$work/$1"
  flush "$work"
}

recall() { cat "$work/$1" 2>/dev/null || :; }
