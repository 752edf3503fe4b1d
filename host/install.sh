# shellcheck shell=sh
# Usage: sh install.sh WORK_FOLDER JOB_NAME SET_ID
#
# Makes the host match a set of files: survey, plan, stage, swap, validate, commit, then the commands that are owed.
# jobs/JOB_NAME holds the spec and plan.awk. The planner does the thinking, and writes scripts that call the functions
# below with many files at a time: starting a process per file would take most of the run.

set -eu
login_folder=$PWD
login_umask=$(umask)
umask 022
cd "$1"
job=jobs/$2
set_id=$3
manifest=sets/$set_id/manifest
scratch=sets/$set_id/scratch
# While this folder holds a manifest, its journal says how to put the old files back.
undo=sets/$set_id/undo
# New files wait in a folder of this name beside their destination, so that each arrives by one rename.
stage=.cdktf-provision-$set_id
uid=$(id -u)
gid=$(id -g)
newline='
'

main() {
  # The login shell holds the lock, but this process can outlive it.
  hold locks/files
  on_exit clean_up
  recover
  rm -rf "$undo" "$scratch"
  mkdir -p "$scratch/sources" "$scratch/undo"

  plan survey survey
  run survey
  plan install stage swap report validate tidy commands undo/journal undo/manifest

  mv "$scratch/undo" "$undo"
  failure="the files could not be staged"
  run stage
  failure="the files could not be moved into place"
  true >"$undo/swapping"
  run swap
  failure="the run was interrupted"
  run report
  run validate
  mv -f "$undo/manifest" "$manifest"

  rm -rf "$undo"
  run tidy
  run commands
}

# plan PHASE OUTPUT...
plan() {
  printf '%s\n' "inbox/$set_id"-* >"$scratch/uploads"
  printf '%s\n' sets/*/manifest sets/*/undo/manifest >"$scratch/manifests"
  LC_ALL=C awk -v phase="$1" -v job="$job" -v set_id="$set_id" -v stage="$stage" -v uid="$uid" -v gid="$gid" \
    -f "$job/plan.awk" || exit 1
  shift
  # Not every awk reports a failed write.
  [ "$(cd "$scratch" && tail -q -n 1 "$@")" = "$(for _; do echo '# end'; done)" ] ||
    fail "cannot write to the work folder. Is the disk full?"
}

# shellcheck source=/dev/null
run() { . "./$scratch/$1"; }

# --- Survey. A source that is missing or damaged is left for the planner to report.

# unpack ARCHIVE FOLDER
unpack() {
  mkdir "$2"
  [ -f "$1" ] || return 0
  # GNU tar would otherwise convert names to the locale's character set.
  if ! problem=$(LC_ALL=C tar -xzof "$1" -C "$2" 2>&1) && gzip -t <"$1" 2>/dev/null; then
    fail "cannot unpack the files. Is the disk full?$newline${problem%%"$newline"*}"
  fi
}

# decode BASE64_FILE TARGET
decode() {
  [ -f "$1" ] || return 0
  if ! base64 -d <"$1" >"$2" && base64 -d <"$1" >/dev/null 2>&1; then
    fail "cannot unpack the files. Is the disk full?"
  fi
}

# survey PATH...
survey() {
  position=0
  files=
  for path do
    position=$((position + 1))
    if [ -d "$path" ]; then
      if [ -w "$path" ]; then echo folder; else echo locked; fi
    elif [ -L "$path" ]; then
      echo link
    elif [ ! -e "$path" ]; then
      echo absent
    elif [ ! -f "$path" ]; then
      echo special
    elif [ ! -r "$path" ]; then
      echo unreadable
    else
      echo file
      # By position: adding to "$@" would copy all of it each time.
      files="$files \"\${$position}\""
    fi
  done >>"$scratch/kinds"
  [ -n "$files" ] || return 0
  eval "set -- $files"
  sha256sum "$@" >>"$scratch/digests"
  stat -c '%a:%u:%g:%d.%i:%G' "$@" >>"$scratch/attributes"
}

# look_up USER
look_up() { echo "$(id -u "$1" 2>/dev/null):$(id -g "$1" 2>/dev/null)" >>"$scratch/users"; }

# --- Stage and roll back.

# back_up FOLDER FILE...
# A link needs no space and keeps everything about the file, but cannot cross file systems.
back_up() {
  folder=$1
  shift
  ln "$@" "$folder" 2>/dev/null && return
  rm -rf "$folder"
  mkdir "$folder"
  cp -a "$@" "$folder"
}

# restore DESTINATION DIGEST_INSTALLED|removed [BACKUP]
# Journals on users' hosts call restore, unstage and remove_if_empty: their arguments must keep their meaning.
restore() {
  beside=${1%/*}/$stage
  [ -e "$undo/swapping" ] && [ ! -e "$beside/${1##*/}" ] || return 0
  if [ "$2" = removed ]; then
    [ ! -e "$1" ] && [ ! -L "$1" ] || return 0
  elif [ -n "${recovering:-}" ] && [ "$(sha256sum 2>/dev/null <"$1")" != "$2  -" ]; then
    # Someone has changed it since, or it is already restored.
    return 0
  fi
  if [ $# = 2 ]; then
    rm -f "$1" || stuck=yes
  elif [ ! "$1" -ef "$3" ]; then
    rm -f "$beside.undo"
    { ln "$3" "$beside.undo" 2>/dev/null || cp -a "$3" "$beside.undo"; } && mv -f "$beside.undo" "$1" || stuck=yes
  fi
}

unstage() { rm -rf "$@" 2>/dev/null || :; }

remove_if_empty() { rmdir "$@" 2>/dev/null || :; }

roll_back() {
  stuck=
  # shellcheck source=/dev/null
  . "./$undo/journal"
  [ -z "$stuck" ] || return 1
  rm -f "$undo/manifest"
  rm -rf "$undo"
}

recover() {
  [ -e "$undo/manifest" ] || return 0
  say "undoing an interrupted run"
  recovering=yes
  failure="the interrupted run could not be undone"
  roll_back || exit 1
  recovering=
}

clean_up() {
  # First, since a rollback may need the space.
  rm -rf "$scratch"
  if [ -e "$undo/manifest" ]; then
    if roll_back; then
      say "error: $failure. The old files are in place." >&2
    else
      say "error: $failure, and some old files could not be put back. The next apply will try again." >&2
    fi
    [ "$status" != 0 ] || status=1
  fi
  unlock
}

# --- Commands.

# run_commands DIGEST
run_commands() {
  words=$(base64 -d <"$scratch/sources/$1") || return
  eval "script_of sh $words" >"$scratch/script" || return
  script=$PWD/$scratch/script
  (cd "$login_folder" && umask "$login_umask" && exec sh "$script") </dev/null
}

# validate DIGEST
validate() {
  say "running validate"
  run_commands "$1" && return
  failure="validate failed with exit status $?"
  exit 1
}

# settle NAME DIGEST
settle() {
  say "running $1"
  run_commands "$2" || fail "$1 failed with exit status $?. The files are installed, and the next apply runs it again."
  printf 'done\t%s\n' "$2" >>"$manifest"
}

main
