# shellcheck shell=dash
# Goes into user data, where it defines: place PATH MODE OWNER decode BASE64, or place PATH MODE OWNER download URL SHA256
# A change to any byte below replaces users' machines.
place() (
  mkdir -p "${1%/*}/"
  t=$(mktemp "${1%/*}/.cdktf-provision-XXXXXX")
  trap 'rm -f "$t"' EXIT
  if [ "$4" = decode ]; then printf %s "$5" | base64 -d >"$t"; else
    for n in 1 3 0; do
      if command -v curl >/dev/null; then curl -gfsSL --proto =http,https --connect-timeout 30 -y 60 --url "$5"; else wget -qO- -- "$5"; fi | head -c 1073741825 >"$t"
      [ "$(sha256sum <"$t")" != "$6  -" ] || break
      [ $n != 0 ] || { echo "cannot fetch $1 with the SHA-256 $6" >&2; exit 1; }
      sleep $n
    done
  fi
  chown "$3" "$t"
  chmod "$2" "$t"
  mv -fT "$t" "$1"
)
