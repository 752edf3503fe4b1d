# shellcheck shell=dash
# Runs where Terraform does. Files that no other user can change or exchange.

. ./common.sh

# matches FIND_ARGUMENT...
# find looks at a path once, whereas a link can be swapped in between two tests of the shell's.
matches() { [ -n "$(PATH=$PATH:/usr/bin:/bin find "$@" 2>/dev/null)" ]; }

# Sets $temporary to TMPDIR without its links, or to /tmp if another user could rename what is in there.
# shellcheck disable=SC2034 # It is for the caller.
choose_temporary_folder() {
  temporary=/tmp
  case ${TMPDIR:-/tmp} in /tmp | [!/]*) return 0 ;; esac
  real=$(cd -P "$TMPDIR" 2>/dev/null && pwd) || return 0
  set -- "$real"
  while [ -n "${1%/*}" ]; do set -- "${1%/*}" "$@"; done
  find_own_ids
  matches "$@" -prune \( -type l -o ! -user 0 ! -user "$process_uid" -o \( -perm -020 -o -perm -002 \) ! -perm -1000 \) ||
    temporary=$real
}
