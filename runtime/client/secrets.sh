# shellcheck shell=dash
# shellcheck disable=SC2154 # The ssh_ variables are assigned by use_machine.
# Runs where Terraform does. Hands ssh a password or the text of a key, with no prompt and no file that holds either.

. ./client/settings.sh

has_password() { [ -n "${ssh_password:-}${ssh_bastion_password:-}" ]; }

has_key() { [ -n "${ssh_private_key:-}${ssh_bastion_private_key:-}" ]; }

has_secrets() { has_password || has_key || [ -n "${ssh_proxy_credentials:-}" ]; }

# For as long as this shell lives.
offer_secrets() {
  ! has_secrets || true >"$machine/secret"
  ! has_password || write_askpass
  ! has_key || start_agent
}

# It answers a request for a password, and no other question.
write_askpass() {
  cat >"$kept/askpass.${machine##*/}" <<'END'
#!/bin/sh
case $1 in *assword*) printf '%s\n' "$CDKTF_SSH_PASSWORD" ;; *) exit 1 ;; esac
END
  chmod 700 "$kept/askpass.${machine##*/}"
  mv -f "$kept/askpass.${machine##*/}" "$kept/askpass"
}

# A key that is given as text goes into an agent of its own, and never into a file.
start_agent() {
  rm -f "$machine/agent"
  ssh-agent -D -a "$machine/agent" </dev/null >/dev/null 2>&1 4>&- 7>&- &
  agent=$!
  on_exit stop_agent
  until [ -S "$machine/agent" ]; do
    kill -0 "$agent" 2>/dev/null || fail "a key that is given as text needs ssh-agent, which did not start."
    sleep 0.01 2>/dev/null || sleep 1
  done
  for key in "${ssh_private_key:-}" "${ssh_bastion_private_key:-}"; do
    [ -z "$key" ] || printf '%s\n' "$key" | tr -d '\r' |
      SSH_AUTH_SOCK=$machine/agent SSH_ASKPASS=false SSH_ASKPASS_REQUIRE=force ssh-add -q -t 1h - ||
      fail "privateKey is not a private key, or has a passphrase."
  done
}

stop_agent() { kill "$agent"; }
