# shellcheck shell=dash
# Usage: sh kind.sh JOB_FOLDER VERB
#
# A kind that is one script: see kinds/contract.sh. script.sh calls that script's functions. The job folder holds:
#
#   script, functions    the script, and which of the contract's functions it defines
#   settings, secrets    its variables                 files/    its files
#   folder-NAME          a tree: see unpack.sh         commands-NAME   commands for run.sh
#   digests              lines of NAME DIGEST          step      a word for its path in its state
#   subject              a digest of what it stands for, or "-"
#
# The record's file "made" has the subject of its last real change.

. ./kinds/commands/news.sh

read -r functions <"$job/functions"
has_acted=

defines() { is_in "$1" "$functions"; }

# perform FUNCTION
perform() { ! defines "$1" || run_here script.sh "$1" "$verb" "$record" "${news:-}"; }

# An upload stays for as long as the code refers to it, to repair drift and to undo a removal.
prepare() {
  local upload=''
  [ ! -e "$job/revived" ] && is_in "$verb" "apply finish" || return 0
  for upload in "$work/inbox/${record##*/}"-*; do
    [ ! -e "$upload" ] || grep -qsF "${upload##*-}" "$job"/folder-* || rm -f "$upload"
  done
}

# Drift leaves news to Terraform, which runs this step after any that it follows.
check() {
  news=
  if [ "$verb" != check ] && [ -z "$has_acted" ] && [ -e "$job/follows" ] && has_news; then news=yes; fi
  if [ -e "$job/news" ] && [ -z "$has_acted" ]; then news=yes; fi
  perform check
}

apply() {
  say "$(sed 's/^/to do: /' "$scratch/actions")"
  can_undo || { answer no-undo && note_made; }
  perform apply
  has_acted=yes
}

leave_as_is() {
  say "as wanted"
  answer recheck
}

can_undo() { defines undo; }

undo() { perform undo; }

heal() { perform heal; }

when_committed() {
  note_news
  ! has_answer changed || note_made
  perform commit
}

note_made() { has_made_it || write_whole "$record/made" <"$job/subject"; }

has_made_it() { [ -e "$record/made" ] && [ "$(cat "$record/made")" = "$(cat "$job/subject")" ]; }

# Access that was there already is revoked too.
may_take_away() { [ -e "$job/departing" ] || has_made_it; }

has_own_work() { may_take_away && ! find_heir; }

remove() {
  if ! may_take_away; then
    say "it stays: this step is not known to have made it"
  elif find_heir; then
    say "it stays, since $(cat "$heirs_inputs/name" 2>/dev/null || echo "another step") wants it"
    echo "$heir" >"$scratch/heir"
  elif [ -e "$job/departing" ]; then
    perform revoke
  else
    perform remove
  fi
}

# Sets $heir and $heirs_inputs to a step with the same subject. Without one, it must have had this one's path.
find_heir() {
  local relation='' subject=''
  read -r subject <"$job/subject"
  while read -r relation heir heirs_inputs; do
    [ ! -d "$work/$heir/skipped" ] || continue
    has_digest "$heirs_inputs/subject" "$subject" && { [ "$subject" != - ] || [ "$relation" = kin ]; } && return
  done <"$job/staying"
  return 1
}

# An heir that has only found the thing gets what this step knows of it.
when_removed() {
  local its_record='' its_launcher=''
  [ -s "$scratch/heir" ] && [ -e "$record/made" ] || return 0
  its_record=$work/$(cat "$scratch/heir")
  read -r _ its_launcher _ 2>/dev/null <"$its_record/job/member" || return 0
  [ "$its_launcher" = "$launcher" ] && [ ! -e "$its_record/made" ] || return 0
  [ ! -d "$MEMORY" ] || { rm -rf "$its_record/memory" && mv "$MEMORY" "$its_record/memory"; }
  mv "$record/made" "$its_record"
  flush "$its_record"
}

follow_contract "$1"
