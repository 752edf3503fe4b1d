# shellcheck shell=dash
# The file history.jsonl has a line for each run that has changed something or failed. It holds names, and no content.

. ./lock.sh
. ./engine/journal.sh

MOST_HISTORY_BYTES=262144

# write_history kept|undone|failed
# It fails no run.
write_history() {
  local members='' quoted='' first='' line=''
  for_listed add_member_if_changed
  if [ -e "$run/self/name" ]; then first=self; else read -r first _ <"$run/members" || :; fi
  quote_name_of "$first"
  line="{\"time\":\"$(date -u +%Y-%m-%dT%H:%M:%SZ)\",\"path\":$quoted,\"label\":${policy_label:-null},\"members\":[$members],\"outcome\":\"$1\"}"
  if [ -n "$rescued_login" ]; then
    # shellcheck disable=SC2016 # It is for another shell.
    echo "$line" | as_rescued_login sh -c 'cat >>"$0"' "$work/history.jsonl"
  else
    (append_to_history "$line")
  fi >/dev/null 2>&1 || :
}

add_member_if_changed() {
  [ -e "$run/$1/.answers/changed" ] || return 0
  quote_name_of "$1"
  members="${members:+$members,}$quoted"
}

# quote_name_of TAG
# Sets the caller's $quoted to a JSON string.
quote_name_of() {
  { IFS= read -r quoted <"$run/$1/name"; } 2>/dev/null || quoted=
  case $quoted in *[\"\\[:cntrl:]]*) quoted=$(printf %s "$quoted" | tr '\001-\037' ' ' | sed 's/["\\]/\\&/g') ;; esac
  quoted="\"$quoted\""
}

# Steps end side by side, and one may be trimming the file. A full disk can cut a line short, which the next one then drops.
append_to_history() {
  local file="$work/history.jsonl"
  lock "$work/locks/history"
  if [ -e "$file" ] && { [ -e "$file.torn" ] || [ "$(wc -c <"$file")" -gt $((MOST_HISTORY_BYTES - ${#1})) ]; }; then
    tail -c $((MOST_HISTORY_BYTES / 2)) "$file" | LC_ALL=C sed -n '/^{"time".*"}$/p' >"$file.next" &&
      flush "$file.next" && mv -f "$file.next" "$file" && rm -f "$file.torn"
  fi
  [ -e "$file.torn" ] || echo "$1" >>"$file" || true >"$file.torn"
  unlock
}

# A run that has passed. One whose only news is a failure that was tolerated has failed.
write_history_if_changed() {
  local tag=''
  for tag in $tried; do
    [ ! -e "$run/$tag/.answers/changed" ] || { write_history kept && return; }
  done
  case $events in *" pardoned="*) write_history failed ;; esac
}

# A run that has not. It counts as undone if something has gone back, and nothing that could has failed to.
write_history_of_undo() {
  local tag='' outcome=failed
  for tag in $tried; do
    open_job "$tag" || continue
    ! is_open_record || { outcome=failed && break; }
    ! has_gone_back "$tag" || outcome=undone
  done
  write_history "$outcome"
}

# has_gone_back TAG, of the job in hand
has_gone_back() { has_event undone "$1" || has_answer old-files; }
