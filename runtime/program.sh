# shellcheck shell=sh
# The start of each script that a step writes to its job folder and runs as: sh JOB_FOLDER/NAME JOB_FOLDER ARGUMENT...

. ./common.sh

set -eu
unset CDPATH
# Standard input may hold a password that sudo did not ask for.
exec </dev/null
job=$1
shift

# Without a terminal nothing sends a hangup. The lifeline is a process that ends when the connection does.
follow_lifeline() {
  exec >/dev/null 2>&1
  while sleep 1 && kill -0 $$; do
    grep -q '^State:.[^Z]' "/proc/$1/status" || { kill -s HUP 0 && exit; }
  done
}

if [ -e "$job/lifeline" ]; then
  read -r lifeline <"$job/lifeline"
  rm "$job/lifeline"
  follow_lifeline "$lifeline" &
fi
