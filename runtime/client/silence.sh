# shellcheck shell=dash
# shellcheck disable=SC2154 # use_machine assigns its variables.
# Runs where Terraform does. Tells a machine that does not answer from one that refuses the login.

. ./client/master.sh

# It leaves what ssh said in the file $errors.
try_to_log_in() {
  local construct=''
  (log_in) 2>"$errors"
}

# A connection that is taken and then closed is no silence: sshd does that to an address which it has refused too often.
is_silent() {
  ! grep -qE 'Permission denied|Too many authentication|private key|host key|verification|proxy answered 4|proxy needs' "$errors" &&
    grep -qE 'Connection refused|timed out|No route to|is unreachable|is down|not resolve|open failed|the proxy answered 50' "$errors"
}

# Logs in, or returns 1 if the machine does not answer. It is then not waited for again in this run of Terraform.
answers() {
  [ ! -e "$machine/silent" ] || return 1
  mkdir -p "$machine"
  errors=$machine/errors.$$.${line_name:-}
  ssh_timeout=${ssh_timeout:-30s}
  try_to_log_in && return
  is_silent || fail "$(sed '1s/^error: //' "$errors")"
  mv "$errors" "$machine/silent"
  return 1
}
