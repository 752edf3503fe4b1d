# shellcheck shell=dash
# Scripts that the host downloads, for run.sh.

. ./program.sh
. ./kinds/files/download.sh

# fetch_script NAME DIGEST FETCHER_IN_BASE64 FUNCTION_THAT_FAILS
# Leaves it in $scratch/runnable-DIGEST.
fetch_script() {
  local fetcher="$scratch/fetcher" whole="$scratch/fetched-$2"
  [ "${#2}" = 64 ] && [ "${2#*[!0-9a-f]}" = "$2" ] || "$4" "sha256 \"$2\" of $1 is not 64 hexadecimal digits."
  echo "$3" >"$fetcher" || fail_to_write
  fetch "$fetcher" "$whole" "$2" "$1" "$4"
  refuse_unreadable_script "$1" "$whole" "$4"
  with_unix_lines "$whole" >"$scratch/runnable-$2" || fail_to_write
}

# The rest does what lib/content/content.ts does to a local script.

# refuse_unreadable_script NAME FILE FUNCTION_THAT_FAILS
refuse_unreadable_script() {
  [ "$(head -c 2 "$2" | LC_ALL=C tr -cd '\376\377' | wc -c)" -ne 2 ] || "$3" "$1 is saved as UTF-16, which no shell reads."
  [ "$(wc -l <"$2")" -ne 0 ] || ! LC_ALL=C grep -q "$(printf '\r')." "$2" || "$3" "$1 has CR alone for its line ends."
}

# with_unix_lines FILE
# Prints it without a BOM, and without CRLF if its first line has that. Any other CR may be data.
with_unix_lines() {
  local from=1
  [ "$(head -c 3 "$1" | LC_ALL=C tr -d '\000')" != "$(printf '\357\273\277')" ] || from=4
  if [ "$(head -n 1 "$1" | tail -c 2 | LC_ALL=C tr -cd '\r\n' | tr '\r\n' rn)" = rn ]; then
    tail -c "+$from" "$1" | LC_ALL=C sed "s/$(printf '\r')\$//"
  else
    tail -c "+$from" "$1"
  fi
}
