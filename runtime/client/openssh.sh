# shellcheck shell=sh
# Usage: sh openssh.sh login|step|upload
#
# What local-exec runs for the OpenSSH client. All else comes in the environment, which other users cannot see.

. ./client/exchange.sh

set -eu
act_as_helper "$@"
take_parcel
use_machine "$CDKTF_SSH"

case $1 in
login) log_in ;;
step)
  replies=${CDKTF_SSH_REPLIES:-}
  [ -z "$replies" ] || (umask 077 && mkdir -p "${replies%/*}" && true >"$replies.part")
  replies=${replies:+$replies.part}
  forget_replies() { rm -f "$replies"; }
  on_exit forget_replies
  run_script send_parcel
  [ -z "$replies" ] || mv "$replies" "${replies%.part}"
  ;;
upload)
  # shellcheck disable=SC2329 # upload calls it.
  send_upload() { if [ -n "${CDKTF_SSH_FILE:-}" ]; then cat "$CDKTF_SSH_FILE"; else send_parcel; fi; }
  upload send_upload "$CDKTF_SSH_NAME" && exit
  [ $? = 97 ] || fail "cannot write to the work folder. Is the disk full?"
  fail "the work folder was wiped. To make it again, run:
terraform apply -replace=$CDKTF_SSH_READY"
  ;;
esac
