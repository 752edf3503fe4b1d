# shellcheck shell=dash
# shellcheck disable=SC2034 # install.sh reads $failure.
# What the planner's scripts call to get new files ready, and to save the old ones.

. ./kinds/files/plan.sh
. ./kinds/files/journal.sh

# back_up FOLDER FILE...
# A link needs no space and keeps everything about the file, but cannot cross file systems.
back_up() {
  folder=$1
  shift
  ln "$@" "$folder" 2>/dev/null && return
  remove_namesakes "$@"
  cp -a "$@" "$folder"
  flush_disks "$folder"
}

# Some of the links may have been made. The folder also holds the files of earlier calls.
remove_namesakes() {
  for file do
    shift
    set -- "$@" "$folder/${file##*/}"
  done
  rm -f "$@"
}

make_private_folders() (umask 077 && mkdir -p "$@")

# confirm_unchanged FILE DIGEST MODE:UID:GID SHOWN_AS
# A draft replaces the whole file, so that must still be the one that was read.
confirm_unchanged() {
  [ "$(content_of "$1") $(stat -c %a:%u:%g "$1")" != "$2  - $3" ] || return 0
  failure="$4 was changed by something else while it was being edited. Apply again"
  exit 1
}

# note_contents LIST MODE ./NAME...
note_contents() {
  list=$work/$undo/$1
  shift
  printf '%s\n' "$(fingerprints "$@")" >>"$list"
}

# rewrite BACKUP DRAFT STAGED
# By way of a copy, which has the file's ACLs and other attributes.
rewrite() { cp -a "$1" "$3" && chmod u+w "$3" && cat "$2" >"$3"; }

# copy_acls STAGING_FOLDER BACKUP...
# Makes an empty file with the ACL of each, for the new content to be written into. BusyBox knows no ACLs.
copy_acls() {
  folder=$1
  shift
  cp --attributes-only --preserve=mode "$@" "$folder" 2>/dev/null || return 0
  [ "$uid" = 0 ] || find "$folder" -type f ! -perm -200 -exec chmod u+w {} +
}

# flush_disks PATH...
# For many files, one flush of their file system is quicker than one of each.
flush_disks() { sync -f -- "$@" 2>/dev/null || sync; }

# relabel PATH...
# Under SELinux, a file keeps the label of the place where it was staged.
relabel() { ! has restorecon || restorecon -i -- "$@" || :; }
