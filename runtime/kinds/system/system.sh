# shellcheck shell=dash
# The start of each script in this folder. The job folder's file "settings" assigns its variables.

. ./kinds/contract.sh

PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin
# Lists of names are split, and never matched against files.
set -f
# shellcheck source=/dev/null
. "$job/settings"

is_applying() { [ "$verb" = apply ] || [ "$verb" = finish ]; }

# The host is looked at before a change, during it and after it.
say_once() {
  ! grep -qsxF -e "$1" "$scratch/said-once" || return 0
  printf '%s\n' "$1" | tee -a "$scratch/said-once" >&2
}

warn() { say_once "warning: $*"; }

# lacks user|group NAME
lacks() {
  ! in_sequence || fail "the host has no $1 \"$2\". Create it first: write the member that makes it earlier in the sequence."
  fail "the host has no $1 \"$2\". Create it first."
}

# check_id TEXT
check_id() { case $1 in *[!0-9]* | 0?*) fail "$1 is not an id. Give a whole number, such as 2000." ;; esac }

group_field() { getent group "$1" | cut -d : -f "$2"; }

is_same_file() { [ -f "$1" ] && [ "$(sha256sum <"$1")" = "$(sha256sum <"$2")" ]; }

# remember NAME
# Keeps standard input in the work folder, for a later run.
remember() {
  cat >"$scratch/memory"
  flush "$scratch/memory"
  mv -f "$scratch/memory" "$work/$1"
  flush "$work"
}

recall() { [ ! -e "$work/$1" ] || cat "$work/$1" 2>/dev/null || :; }
