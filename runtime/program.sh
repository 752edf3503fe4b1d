# shellcheck shell=dash
# The start of each script that a step writes to its folder of programs, and runs as: sh PROGRAM JOB_FOLDER ARGUMENT...

. ./common.sh
. ./engine/answer.sh

set -eu
unset CDPATH
# Standard input may hold a password that sudo did not ask for.
exec </dev/null
programs=${0%/*}
use_job "$1"
shift
# The login reads what root leaves in the job folder and the records. Other users cannot get that far.
login_umask=${cdktf_provision_umask:-$(umask)}
unset cdktf_provision_umask
umask 022

# run_here SCRIPT ARGUMENT...
# A launcher, for a program that has been launched itself.
run_here() {
  local script="$1"
  shift
  cdktf_provision_umask=$login_umask sh "$programs/$script" "$job" "$@"
}

# Without a terminal nothing sends a hangup. The lifeline is a process that ends when the connection does.
follow_lifeline() {
  local about=''
  exec >/dev/null 2>&1
  while sleep 1 && kill -0 $$; do
    read -r about <"/proc/$1/stat" || about=Z
    case ${about##*) } in Z*) kill -s HUP 0 && exit ;; esac
  done
}

# A shell that has a trap outlasts the command that it is waiting for. So whoever waits for this one, as an undo does,
# waits for all that it has started.
# shellcheck disable=SC2218 # ShellCheck goes by the last script that includes common.sh.
on_exit :

# Emptying the file tells sudo.sh that the program has begun.
if [ -s "$job/.lifeline" ]; then
  if read -r lifeline <"$job/.lifeline"; then follow_lifeline "$lifeline" & fi
  true >"$job/.lifeline"
fi
