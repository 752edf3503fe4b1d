# shellcheck shell=dash
# Content that the host gets by itself. A URL and its headers may hold credentials, so they are in no process's arguments, and a
# message names only the server.

. ./program.sh
. ./kinds/files/headers.sh

# fetch SCRIPT_IN_BASE64 TARGET DIGEST SHOWN_AS [FUNCTION_THAT_FAILS]
# The script gets the name of a file to write. If it fails it prints why, and exits 3 if another try is of no use.
fetch() {
  local fetched='' earlier='' pause='' cause='' outcome=''
  [ "$(sha256sum 2>/dev/null <"$2")" != "$3  -" ] || return 0
  base64 -d <"$1" >"$1.sh"
  say "fetching $4"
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
  "${5:-fail_before_files}" "cannot fetch $4: $cause"
}

fail_before_files() { fail "$1 No file was changed."; }

# shellcheck source=/dev/null
run_fetcher() { . "$2"; }

# download URL FILE [HEADER_NAME VALUE]...
download() {
  local url="$1" file="$2" headers='' redirects_left=20 most_bytes=1073741824 client='' client_status='' next=''
  case $1 in
  *[[:space:][:cntrl:]\"\\]*) give_up "its URL has a space, a quote or a backslash. Percent-encode it." ;;
  http://?* | https://?*) ;;
  *) give_up "its URL does not begin with http:// or https://." ;;
  esac
  shift 2
  if has curl; then
    client=with_curl
  elif [ $# != 0 ]; then
    give_up "it has headers, which need curl: wget would send them on to other servers. Install curl first."
  elif ! has wget; then
    give_up "the host has neither curl nor wget. Install one first."
  elif wget --version >/dev/null 2>&1; then
    client=with_wget
  else
    client=with_busybox
    case $url in *[@?]*) give_up "BusyBox's wget would show its URL's login or query to every user. Install curl first." ;; esac
  fi
  headers=$(curl_headers "$@") || give_up "$headers"
  request
  # curl would send the headers to any server. Once they are dropped, it follows the rest by itself.
  while [ "$client_status" = 0 ] && [ -n "$headers" ] && [ -s "$file.next" ]; do
    [ $((redirects_left -= 1)) -ge 0 ] || give_up "it has more than 20 redirects."
    next=$(cat "$file.next")
    if [ "$(origin_of "$next")" = "$(origin_of "$url")" ]; then url=$(with_login_of "$url" "$next"); else url=$next headers=''; fi
    request
  done
  [ "$client_status" = 0 ] || explain_failure
}

request() {
  { LC_ALL=C "$client" "$url" 2>"$file.errors" && echo 0 >"$file.status" || echo $? >"$file.status"; } |
    head -c $((most_bytes + 1)) >"$file" || give_up "it cannot be written. Is the disk full?"
  read -r client_status <"$file.status"
  [ "$client_status" != 63 ] && [ "$(wc -c <"$file")" -le "$most_bytes" ] || give_up "it is past the limit of 1 GiB."
}

explain_failure() {
  local answer='' server="${url#*://}"
  answer=$(sed -nE 's/.*(HTTP\/[0-9.]+|returned error:) ([0-9]{3}).*/\2/p' "$file.errors" | tail -n 1)
  server=${server%%[/?#]*}
  case $answer in
  408 | 429 | 5??) echo "the server answered $answer, at ${server##*@}." ;;
  4??) give_up "the server answered $answer, at ${server##*@}." ;;
  *) explain_client "$file.errors" ;;
  esac
  return 1
}

give_up() {
  echo "$1"
  exit 3
}

with_curl() {
  if [ -z "$headers" ]; then
    run_curl -L --max-redirs "$redirects_left"
  else
    # A .curlrc may ask for -L.
    run_curl --no-location -o /dev/fd/3 -w '%{redirect_url}' 3>&1 >"$file.next"
  fi
}

run_curl() {
  { curl_setting url "$url" && echo "$headers"; } | curl -K - -gfsS --proto =http,https --proto-redir =http,https "$@" \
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
