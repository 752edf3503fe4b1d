# shellcheck shell=dash
# Usage: sh ask.sh ask MACHINE OPENING CLOSING PART...
#
# The program of an external data source. Each argument from OPENING on is a command that prints a piece of a script. It
# prints the script's replies, which are members of a JSON object. If there are none it gives the "problem". It never
# fails, since that would fail a destroy too.

. ./client/exchange.sh

# ask MACHINE OPENING CLOSING PART...
# Prints the replies to descriptor 3.
ask() {
  local closing="$3" part=''
  use_machine "$1 ssh_timeout=0s"
  printing=$2
  shift 3
  for part do printing="$printing && $part"; done
  printing="$printing && $closing"
  mkdir -p "$machine" || return
  replies=$machine/replies.$$
  on_exit forget_replies
  run_script send_text 3>&- && [ -s "$replies" ] && cat "$replies" >&3
}

forget_replies() { rm -f "$replies"; }

set -eu
act_as_helper "$@"
shift
problem=
echo '{'
if [ $# -gt 3 ] && ! { output=$(ask "$@" 2>&1); } 3>&1; then
  problem=$(printf '%s' "${output:-no answer}" | tail -n 3 | LC_ALL=C tr -c ' -~' ' ' | tr '\\"' "/'")
fi
printf '"problem": "%s"}\n' "$problem"
