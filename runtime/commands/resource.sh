# shellcheck shell=sh
# Usage: sh resource.sh JOB_FOLDER VERB
#
# A user's own kind: see steps/contract.sh. The job folder holds the jobs "check" and "apply" and a digest of
# their "environment", and may hold "undo", "remove", "user" and the folder "files".

. ./steps/contract.sh
. ./supervise.sh

FILES=$job/files
user=
loose=

main() {
  # There is nothing to heal, and a sequence may have undone the user by now.
  case $1 in heal | healed) return ;; esac
  on_exit clean_up
  [ ! -e "$job/user" ] || move_folders
  made=$record/made$user
  export UNDO MEMORY FILES
  follow_contract "$1"
}

clean_up() { [ -z "$loose" ] || drop_folder "$loose/files"; rm -rf ${loose:+"$loose"}; }

# The work folder is closed to other users. Root only makes these, and leaves what is in them to the user.
move_folders() {
  user=$(id -u -- "$(cat "$job/user")" 2>/dev/null) || fail "the host has no user \"$(cat "$job/user")\". Create it first, in an earlier step."
  place=/var/lib/cdktf-provision/resources/$(first_name "$record")-$user
  UNDO=$place/undo
  MEMORY=$place/memory
  loose=$(mktemp -d /tmp/cdktf-provision.XXXXXX)
  cp -R "$FILES" "$loose/files"
  chmod 700 "$loose/files"
  chown -R "$user" "$loose/files"
  chmod 711 "$loose"
  FILES=$loose/files
}

make_folders() {
  [ -z "$user" ] || mkdir -p "$place"
  (umask 077 && mkdir -p "$record/undo" "$UNDO" "$MEMORY")
  [ -z "$user" ] || chown "$user" "$UNDO" "$MEMORY"
}

drop_folder() {
  [ -e "$1" ] || return 0
  [ -z "$user" ] || run_as=$(cat "$job/user") as_user rm -rf "$1" 2>/dev/null || :
  rm -rf "$1"
  [ -z "$user" ] || rmdir "$place" 2>/dev/null || :
}

read_saved() { run_as=${user:+$(cat "$job/user")} as_user cat "$1"; }

check() {
  rm -f "$job/cause"
  run_here run.sh check quietly && return
  if failed_to_answer $?; then exit 1; fi
  rm -f "$job/cause"
  difference=$(head -n 1 "$job/said" | head -c 200 | tr '\t\r\000' '   ')
  differs "${difference:=check failed}" "apply, because $difference"
}

apply() {
  say "$(cat "$job/differences")"
  can_undo || { echo "It has no undo, so what apply did stays." >"$job/outcome" && note_made; }
  run_here run.sh apply quietly
  flush_disks_of "$MEMORY"
}

flush_disks_of() { [ -z "$(ls -A "$1")" ] || sync -f "$1" 2>/dev/null || sync; }

leave_as_is() {
  say "as wanted"
  true >"$job/recheck"
}

can_undo() { [ -e "$job/undo" ]; }

# If its first change has gone without a trace, what it remembers is of no change.
undo() {
  run_here run.sh undo
  [ -e "$made" ] || [ -e "$UNDO/not-undone" ] || drop_folder "$MEMORY"
}

# With another environment, remove could name a thing that was only found. So it stays as of the last real change.
when_committed() {
  if [ -e "$job/changed" ] || [ "$(head -n 1 "$made" 2>/dev/null)" = "# $(cat "$job/environment")" ]; then note_made; fi
}

note_made() {
  {
    echo "# $(cat "$job/environment")"
    [ ! -e "$job/kept" ] || [ ! -e "$job/remove" ] || cat "$job/remove"
  } >"$made.next"
  flush "$made.next"
  mv -f "$made.next" "$made"
  flush "$record"
}

remove() {
  if [ "$(sed -n 2p "$made" 2>/dev/null)" ]; then
    cp "$made" "$job/remove"
    run_here run.sh remove
  else
    say "it stays: this step is not known to have made it"
  fi
}

main "$1"
