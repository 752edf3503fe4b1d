# shellcheck shell=dash
# Content that the host gets by itself. A URL may hold credentials, so it is in no argument list, and a message names only its server.

. ./program.sh

# fetch SCRIPT_IN_BASE64 TARGET DIGEST SHOWN_AS
# The script gets the name of a file to write. If it fails it prints why, and exits 3 if another try is of no use.
fetch() {
  [ "$(sha256sum 2>/dev/null <"$2")" != "$3  -" ] || return 0
  base64 -d <"$1" >"$1.sh"
  say "fetching $4"
  fetched=
  for pause in 1 3 ''; do
    set +e
    cause=$(set -e && run_fetcher "$1.out" "$1.sh" 2>&1)
    outcome=$?
    set -e
    if [ "$outcome" = 0 ]; then
      earlier=$fetched
      fetched=$(sha256sum <"$1.out")
      [ "$fetched" != "$3  -" ] || { mv -f "$1.out" "$2" && return; }
      cause="what was fetched has the SHA-256 ${fetched%% *}, and should have $3."
      ! head -c 500 "$1.out" | grep -qiE '<(!doctype )?html' || cause="$cause It is a web page, perhaps for an error or a login."
      [ "$fetched" != "$earlier" ] || break
    fi
    [ "$outcome" != 3 ] && [ -n "$pause" ] || break
    sleep "$pause"
  done
  fail "cannot fetch $4: $cause No file was changed."
}

# shellcheck source=/dev/null
run_fetcher() { . "$2"; }

# download URL FILE
download() {
  case $1 in
  *[[:space:][:cntrl:]\"\\]*) give_up "its URL has a space, a quote or a backslash. Percent-encode it." ;;
  http://?* | https://?*) ;;
  *) give_up "its URL does not begin with http:// or https://." ;;
  esac
  most_bytes=1073741824
  if has curl; then
    client=with_curl
  elif ! has wget; then
    give_up "the host has neither curl nor wget. Install one first."
  elif wget --version >/dev/null 2>&1; then
    client=with_wget
  else
    client=with_busybox
    case $1 in *[@?]*) give_up "BusyBox's wget would show its URL's login or query to every user. Install curl first." ;; esac
  fi
  { LC_ALL=C "$client" "$1" 2>"$2.errors" && echo 0 >"$2.status" || echo $? >"$2.status"; } | head -c $((most_bytes + 1)) >"$2" ||
    give_up "it cannot be written. Is the disk full?"
  read -r client_status <"$2.status"
  [ "$client_status" != 63 ] && [ "$(wc -c <"$2")" -le "$most_bytes" ] || give_up "it is past the limit of 1 GiB."
  [ "$client_status" != 0 ] || return 0
  answer=$(sed -nE 's/.*(HTTP\/[0-9.]+|returned error:) ([0-9]{3}).*/\2/p' "$2.errors" | tail -n 1)
  server=${1#*://}
  server=${server%%[/?#]*}
  case $answer in
  408 | 429 | 5??) echo "the server answered $answer, at ${server##*@}." ;;
  4??) give_up "the server answered $answer, at ${server##*@}." ;;
  *) explain_client "$2.errors" ;;
  esac
  return 1
}

give_up() {
  echo "$1"
  exit 3
}

with_curl() {
  printf 'url = "%s"\n' "$1" | curl -K - -gfsSL --proto =http,https --proto-redir =http,https --max-redirs 20 \
    --max-filesize "$most_bytes" --connect-timeout 30 --speed-limit 1 --speed-time 60
}

with_wget() { printf '%s\n' "$1" | wget -qS -i - -O - --auth-no-challenge --tries=1 --timeout=60; }

with_busybox() { wget -q -O - "$1"; }

# GNU wget's own messages would hold the URL.
explain_client() {
  case $client$client_status in
  with_wget4) echo "the server cannot be reached, or the download was cut." ;;
  with_wget5) echo "the server's certificate is not trusted." ;;
  with_wget6) give_up "the server refused the login." ;;
  with_wget*) echo "wget exited with $client_status." ;;
  *) echo "$(grep -E '^(curl|wget): ' "$1" | tail -n 1)." ;;
  esac
}
