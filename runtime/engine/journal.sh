# shellcheck shell=dash
# What makes a run outlast a kill, a power cut or a reboot. While it is under way, its folder is open/ in its record. The
# file "journal" there has a line for each event:
#
#   tried TAG      it is about to act             passed TAG     it has acted, and its own check has passed
#   undone TAG     its undo has begun             pardoned TAG   its failure was tolerated
#   halted         it has paused, and is to go on: see halts.sh
#   offered        all passed, and it waits for the fleet        recalled       the machine is drained again, for its undo
#   committed      all passed: from here on, an interrupted run is finished and not undone
#
# A run without a record has the same events, but only in memory.

. ./engine/listing.sh
. ./engine/migrate.sh

# note EVENT [TAG]
note() {
  ! has_journal || echo "$1 ${2:-}" >>"$run/journal" || return
  take_in_event "$1" "${2:-}"
}

take_in_event() {
  events="$events$1=$2 "
  case $1 in
  tried) is_in "$2" "$tried" || tried="$tried $2" ;;
  pardoned) tried=$(without "$2" "$tried") ;;
  undone) is_in "$2" "$undone" || undone="$2 $undone" ;;
  esac
}

# has_event EVENT [TAG]
has_event() { case $events in *" $1=${2:-} "*) return 0 ;; *) return 1 ;; esac }

forget_events() { events=' ' tried='' undone=''; }

# Each event is on the disk before the next job acts. So is all that an undo of that job would need.
note_try() {
  local earlier="$tried"
  note tried "$1" || return
  has_journal || return 0
  set --
  [ -n "$earlier" ] || set -- "$run/policy" "$programs"/* "$programs"
  is_for_good || set -- "$@" "$job"/* "$job"
  flush_journal "$@"
}

flush_journal() { ! has_journal || flush "$run/journal" "$run/members" "$run" "$run_record" "${run_record%/*}" "$@"; }

# Whether the job must not run twice, and cannot be taken back.
is_for_good() { [ -e "$job/once" ] && [ ! -e "$job/undo" ] && [ ! -e "$job/repeats" ]; }

open_journal() { is_open_run || move_run "$run_record/open"; }

is_open_run() { ! has_journal || [ "$run" = "$run_record/open" ]; }

# move_run FOLDER
move_run() {
  mv "$run" "$1" || return
  [ "$programs" != "$run/programs" ] || programs=$1/programs
  run=$1
}

# reopen_journal RUN_RECORD
# Makes the run that is open there the one in hand.
reopen_journal() {
  local event='' tag=''
  migrate_open_run "$1" || return
  enter_run "$1/open"
  # A power cut may have come before the first flush.
  policy_record=${1#"$work"/} run_record=$1
  forget_events
  [ -e "$run/journal" ] || return 0
  while read -r event tag; do
    [ -n "$tag" ] && [ ! -s "$run/$tag/member" ] || take_in_event "$event" "$tag"
  done <"$run/journal"
}

# Whether the last job that was tried waits for the machine to come back.
is_waiting_for_reboot() { [ -n "$tried" ] && ! has_event passed "${tried##* }" && open_job "${tried##* }" && is_suspended; }

# keep_only_events_of TAGS
# All of those have passed.
keep_only_events_of() {
  local tag=''
  for tag in $1; do printf 'tried %s\npassed %s\n' "$tag" "$tag"; done >"$run/journal.next" || return
  flush "$run/journal.next" && mv -f "$run/journal.next" "$run/journal" && flush "$run" "$run_record" && reopen_journal "$run_record"
}

# Gives the folder back to the step, which removes it.
close_journal() {
  local closed=''
  has_journal || return 0
  record_jobs || return
  closed=$work/jobs/closed.$process
  while [ -e "$closed" ]; do closed=${closed%.*}-.$process; done
  move_run "$closed" && flush "$run_record"
}

# Records what each job now is on this machine.
record_jobs() {
  local settled='' applied_before=''
  read_applied "$run_record"
  if [ -n "$policy_is_whole" ] && has_event committed; then applied=; fi
  applied_before=$applied
  for_listed record_job
  echo "$applied" >"$run/applied" && flush "$run/applied" && mv -f "$run/applied" "$run_record"
}

# record_job DESCRIPTION...
record_job() {
  if [ "$3" = stays ] || [ "$3" = leaving ]; then
    ! has_event tried "$1" || has_event committed || forget_applied "$@"
  elif has_event committed || is_settled "$1"; then
    settled="$settled $1"
    [ -z "$applied_before" ] || forget_applied "$@"
    applied="$applied $1=$2"
  elif follows_any "$5" "$settled" || { has_event tried "$1" && ! is_as_before "$1"; }; then
    forget_applied "$@"
  fi
}

is_settled() { has_event pardoned "$1" || { use_job "$run/$1" && is_for_good && has_event passed "$1"; }; }

# Any other kind runs again after an undo, since it may still owe something, and running does no harm.
is_as_before() { open_job "$1" && [ -e "$job/once" ] && [ -e "$job/undo" ] && ! is_open_record; }

# without WORD LIST
without() {
  local word=''
  for word in $2; do [ "$word" = "$1" ] || printf ' %s' "$word"; done
}
