# shellcheck shell=dash
# shellcheck disable=SC2154,SC2046,SC2086 # fleet.sh and use_machine assign their variables. These are lists of words.
# Runs where Terraform does. Decides which commands with a key have yet to run, and on which machine: see engine/keys.sh.
#
# Every machine is told who may run a command before that begins, and again when it has ended. So whichever machines are
# left later can say how it went, or that they cannot say. CDKTF_SSH_ONCE_0 and on assign, for each command:
#
#   once_name, once_digest    its path in the code, and the digest of its key
#   once_is_new               whether the key has come into the state with this apply
#   once_machines             the "ready" of each machine that the fleet had then
#   once_note                 the name of the note that client/once-note.sh may have left
#   once_has_unless           whether the command can tell by itself that it has run

. ./client/fleet.sh

keys=
done_keys=
pending_keys=

read_keys() {
  local at=0 assignments=''
  while eval "assignments=\${CDKTF_SSH_ONCE_$at:-}" && [ -n "$assignments" ]; do
    eval "$assignments"
    keys="$keys $once_digest"
    eval "key_$once_digest=\$assignments"
    unset "CDKTF_SSH_ONCE_$at"
    at=$((at + 1))
  done
}

# Fails if nobody can say whether one has run. Otherwise no machine is left without the keys that have.
sort_keys() {
  local key='' doubt='' answering='' silent=0
  [ -n "$keys" ] && [ "$count" != 0 ] || return 0
  choose_kept_folder
  answering=$(all_said ready | cut -d ' ' -f 2 | tr '\n' ' ')
  silent=$((count - $(echo $answering | wc -w)))
  for key in $keys; do
    eval "eval \"\$key_$key\""
    if [ -e "$kept/once/$once_note" ] || marks_of "$key" | grep -q ' done$'; then
      done_keys="$done_keys $key"
    else
      pending_keys="$pending_keys $key"
      doubt=$(doubt_about "$key")
      [ -z "$doubt" ] || [ "$once_has_unless" = true ] || stop_and_ask "$doubt"
    fi
  done
  [ -z "$done_keys" ] || [ "$(all_said key | grep -c ' done$')" = $(($(echo $done_keys | wc -w) * (count - silent))) ] || tell_keys ""
}

# marks_of KEY
# Prints lines of NUMBER MARK.
marks_of() { all_said key | sed -n "s/ $1 / /p"; }

doubt_about() {
  local number='' mark='' ready='' witnesses=0 first=0
  marks_of "$1" | while read -r number mark; do
    if [ "$mark" = running ]; then
      echo "It was interrupted on the machine $(name_of "$number")."
    elif ! is_in "${mark#by-}" "$answering"; then
      echo "The machine that was to run it is gone, or does not answer."
    fi
  done | sort | head -n 1 | grep . && return
  [ "$once_is_new" != true ] || return 0
  for ready in $once_machines; do
    first=$((first + 1))
    ! is_in "$ready" "$answering" || witnesses=$((witnesses + 1))
  done
  # Some may have been passed over when it ran.
  [ "$witnesses" -le "$silent" ] || [ "$witnesses" -le "${CDKTF_SSH_MAY_PASS_OVER:-0}" ] || return 0
  [ "$first" = 0 ] || [ "$witnesses $silent" != "$first 0" ] || return 0
  echo "An earlier apply had it, and the machines of that time are gone, or do not answer."
}

stop_and_ask() {
  fail "no turn has begun, because nobody can say whether $once_name has run. $1
Find out. If it has succeeded, delete it from the code. If not, give its once another key. Or give it an unless that can tell."
}

# tell_keys MARK_OF_THE_PENDING|""
# A machine that is held back may be out of reach.
tell_keys() {
  local key='' news=''
  for key in $done_keys; do news="$news $key=done"; done
  [ -z "$1" ] || for key in $pending_keys; do news="$news $key=$1"; done
  together tell_news $(all_said ready | cut -d ' ' -f 1)
}

tell_news() { (answers && ask_machine "note_keys$news") || [ "$ssh_is_held" = true ]; }

# allow_keys NUMBER
allow_keys() { tell_keys "by-$(all_said ready | sed -n "s/^$1 //p")"; }

# learn_keys NUMBER
# After the turn of the machine that was allowed. What it cannot vouch for stays marked as that machine's.
learn_keys() {
  local key='' still='' mark=open
  together ask_standing "$1" || return
  for key in $pending_keys; do
    if marks_of "$key" | grep -qx "$1 done"; then done_keys="$done_keys $key"; else still="$still $key"; fi
  done
  pending_keys=$still
  for key in $pending_keys; do ! marks_of "$key" | grep -qx "$1 running" || mark=; done
  tell_keys "$mark"
}
