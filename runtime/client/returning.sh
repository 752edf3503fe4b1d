# shellcheck shell=dash
# Usage: sh returning.sh leave|arrive|greet
#
# Runs where Terraform does. A machine that gets another login, or whose work folder is made again, looks new from the
# inside. Only the "ready" that is being replaced knows better, so it leaves a note for its successor, which then runs
# the script. CDKTF_SSH_NOTE names the machine, and CDKTF_SSH_GENERATION lets the note outlast a successor that fails.

. ./client/exchange.sh

set -eu
act_as_helper "$@"
take_text
choose_private_folder
note=$private/left-$CDKTF_SSH_NOTE

keep_note() { [ ! -e "$note-$PPID" ] || mv -f "$note-$PPID" "$note-$CDKTF_SSH_GENERATION"; }

case $1 in
leave) true >"$note-$PPID" ;;
arrive) keep_note ;;
greet)
  keep_note
  [ -e "$note-$CDKTF_SSH_GENERATION" ] || exit 0
  use_machine "$CDKTF_SSH"
  run_script send_text
  rm -f "$note-$CDKTF_SSH_GENERATION"
  ;;
esac
