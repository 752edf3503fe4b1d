# shellcheck shell=dash
# Usage: sh command.sh JOB_FOLDER VERB
#
# A command: see kinds/contract.sh. The job folder holds "job", and may hold "unless", "undo" and "once-key". With the flag
# "repeats", it has no undo but follows members of its sequence, and runs again once those have gone back.

. ./kinds/commands/news.sh
. ./kinds/commands/unless.sh
. ./engine/keys.sh

check() {
  local key=''
  [ ! -e "$job/once-key" ] || read -r key <"$job/once-key"
  if [ -n "$key" ] && is_done "$key"; then
    say "skipped, because it has run once already"
  elif [ "$verb" = preview ] && [ -n "$key" ] && [ -e "$work/once/$key.running" ] && [ ! -e "$job/unless" ]; then
    fail "it was interrupted here, so nobody can say whether it has run. The apply will stop, and ask."
  elif [ -e "$job/follows" ] && ! has_news && ! has_new_triggers; then
    say "skipped, because nothing in runOn has changed"
  elif [ "$verb" = preview ]; then
    differs "has not run" "run the command${key:+ on the first machine, unless another has run it}$([ ! -e "$job/unless" ] || echo ", unless its unless succeeds")"
  elif ! is_needless run_here; then
    download_scripts
    differs "has not run" "run the command"
  fi
}

# Before the change is opened, so that a download that fails is no reason to run the undo.
download_scripts() {
  local first=''
  read -r first _ <"$job/job"
  [ "$first" != download_script ] || run_here run.sh job quietly only-download
}

# With runOn, the job has the digest of its triggers, or "-". Those that it is first added with do not count.
has_new_triggers() {
  local digest=''
  [ -e "$job/triggers" ] && [ -s "$record/triggers" ] && read -r digest <"$job/triggers" &&
    [ "$digest" != - ] && ! has_digest "$record/triggers" "$digest"
}

note_triggers() {
  local digest=''
  [ -e "$job/triggers" ] && read -r digest <"$job/triggers" && ! has_digest "$record/triggers" "$digest" || return 0
  echo "$digest" >"$record/triggers" && flush "$record/triggers" "$record"
}

apply() { run_here run.sh job quietly; }

verify() { :; }

leave_as_is() { :; }

when_committed() { note_news && note_triggers; }

can_undo() { [ -e "$job/undo" ] || [ -e "$job/repeats" ]; }

# In a sequence this comes before the undo of what it follows, so it is owed again once that is back.
undo() {
  [ ! -e "$job/undo" ] || run_here run.sh undo
  ! in_sequence || rm -f "$record/seen"
}

verify_undo() { answer unverified; }

heal() {
  [ -e "$job/repeats" ] || return 0
  say "running the command again, on what is back"
  run_here run.sh job quietly
  ! has_news || note_news
}

make_folders() { :; }

follow_contract "$1"
