# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The runner shares its variables with this.
# What makes a run of many members outlast a kill, a power cut or a reboot. While it is under way, its job folder is
# open/ in the sequence's record. The file "journal" there has a line for each event:
#
#   tried TAG      it is about to act             passed TAG     it has acted, and its own check has passed
#   undone TAG     its undo has begun             pardoned TAG   its failure was tolerated
#   committed      all passed: from here on, an interrupted run is finished and not undone

. ./steps/runner.sh
. ./sequence/due.sh
. ./sequence/moves.sh

closings=0

# Each event is on the disk before the next member acts. So are the files that an undo of that member would need.
note() {
  echo "$1 $member" >>"$open/journal" || return
  [ "$1" = tried ] || return 0
  if is_for_good; then flush_journal; else flush_journal "$job"/* "$job"; fi
}

flush_journal() { flush "$open/journal" "$open/members" "$open" "$sequence" "${sequence%/*}" "$@"; }

# Whether the member must not run twice, and cannot be taken back.
is_for_good() { [ -e "$job/once" ] && [ ! -e "$job/undo" ]; }

may_finish() { is_for_good; }

# Sets $events, $tried and $undone.
read_journal() {
  step_job=$open
  events=" "
  tried=
  undone=
  [ -e "$open/journal" ] || return 0
  while read -r event tag; do
    events="$events$event=$tag "
    [ -n "$tag" ] && [ -s "$open/$tag/member" ] || continue
    case $event in
    tried) tried="${tried% "$tag"} $tag" ;;
    pardoned) tried=${tried% "$tag"} ;;
    undone) undone="$tag $(without "$tag" "$undone")" ;;
    esac
  done <"$open/journal"
}

# has_event EVENT [TAG]
has_event() { case $events in *" $1=${2:-} "*) return 0 ;; *) return 1 ;; esac }

# Whether the last member that was tried waits for the machine to come back.
is_suspended() {
  read_journal
  [ -n "$tried" ] && ! has_event passed "${tried##* }" && open_member "${tried##* }" && [ -e "$record/suspended" ]
}

commit_transaction() {
  has_event committed || { echo committed >>"$open/journal" && flush_journal; } || return
  read -r due <"$open/due" || due=
  for_members "$due" mark_applied || :
  for_members "$tried" commit_or_unmark && all_committed=0 || all_committed=1
  close_transaction && return "$all_committed"
}

mark_applied() { true >"$record/applied"; }

commit_or_unmark() { commit_member || { rm -f "$record/applied" && return 1; }; }

# Records what each member now is on this machine, and gives the folder back to the step, which removes it.
close_transaction() {
  read_journal
  read_applied "$sequence"
  if has_event committed; then applied=; fi
  settled=
  while read -r tag digest mode former_tag followed _; do
    if has_event committed || is_settled; then
      settled="$settled $tag"
      forget "$tag" && forget "$former_tag" && applied="$applied $tag=$digest"
    elif follows_any "$followed" "$settled" || { has_event tried "$tag" && ! is_as_before; }; then
      forget "$tag" && forget "$former_tag"
    fi
  done <"$open/members"
  echo "$applied" >"$sequence/next" && flush "$sequence/next" && mv -f "$sequence/next" "$sequence/applied" || return
  has_event committed || move_records_back
  closed=$work/jobs/$((closings += 1)).${held##*.}
  mv "$open" "$closed" && flush "$sequence" && step_job=$closed
}

is_settled() {
  has_event pardoned "$tag" || { [ "$mode" = once ] && [ ! -e "$open/$tag/undo" ] && has_event passed "$tag"; }
}

# Any other kind runs again after an undo, since it may still owe something, and running does no harm.
is_as_before() {
  [ "$mode" = once ] && [ -e "$open/$tag/undo" ] && open_member "$tag" && [ ! -e "$record/undo" ]
}

# forget TAG
forget() {
  rest=" $applied "
  case $rest in *" $1="*) ;; *) return 0 ;; esac
  applied="${rest%% "$1"=*} ${rest#* "$1"=* }"
  applied=${applied# }
}

# Finishes or undoes what an earlier run has left open. Whatever fails in that, this run goes on.
settle_interrupted_run() {
  read_journal
  if has_event committed; then
    say "finishing an interrupted run"
    commit_transaction || [ ! -d "$open" ] || return
  else
    say "undoing an interrupted run"
    for_members "$tried" stop_waiting
    undo_and_heal "$tried" || say "warning: not all of that went well.$outcomes" >&2
    close_transaction || return
  fi
  tried=
  undone=
  outcomes=
}

stop_waiting() { rm -f "$record/suspended"; }
