# shellcheck shell=dash
# A record is what lasts of a job or a run on a machine. It is absent, clean, open or suspended. Beside what its kind keeps
# there, it has:
#
#   undo/            its change is open
#   suspended        it is to go on in another session, as after a reboot
#   unchecked        it owes its health check          health    the last one that passed, for after an undo
#   owed             a run owes this afterChange
#   applied          a sequence has committed the job, with this digest. For a run's own, see due.sh
#   ran-alone        the same for a lone command that has been a member, and may be one again
#   version          the digest with which a lone command has last succeeded
#   job/, skipped/   the inputs that were last applied, and those that onlyIf has since passed over
#   drift            the last report of drift that was repaired
#   access           who takes back what it gave, if it leaves: see departures.sh
#   followers        the records of steps that have stopped following it, as: RECORD restart|reload BATCH_SIZE

. ./common.sh
. ./engine/job.sh

is_open_record() { [ -e "$record/undo" ]; }

is_suspended() { [ -e "$record/suspended" ]; }

stop_waiting() { ! is_suspended || rm -f "$record/suspended"; }

owes_check() { [ -e "$record/unchecked" ]; }

owe_check() { owes_check || { true >"$record/unchecked" && flush "$record"; }; }

has_old_check() { [ -e "$record/health" ]; }

keep_check() { ln -f "$job/health" "$record/health"; }

pay_check() { ! owes_check || rm -f "$record/unchecked"; }

forget_check() { if has_old_check || owes_check; then rm -f "$record/health" "$record/unchecked"; fi; }

owes_after_change() { [ -e "$record/owed" ]; }

owe_after_change() { ln -f "$job/after" "$record/owed" && flush "$record/owed" "$record"; }

forget_after_change() { rm "$record/owed" && flush "$record"; }

# mark_applied DIGEST
mark_applied() { [ ! -d "$record" ] || echo "$1" >"$record/applied"; }

# has_digest FILE DIGEST
has_digest() {
  local found=''
  { read -r found <"$1"; } 2>/dev/null && [ "$found" = "$2" ]
}

# Whether a lone command has run already, in the sequence that it has just left.
has_run_as_member() {
  local digest=''
  [ -e "$job/digest" ] && read -r digest <"$job/digest" && has_digest "$record/applied" "$digest"
}

# is_back_from_hold TAG
# Whether a lone command has been reverted to what has last run here. The file held-TAG has the versions that were held back.
is_back_from_hold() {
  local version=''
  [ -e "$work/held-$1" ] && [ -e "$job/version" ] && read -r version <"$job/version" &&
    has_digest "$record/version" "$version" && grep -qvx "$version" "$work/held-$1"
}

forget_hold() { [ ! -e "$work/held-$1" ] || rm -f "$work/held-$1"; }

# What a command has run holds only until it is next tried.
forget_last_run() {
  [ ! -e "$job/once" ] || [ ! -s "$record/applied" ] || true >"$record/applied" || return
  [ ! -s "$record/version" ] || true >"$record/version" || return
  [ ! -s "$record/ran-alone" ] || true >"$record/ran-alone"
}

note_lone_run() {
  local version=''
  [ ! -e "$job/version" ] || { read -r version <"$job/version" && echo "$version" >"$record/version"; } || return
  [ ! -e "$job/digest" ] || cp "$job/digest" "$record/ran-alone"
}

# keep_job job|skipped
keep_job() {
  local kept=''
  [ "$1" = skipped ] || discard "$record/skipped"
  if [ -e "$job/kept" ]; then
    read -r kept _ <"$job/kept"
    [ ! -e "$record/next" ] || rm -rf "$record/next"
    mkdir "$record/next" || return
    if [ "$kept" = only-if ]; then cp "$job/only-if" "$record/next"; else copy_inputs "$job" "$record/next"; fi || return
    flush "$record"/next/* "$record/next" && discard "$record/$1" && mv "$record/next" "$record/$1" || return
  else
    discard "$record/$1"
  fi
  [ ! -e "$job/drift" ] || { flush "$job/drift" && mv -f "$job/drift" "$record"; }
}

# A step that is about to leave the code is dropped from what follows it first, and removed afterwards.
note_dropped_follows() {
  local tag='' followed='' how='' batch_size=- still=''
  [ -s "$record/job/follows" ] || return 0
  [ ! -e "$job/terms" ] || read -r batch_size _ <"$job/terms"
  [ ! -e "$job/follows" ] || while read -r tag _; do still="$still $tag"; done <"$job/follows"
  while read -r tag followed _ how; do
    ! is_in "$tag" "$still" && [ -n "${followed#*/}" ] && [ -d "$work/$followed" ] || continue
    echo "${record##*/} ${how:-restart} $batch_size" >>"$work/$followed/followers" || return
  done <"$record/job/follows"
}

# forget_record RECORD
# A set's copies stay, and so does the word of what it has handed to other sets. So does what only root can delete.
forget_record() {
  local name=''
  case $1 in
  "$work"/sets/*)
    for name in wanted drift job skipped health unchecked applied first-name former-names followers access; do
      set -- "$@" "$1/$name"
    done
    grep -qs '^gave' "$1/manifest" || set -- "$@" "$1/manifest"
    (shift && rm -rf "$@")
    rmdir "$1" 2>/dev/null || :
    ;;
  *) rm -rf "$1" 2>/dev/null || : ;;
  esac
}

# discard FOLDER
# For one whose presence says that it is whole. A kill can stop rm half way, but not a rename.
discard() {
  [ ! -e "$1.gone" ] || rm -rf "$1.gone"
  [ ! -e "$1" ] || { mv "$1" "$1.gone" && rm -rf "$1.gone"; }
}

# first_name RECORD
# What is kept outside a record goes by the name that the record had before it moved.
first_name() { cat "$1/first-name" 2>/dev/null || echo "${1##*/}"; }
