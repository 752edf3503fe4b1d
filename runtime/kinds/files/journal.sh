# shellcheck shell=dash
# shellcheck disable=SC2034 # rollback.sh reads $stuck.
# What a journal calls to put the old files back. Journals on users' hosts call restore, restore_folder, unstage,
# remove_if_empty and flush_restored: their arguments must keep their meaning.

. ./kinds/files/places.sh

# restore DESTINATION INSTALLED|removed [BACKUP [DRAFT]]
# INSTALLED is the digest of a file, or "link:" and a target. DRAFT is the text that an edit gave the file.
restore() {
  [ -e "${undo:?}/swapping" ] || return 0
  (look_at "$1" && put_back "$2" "${3:+$PWD/$3}" "${4:+$PWD/$4}") || stuck=yes
}

# restore_files FOLDER BACKUP_FOLDER|'' [INSTALLED NAME]...
# The same for many files. Those that are as the set left them go back together, and the others one by one.
restore_files() {
  [ -e "$undo/swapping" ] || return 0
  (put_back_batch "$@") || stuck=yes
}

put_back_batch() {
  folder=${1%/} backups=$2 stuck=
  shift 2
  back=$(put_back_untouched "$@" 2>/dev/null) || back=
  while [ $# != 0 ]; do
    case $back in *"/./$2/"*) ;; *) restore "$folder/$2" "$1" "${backups:+$backups/$2}" ;; esac
    shift 2
  done
  [ -z "$stuck" ]
}

