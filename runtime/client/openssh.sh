# shellcheck shell=dash
# Usage: sh openssh.sh login|step|turn|upload
#
# What local-exec runs for the OpenSSH client. All else comes in the environment, which other users cannot see.

. ./client/slots.sh
. ./client/silence.sh
. ./client/targets.sh

# run_while_held COMMAND
# The machine need not answer.
run_while_held() {
  (use_machine "$CDKTF_SSH" && answers && exchange send /dev/null "echo $MARK:started; $1; echo $MARK:ended 0") >/dev/null 2>&1 || :
}

set -eu
act_as_helper "$@"
if [ "${CDKTF_SSH_IS_HELD:-}" = true ]; then
  [ "$1" = login ] || [ "$1" = upload ] || say "this machine is held back"
  [ -z "${CDKTF_SSH_WHILE_HELD:-}" ] || run_while_held "$CDKTF_SSH_WHILE_HELD"
  exit 0
fi
take_text
use_machine "$CDKTF_SSH"
[ "$1" != upload ] || [ -n "$CDKTF_SSH_NAME" ] || exit 0
[ -z "${CDKTF_SSH_FINISHER:-}" ] || refuse_if_targeted_alone "${CDKTF_SSH_FINISHER% *}" "${CDKTF_SSH_FINISHER#* }"
if [ -n "${CDKTF_SSH_MAY_PASS_OVER:-}" ]; then
  answers || { say "$ssh_host does not answer, and is passed over for now." && exit 0; }
elif [ -e "$machine/silent" ]; then
  fail "$ssh_host does not answer, so it is not up to date. Apply again when it is back. $(sed 's/^error: //' "$machine/silent")"
fi

case $1 in
login) log_in ;;
turn)
  release_slot() { rm -f "$slot"; }
  on_exit release_slot
  run_in_turn_if_asked
  ;;
step)
  replies=${CDKTF_SSH_REPLIES:-}
  [ -z "$replies" ] || (umask 077 && mkdir -p "${replies%/*}" && true >"$replies.part")
  replies=${replies:+$replies.part}
  forget_replies() { [ ! -e "$replies" ] || rm -f "$replies"; }
  on_exit forget_replies
  run_script send_text
  [ -z "$replies" ] || mv "$replies" "${replies%.part}"
  ;;
upload) upload "$CDKTF_SSH_NAME" "${CDKTF_SSH_FILE:-}" ;;
esac
