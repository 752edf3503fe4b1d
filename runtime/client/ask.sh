# shellcheck shell=dash
# Usage: sh ask.sh ask MACHINE NAME OPENING CLOSING PART...
#
# The program of an external data source. Each argument from OPENING on is a command that prints a piece of a script. It
# prints the script's replies, which are members of a JSON object. If there are none it gives the "problem", and the last
# replies that this machine saw under NAME, unless that is "-": a plan must go on.

. ./client/exchange.sh

set -eu
act_as_helper "$@"
[ $# -gt 5 ] || { echo '{"problem": ""}' && exit; }
use_machine "$2 ssh_timeout=0s"
name=$3
last_answer=$kept/answers/$name
printing=$4
closing=$5
shift 5
for part do printing="$printing && $part"; done
printing="$printing && $closing"
mkdir -p "$machine"
replies=$machine/replies.$$
problem=

# Release 0.2 kept an answer for each set, by the set's id and then this name.
recall() {
  cat "$last_answer" 2>/dev/null && return
  for answer in "${last_answer%/*}"/*-"$name"; do
    set_id=${answer##*/}
    [ ! -f "$answer" ] || printf '"%s": "%s",\n' "${set_id%-"$name"}" "$(cat "$answer")"
  done
}

echo '{'
if output=$(run_script send_text 2>&1) && [ -s "$replies" ]; then
  cat "$replies"
  [ "$name" = - ] || (umask 077 && mkdir -p "${last_answer%/*}" && cat "$replies" >"$last_answer") 2>/dev/null || :
else
  [ "$name" = - ] || recall
  problem=$(printf '%s' "${output:-no answer}" | tail -n 3 | LC_ALL=C tr -c ' -~' ' ' | tr '\\"' "/'")
fi
rm -f "$replies"
printf '"problem": "%s"}\n' "$problem"
