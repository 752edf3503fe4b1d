# shellcheck shell=dash
# shellcheck disable=SC2154 # The ssh_ variables are assigned by use_machine.
# Runs where Terraform does. A ProxyCommand for an HTTP proxy, which OpenSSH cannot speak to by itself.

. ./client/settings.sh

# endpoint HOST PORT
endpoint() { case $1 in *:*) echo "[$1]:$2" ;; *) echo "$1:$2" ;; esac }

# tunnel HOST PORT
tunnel() {
  check_dialer
  target=$(endpoint "$1" "$2")
  gate=$machine/gate.$$
  mkfifo "$gate"
  {
    printf 'CONNECT %s HTTP/1.1\r\nHost: %s\r\n' "$target" "$target"
    [ -z "${ssh_proxy_credentials:-}" ] || printf 'Proxy-Authorization: Basic %s\r\n' "$ssh_proxy_credentials"
    printf '\r\n'
    # A proxy may drop what arrives before its answer.
    read -r _ <"$gate" && exec cat
  } | dial | {
    exec 3>"$gate"
    rm "$gate"
    read -r _ code reason ||
      fail "the proxy $ssh_proxy_host did not answer$(! is_secure || echo ", or its certificate is not trusted")."
    [ "$code" = 200 ] || fail "the proxy answered $code $reason"
    while read -r header && [ ${#header} -gt 1 ]; do :; done
    echo >&3
    exec cat
  }
}

is_secure() { [ "${ssh_proxy_scheme:-}" = https ]; }

# Before the pipeline, whose last word would be that the proxy did not answer.
check_dialer() {
  if is_secure; then
    has openssl || fail "an https proxy needs openssl on the machine that runs Terraform."
    case $(openssl version 2>&1) in LibreSSL* | "OpenSSL 0."* | "OpenSSL 1.0."*)
      fail "an https proxy needs OpenSSL 1.1 or later to check its name, and openssl is $(openssl version 2>&1). Put OpenSSL first in PATH, or give a ProxyCommand in ssh.options."
      ;;
    esac
  else
    has bash || fail "an http proxy needs bash on the machine that runs Terraform. Or give a ProxyCommand in ssh.options."
  fi
}

dial() {
  if is_secure; then
    case $ssh_proxy_host in *:*) kind=ip ;; *[!0-9.]*) kind=hostname ;; *) kind=ip ;; esac
    exec openssl s_client -quiet -no_ign_eof -nocommands -verify_quiet -verify_return_error \
      "-verify_$kind" "$ssh_proxy_host" -connect "$(endpoint "$ssh_proxy_host" "$ssh_proxy_port")"
  fi
  # shellcheck disable=SC2016 # It is for another shell.
  exec bash -c 'exec 3<>"/dev/tcp/$1/$2" || exit; cat <&3 & cat >&3; kill $! 2>/dev/null' bash \
    "$ssh_proxy_host" "$ssh_proxy_port"
}
