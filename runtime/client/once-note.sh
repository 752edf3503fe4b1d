# shellcheck shell=dash
# Usage: sh once-note.sh leave|forget
#
# Runs where Terraform does. A resource that comes after a command says that its key has succeeded. No expression that the
# command has can read that resource. But it is destroyed before any machine is replaced, and then leaves a note for once.sh.

. ./client/settings.sh

set -eu
[ -n "$CDKTF_SSH_NOTE" ] || exit 0
choose_kept_folder
case $1 in
leave) (umask 077 && mkdir -p "$kept/once" && true >"$kept/once/$CDKTF_SSH_NOTE") ;;
forget) rm -f "$kept/once/$CDKTF_SSH_NOTE" ;;
esac
