# shellcheck shell=sh
# shellcheck disable=SC2034 # install.sh reads $stuck.
# What a journal calls to put the old files back. Journals on users' hosts call restore, unstage and remove_if_empty:
# their arguments must keep their meaning.

# restore DESTINATION INSTALLED|removed [BACKUP]
# INSTALLED is the digest of a file, or "link:" and a target.
restore() {
  beside=${1%/*}/${stage:?}
  [ -e "${undo:?}/swapping" ] && is_absent "$beside/${1##*/}" || return 0
  if [ "$2" = removed ]; then
    is_absent "$1" || return 0
  elif [ -n "${recovering:-}" ] && ! is_as_installed "$1" "$2"; then
    # Someone has changed it since, or it is already restored.
    return 0
  fi
  if [ $# = 2 ]; then
    rm -f "$1" || stuck=yes
  elif [ -L "$1" ] || [ -L "$3" ] || [ ! "$1" -ef "$3" ]; then
    # Moved by its own name into the folder: given a link to a folder as its target, mv would go inside.
    rm -rf "$beside.undo"
    mkdir -m 700 "$beside.undo" && { ln "$3" "$beside.undo" 2>/dev/null || copy_back "$3" "$beside.undo"; } &&
      mv -f "$beside.undo/${3##*/}" "${1%/*}/." || stuck=yes
    rm -rf "$beside.undo"
  fi
}

copy_back() { cp -a "$1" "$2" && { [ -L "$1" ] || sync -- "$2/${1##*/}" 2>/dev/null || sync; }; }

is_absent() { [ ! -e "$1" ] && [ ! -L "$1" ]; }

is_as_installed() {
  if [ -L "$1" ]; then [ "link:$(readlink "$1")" = "$2" ]; else [ "$(sha256sum 2>/dev/null <"$1")" = "$2  -" ]; fi
}

# restore_folder PATH MODE OWNER
restore_folder() {
  [ -e "$undo/swapping" ] || return 0
  [ -d "$1" ] || mkdir "$1" || stuck=yes
  [ "$(stat -c %u:%g "$1")" = "$3" ] || chown "$3" "$1" || stuck=yes
  [ "$(stat -c %a "$1")" = "$2" ] || chmod "00$2" "$1" || stuck=yes
}

unstage() { rm -rf "$@" 2>/dev/null || :; }

remove_if_empty() { rmdir "$@" 2>/dev/null || :; }

# flush_restored FOLDER...
flush_restored() { sync -- "$@" 2>/dev/null || :; }
