# shellcheck shell=sh
# Usage: sh ask.sh ask MACHINE PARCEL NAME
#
# The program of an external data source. It prints the script's reply, which is the inside of a JSON string, as "answer".
# If there is none it gives the "problem", and the last answer that this machine saw under NAME: a plan must go on.

. ./client/exchange.sh

set -eu
act_as_helper "$@"
use_machine "$2 ssh_timeout=0s"
parcel=$3
last_answer=$kept/answers/$4
mkdir -p "$machine"
replies=$machine/replies.$$
problem=

if output=$(run_script send_parcel 2>&1) && [ -s "$replies" ]; then
  answer=$(cat "$replies")
  (umask 077 && mkdir -p "${last_answer%/*}" && cat "$replies" >"$last_answer") 2>/dev/null || :
else
  answer=$(cat "$last_answer" 2>/dev/null) || :
  problem=$(printf '%s' "${output:-no answer}" | tail -n 3 | LC_ALL=C tr -c ' -~' ' ' | tr '\\"' "/'")
fi
rm -f "$replies"
printf '{"answer": "%s", "problem": "%s"}\n' "$answer" "$problem"
