# shellcheck shell=dash
# shellcheck disable=SC2154,SC2034 # use_machine assigns the ssh_ variables, and exchange.sh reads those that are set here.
# Runs where Terraform does. Talks to many machines at once, each in a subshell, and keeps notes on them in a folder.
#
# Machines are known by their number in CDKTF_SSH_MACHINE_0 and on. The file NUMBER has a machine's state, NUMBER.name its
# key, NUMBER.standing what engine/standing.sh has last said of it, and NUMBER.replies the replies to the last order.

. ./client/exchange.sh
. ./client/silence.sh

MOST_AT_ONCE=64

open_notes() {
  machines=
  count=0
  while eval "[ -n \"\${CDKTF_SSH_MACHINE_$count:-}\" ]"; do
    eval "machine_$count=\$CDKTF_SSH_MACHINE_$count"
    # Or each process would get a copy of them all.
    unset "CDKTF_SSH_MACHINE_$count"
    machines="$machines $count"
    count=$((count + 1))
  done
  notes=$(mktemp -d "$private/turns.XXXXXX")
}

# together FUNCTION NUMBER...
together() {
  local act="$1" all_well=0 jobs='' started=0 number=''
  shift
  for number do
    (choose "$number" && "$act") &
    jobs="$jobs$! "
    [ $((started += 1)) -lt "$MOST_AT_ONCE" ] || wait_for_oldest
  done
  while [ -n "$jobs" ]; do wait_for_oldest; done
  return "$all_well"
}

wait_for_oldest() {
  wait "${jobs%% *}" || all_well=1
  jobs=${jobs#* }
}

choose() {
  eval "use_machine \"\$machine_$1\""
  line_name=$1
  prefix="[$ssh_name] "
  echo "$ssh_name" >"$notes/$1.name"
}

# ask_machine COMMAND
# A command of engine/standing.sh, which is small.
ask_machine() {
  local printing="$CDKTF_SSH_QUESTION"
  order "$1"
}

# order COMMAND
# A command of engine/turns.sh. Sets $reply to the first line that it has replied.
order() {
  local command="$1"
  replies=$notes/$number.replies
  true >"$replies" && run_script send_order || return
  read -r reply <"$replies" || reply=
}

send_order() { printf '%s\norder=%s\n' "$ssh_prelude" "$(quote "$command")" && send_text; }

# Of the machine in hand.
set_state() { echo "$1" >"$notes/$number"; }

# machines_that_are STATE...
machines_that_are() {
  local number='' state=''
  for number in $machines; do
    read -r state <"$notes/$number"
    ! is_in "$state" "$*" || echo "$number"
  done
}

# name_of NUMBER
name_of() { cat "$notes/$1.name"; }

# names_of STATE...
names_of() {
  local number='' name='' names=''
  for number in $(machines_that_are "$@"); do
    IFS= read -r name <"$notes/$number.name"
    names="${names:+$names, }$name"
  done
  echo "$names"
}

# all_said WORD
# Prints each line of the standings that begins so, with the machine's number in place of that word.
all_said() { (cd "$notes" && WORD=$1 awk '$1 == ENVIRON["WORD"] { $1 = FILENAME + 0; print }' /dev/null [0-9]*.standing); }
