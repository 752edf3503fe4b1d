# shellcheck shell=dash
# shellcheck disable=SC2154 # The ssh_ variables are assigned by use_machine.
# Usage: sh on-destroy.sh command|orphans|witness
#
# Runs where Terraform does. Runs a script on destroy, with the login that the state holds.
#
#   command   a command's onDestroy. With CDKTF_SSH_BATCH_SIZE, the machines that leave take turns
#   orphans   the removal of a host's sets, which passes over a machine that does not answer
#   witness   asks whether the built-in client, which cannot tell one failure from another, has removed them

. ./client/slots.sh
. ./client/silence.sh

main() {
  take_text
  # A stopped machine may have no address.
  [ "$1" = command ] || (eval "$CDKTF_SSH" && [ -n "${ssh_host:-}" ]) || pass_over "it has no address."
  use_machine "$CDKTF_SSH"
  errors=$(mktemp "$private/errors.XXXXXX")
  on_exit clean_up
  "run_$1"
}

clean_up() { rm -f "$errors" ${slot:+"$slot"}; }

run_command() {
  try_to_log_in || refuse "onDestroy" "To go on without it, set onDestroyFailure: \"continue\"."
  [ -z "${CDKTF_SSH_BATCH_SIZE:-}" ] || wait_for_slot
  if [ -n "${CDKTF_SSH_STOP:-}" ]; then run_or_stop_the_rest send_text; else run_script send_text; fi
}

run_orphans() {
  try_to_log_in || { is_silent && pass_over "$(cat "$errors")"; } || refuse_orphans
  run_in_turn_if_asked
}

# What only OpenSSH minds must not fail the destroy. So this reads none of its configuration, and takes keys as text.
run_witness() {
  (has ssh && has ssh-agent && check_version) 2>/dev/null || exit 0
  ssh_config_file=/dev/null ssh_options=PubkeyAcceptedKeyTypes=+ssh-rsa
  refusals='not a private key|not the one in hostKey'
  # A key that is given as text displaces the agent, which may be what the host accepts.
  [ "${ssh_agent:-}${ssh_private_key_path:+ and key}" = "true and key" ] || refusals="$refusals|Permission denied"
  [ -z "${ssh_private_key_path:-}" ] || ssh_private_key=$(cat "$(expanded "$ssh_private_key_path")")
  [ -z "${ssh_bastion_private_key_path:-}" ] || ssh_bastion_private_key=$(cat "$(expanded "$ssh_bastion_private_key_path")")
  export ssh_private_key ssh_bastion_private_key
  use_machine "$CDKTF_SSH ssh_private_key_path= ssh_bastion_private_key_path= ssh_id=w$ssh_id"
  known_hosts=$machine/known-hosts
  if try_to_log_in; then
    run_script send_text
  elif grep -qE "$refusals" "$errors"; then
    sed 's/privateKey is/the file at privateKeyPath is/' "$errors" >"$errors.new" && mv "$errors.new" "$errors"
    refuse_orphans
  fi
}

pass_over() {
  say "warning: the machine does not answer, so its files stay: ${1#error: }"
  exit 0
}

refuse_orphans() { refuse "removeOrphans" "To leave the files there, run: terraform state rm $CDKTF_SSH_RESOURCE"; }

# refuse SUBJECT WAY_OUT
# The usual advice for a changed host key, a new identity, does not reach a login that is in the state.
refuse() {
  if [ -e "$machine/has-another-key" ]; then
    fail "$1 cannot log in to $ssh_host: its host key, or that of a hop before it, has changed since the last apply.
If the machine is a new one, or you changed the key yourself, run this and try again: rm '$known_hosts'"
  fi
  fail "$1 cannot log in as the last apply did: $(sed '1s/^error: //' "$errors")
To store another login or hostKey, apply once with the host's identity unchanged. $2"
}

set -eu
act_as_helper "$@"
main "$1"
