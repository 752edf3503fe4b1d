# shellcheck shell=dash
# Usage: sh resource.sh JOB_FOLDER VERB
#
# A user's own kind: see kinds/contract.sh. The job folder holds the jobs "check" and "apply" and a digest of
# their "environment", and may hold "undo", "remove", "user" and the folder "files".

. ./kinds/contract.sh
. ./supervise.sh

FILES=$job/files
user=
loose=

main() {
  # There is nothing to heal, and a sequence may have undone the user by now.
  case $1 in heal | healed | skip) return ;; esac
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
  forget_answer cause
  run_here run.sh check quietly && return
  if failed_to_answer $?; then exit 1; fi
  forget_answer cause
  difference=$(head -n 1 "$answers/said" | head -c 200 | tr '\t\r\000' '   ')
  differs "${difference:=check failed}" "apply, because $difference"
}

apply() {
  say "$(cat "$scratch/differences")"
  can_undo || { answer no-undo && note_made; }
  run_here run.sh apply quietly
  flush_disks_of "$MEMORY"
}

flush_disks_of() { [ -z "$(ls -A "$1")" ] || sync -f "$1" 2>/dev/null || sync; }

leave_as_is() {
  say "as wanted"
  answer recheck
}

can_undo() { [ -e "$job/undo" ]; }

# If its first change has gone without a trace, what it remembers is of no change.
undo() {
  run_here run.sh undo
  [ -e "$made" ] || [ -e "$UNDO/not-undone" ] || drop_folder "$MEMORY"
}

# With another environment, remove could name a thing that was only found. So it stays as of the last real change.
when_committed() {
  if has_answer changed || [ "$(head -n 1 "$made" 2>/dev/null)" = "# $(cat "$job/environment")" ]; then note_made; fi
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

has_made_it() { [ -n "$(sed -n 2p "$made" 2>/dev/null)" ]; }

has_own_work() { has_made_it && ! find_heir; }

remove() {
  if ! has_made_it; then
    say "it stays: this step is not known to have made it"
  elif find_heir; then
    say "it stays, since $(cat "$heirs_inputs/name" 2>/dev/null || echo "another step") wants it"
    echo "$heir" >"$scratch/heir"
  else
    cp "$made" "$scratch/remove"
    run_here run.sh "$scratch/remove"
  fi
}

# A step stands for the same thing if it has had this one's path, or if its check is the same, and its apply or its remove.
# Each of those holds the environment and the user.
find_heir() {
  while read -r relation heir heirs_inputs; do
    [ -e "$heirs_inputs/check" ] && [ ! -d "$work/$heir/skipped" ] || continue
    [ "$relation" != kin ] || return 0
    has_same check && { [ ! -e "$heirs_inputs/apply" ] || has_same apply || has_same remove; } && return
  done <"$job/staying"
  return 1
}

has_same() { [ -e "$heirs_inputs/$1" ] && [ "$(sha256sum <"$job/$1")" = "$(sha256sum <"$heirs_inputs/$1")" ]; }

# An heir that has only found the thing gets what this step knows of it.
when_removed() {
  [ -s "$scratch/heir" ] && [ -e "$made" ] || return 0
  heir=$work/$(cat "$scratch/heir")
  read -r _ heirs_launcher _ 2>/dev/null <"$heir/job/member" || return 0
  [ "$heirs_launcher" = "$launcher" ] && [ ! -e "$heir/made$user" ] || return 0
  if [ -z "$user" ]; then heirs_place=$heir; else heirs_place=${place%/*}/$(first_name "$heir")-$user; fi
  [ ! -d "$MEMORY" ] || [ -e "$heirs_place/memory" ] || { mkdir -p "$heirs_place" && mv "$MEMORY" "$heirs_place/memory"; }
  mv "$made" "$heir"
  flush "$heir"
}

main "$1"
