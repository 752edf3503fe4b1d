# shellcheck shell=dash
# Usage: sh as-login.sh JOB_FOLDER LOGIN PROGRAM ARGUMENT...
#
# A session keeps the groups that it began with. So once the login has joined one, root starts the login's programs anew.
# The file "session" among the programs has the session's environment.

. ./program.sh

login=$1
script=$2
shift 2
# shellcheck disable=SC2016 # It is for another shell.
PATH=$PATH:/usr/sbin:/sbin runuser -u "$login" -- sh -c '. "$0"; exec sh "$@"' "$programs/session" "$programs/$script" "$job" "$@"
