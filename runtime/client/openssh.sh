# shellcheck shell=sh
# Usage: sh openssh.sh login|public|step|upload
#
# What local-exec runs for the OpenSSH client. All else comes in the environment, which other users cannot see.

. ./client/exchange.sh

set -eu
act_as_helper "$@"
take_parcel
use_machine "$CDKTF_SSH"

case $1 in
login) log_in ;;
public) run_public_script "$CDKTF_SSH_PUBLIC" ;;
step)
  replies=${CDKTF_SSH_REPLIES:-}
  [ -z "$replies" ] || (umask 077 && mkdir -p "${replies%/*}" && true >"$replies.part")
  replies=${replies:+$replies.part}
  forget_replies() { [ ! -e "$replies" ] || rm -f "$replies"; }
  on_exit forget_replies
  run_script send_parcel
  [ -z "$replies" ] || mv "$replies" "${replies%.part}"
  ;;
upload)
  [ -r "${CDKTF_SSH_FILE:-/}" ] || fail "cannot read $CDKTF_SSH_FILE. Synthesize the stack again."
  upload "$CDKTF_SSH_NAME" "${CDKTF_SSH_FILE:-}" && exit
  [ $? = 97 ] || fail "cannot write to the work folder. Is the disk full?"
  fail "the work folder was wiped. To make it again, run:
terraform apply -replace=$CDKTF_SSH_READY"
  ;;
esac