# Prints /./NAME/ for each file that it has put back. No name has a newline.
put_back_untouched() {
  look_at "$folder"
  backups=${backups:+$PWD/$backups}
  enter "$folder" || return
  drop_undo_staging
  set -f
  IFS='
'
  present=
  wanted=
  names=
  while [ $# != 0 ]; do
    installed=$1 name=./$2
    shift 2
    is_absent "$staging_name/$name" || continue
    if [ -n "$backups" ] && { is_absent "$backups/$name" || [ "$name" -ef "$backups/$name" ]; }; then continue; fi
    if [ "$installed" = removed ]; then
      ! is_absent "$name" || names=$names$name$IFS
    elif [ -f "$name" ] && [ ! -L "$name" ]; then
      present=$present$name$IFS wanted="$wanted$installed  $name$IFS"
    fi
  done
  # shellcheck disable=SC2046,SC2086 # The lists are to be split.
  {
    [ -z "$present" ] || set -- $(sha256sum $present)
    for expected in $wanted; do
      [ "$expected" != "${1:-}" ] || names=$names${1#*  }$IFS
      [ $# = 0 ] || shift
    done
    [ -n "$names" ] || return
    if [ -z "$backups" ]; then rm -f $names; else in_undo_staging move_backups; fi && printf '/%s/' $names
  }
}

move_backups() {
  # shellcheck disable=SC2086 # The list is to be split.
  {
    for name in $names; do set -- "$@" "$backups/$name"; done
    ln "$@" . || { rm -f $names && cp -a "$@" . && { sync -f . || sync; }; } && mv -f $names ../.
  }
}

look_at() {
  destination=$1
  name=./${1##*/}
  copies_root=$PWD/${undo%/*}
  # Another release may be following the journal, with names of its own.
  staging_name=.cdktf-provision-${copies_root##*/}
}

put_back() {
  backup=$2
  if [ -n "$backup" ] && is_absent "$backup"; then
    warn_of "$destination cannot be put back: its copy is gone."
    answer not-undone
    return 0
  elif ! go_to "${destination%/*}" "${backup:+or make it}"; then
    keep_original
    return
  fi
  drop_undo_staging
  # Still staged, or never removed.
  is_absent "${staging_name:?}/$name" && { [ -L "$name" ] || [ -L "$backup" ] || [ ! "$name" -ef "$backup" ]; } || return 0
  if ! is_absent "$name" && found=$(content_of "$name") && [ "$found" != "$1  -" ]; then
    if [ -n "$backup" ] && [ "$found" = "$(content_of "$backup")" ]; then
      [ "$(stat -c %a:%u:%g "$name")" != "$(stat -c %a:%u:%g "$backup")" ] || return 0
    else
      yield_to_other_writer "$1" "$3" || return
    fi
  fi
  if [ -z "$backup" ]; then rm -f "$name"; else in_undo_staging move_backup; fi
}

# yield_to_other_writer INSTALLED DRAFT
# Both versions are kept. After an interrupted run the other writer may be a person, whose version stays in place.
yield_to_other_writer() {
  [ -n "${recovering:-}" ] && [ -z "$2" ] || set_aside || return
  if [ -n "$2" ] && undo_own_edit "$1" "$2"; then
    backup=$2.undone
  elif [ -n "${recovering:-}" ]; then
    keep_original
    exit
  fi
}

# go_to FOLDER [or make it]
go_to() {
  # Release 0.1's journals name files by way of links.
  if [ -n "${follows_links:-}" ]; then cd "$1/" 2>/dev/null; else enter "$1"; fi && return
  [ -n "${2:-}" ] && [ -n "$1" ] && go_to "${1%/*}" "$2" && mkdir "./${1##*/}" 2>/dev/null && enter "$1"
}

# Moved by its own name into the folder: given a link to a folder as its target, mv would go inside.
move_backup() { link_or_copy "$backup" "$name" && mv -f "$name" ../.; }

# in_undo_staging FUNCTION
in_undo_staging() {
  mkdir -m 700 "./$staging_name.undo" && cd -P . &&
    (enter "${PWD%/}/$staging_name.undo" && "$1")
  outcome=$?
  drop_undo_staging
  return "$outcome"
}

# A rollback that was killed may have left it, with nothing more to put back.
drop_undo_staging() { is_absent "./$staging_name.undo" || rm -rf "./$staging_name.undo"; }

# undo_own_edit INSTALLED DRAFT
# Writes DRAFT.undone: the copy of the file without the set's edit. Fails if the two changes touch each other.
undo_own_edit() {
  [ -f "$copy" ] && [ ! -L "$copy" ] && [ "$(content_of "$2")" = "$1  -" ] || return
  [ "$(tr -d '\000' <"$copy" | wc -c)" = "$(wc -c <"$copy")" ] || return
  rm -f "$2.undone"
  cp -a "$backup" "$2.undone" && chmod u+w "$2.undone" || return
  # The line count tells the three apart, and each gets a last line, which may be empty.
  for each in "$backup" "$2" "$copy"; do wc -l <"$each" && cat "$each" && echo; done |
    LC_ALL=C awk -f "$programs/merge.awk" >"$2.undone" && chmod "$(stat -c %a "$backup")" "$2.undone" && flush_restored "$2.undone" &&
    warn_of "only the set's own edit of $destination is undone."
}

set_aside() {
  keep_copy "$name" edited && warn_of "$destination was written to during the run; that version is in $copy"
}

keep_original() {
  [ -z "$backup" ] || { keep_copy "$backup" found && warn_of "$destination is not put back; its old version is in $copy" && answer not-undone; }
}

# keep_copy FILE edited|found
# Sets $copy. A folder is moved there.
keep_copy() {
  copy=$copies_root/$2/${started:-$$}-undone$destination
  until is_absent "$copy"; do copy=$copy~; done
  (umask 077 && mkdir -p "${copy%/*}") || return
  if [ -d "$1" ] && [ ! -L "$1" ]; then mv "$1" "$copy"; else link_or_copy "$1" "$copy"; fi || return
  sync -f "${copy%/*}" 2>/dev/null || sync
}

link_or_copy() { ln "$1" "$2" 2>/dev/null || { cp -a "$1" "$2" && { [ -L "$1" ] || sync -d -- "$2" 2>/dev/null || sync; }; }; }

# Prints what INSTALLED would be, then two spaces and a dash.
content_of() {
  if [ -L "$1" ]; then
    printf link: && readlink -n "$1" && echo '  -'
  elif [ -f "$1" ]; then
    sha256sum 2>/dev/null <"$1" || :
  fi
}

# The terminal may be gone.
warn_of() { printf 'warning: %s\n' "$1" 2>/dev/null || :; }

# restore_folder PATH MODE OWNER
restore_folder() {
  [ -e "$undo/swapping" ] || return 0
  (
    look_at "$1"
    go_to "${1%/*}" "or make it" || exit 0
    is_absent "$name" || { [ -d "$name" ] && [ ! -L "$name" ]; } || { set_aside && rm -f "$name"; } || exit
    [ -d "$name" ] || mkdir "$name" || exit
    [ "$(stat -c %a:%u:%g "$name")" != "$2:$3" ] || exit 0
    [ "$(id -u)" != 0 ] || { enter "$1" && name=.; } || exit
    [ "$(stat -c %u:%g "$name")" = "$3" ] || chown "$3" "$name" || exit
    chmod "00$2" "$name"
  ) || stuck=yes
}

# restore_attributes FOLDER MODE OWNER set_mode|chmod_files LIST|'' ./NAME...
# With a LIST of their fingerprints, another user could write to the files meanwhile. What that user wrote must not pass
# for the old owner's, nor run with the old owner's rights.
restore_attributes() {
  [ -e "$undo/swapping" ] || return 0
  (put_back_attributes "$@") || stuck=yes
}

put_back_attributes() {
  old_mode=$2 owner=$3 setter=$4 list=$5
  [ -z "$list" ] || noted=$(cat "$undo/$list") || noted=
  enter "$1" || exit 0
  shift 5
  for name do
    shift
    [ -L "$name" ] || [ ! -f "$name" ] || set -- "$@" "$name"
  done
  if is_as_noted "$@"; then give_back "$@"; else give_back_singly "$@"; fi
}

give_back_singly() {
  all_given=0
  for each do
    if is_as_noted "$each"; then give_back "$each"; else withhold "$each"; fi || all_given=1
  done
  return "$all_given"
}

# The other user can write until the chown, so a special bit needs a second look.
give_back() {
  [ $# != 0 ] || return 0
  set_owner "$owner" "$@" || return
  case $old_mode in 0*) ;; *) is_as_noted "$@" || { withhold "$@"; return; } ;; esac
  [ -z "$(find "$@" -prune ! -perm "$old_mode" 2>/dev/null)" ] || "$setter" "$old_mode" "$@"
}

withhold() {
  for name do
    warn_of "${PWD%/}/${name#./} was changed while another user could write to it, so it does not get back its owner $owner, or any special bit of its mode $old_mode."
  done
  answer withheld
  "$setter" "0${old_mode#?}" "$@"
}

is_as_noted() {
  [ -n "$list" ] && [ $# != 0 ] || return 0
  now=$(fingerprints "$old_mode" "$@")
  line_end='
'
  [ -n "$now" ] && case $noted$line_end in *"$now$line_end"*) ;; *) false ;; esac
}

# fingerprints MODE ./NAME...
# A tree may hold a database, so large files go by their size and time. Large is 1 MiB, or 1 GiB for a program.
fingerprints() {
  if [ $((0$1 & 07111)) = 0 ]; then most_kib=1024; else most_kib=1048576; fi
  shift
  find "$@" -prune -type f -size "+${most_kib}k" -exec stat -c '%i %s %y  %n' {} + 2>/dev/null
  find "$@" -prune -type f ! -size "+${most_kib}k" -exec sha256sum {} + 2>/dev/null
}

unstage() { rm -rf "$@" 2>/dev/null || :; }

remove_if_empty() { rmdir "$@" 2>/dev/null || :; }

# flush_restored PATH...
flush_restored() { sync -d -- "$@" 2>/dev/null || :; }
