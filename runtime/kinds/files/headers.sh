# shellcheck shell=dash
# A download's headers, for download.sh. Their values are secret, so only builtins get them as arguments.

# curl_headers [NAME VALUE]...
# Prints them as lines of curl's settings, or else what is wrong with one.
curl_headers() {
  local lines='' tab=''
  tab=$(printf '\t')
  while [ $# != 0 ]; do
    if [ -z "$1" ] || [ "$(printf %s "$1" | LC_ALL=C tr -d "A-Za-z0-9_!#\$%&'*+.^\`|~-" | wc -c)" -ne 0 ]; then
      echo "a name in its headers is not valid. Use letters, digits and -, and give the value apart."
      return 1
    elif [ "$(printf %s "$2" | LC_ALL=C tr -cd '\001-\010\012-\037\177' | wc -c)" -ne 0 ]; then
      echo "its header $1 has a line break or another control character."
      return 1
    fi
    # To curl, a name and a colon alone mean that it is to leave the header out.
    case $2 in
    *[!\ "$tab"]*) lines="$lines$(curl_setting header "$1: $2")" ;;
    *) lines="$lines$(curl_setting header "$1;")" ;;
    esac
    lines="$lines
"
    shift 2
  done
  printf %s "$lines"
}

# curl_setting NAME VALUE
curl_setting() { printf '%s = "%s"\n' "$1" "$(printf '%s\n' "$2" | LC_ALL=C sed 's/[\\"]/\\&/g')"; }

# origin_of URL
# Prints its scheme, host and port, in one spelling.
origin_of() {
  local server="${1#*://}" origin=''
  server=${server%%[/?#]*}
  origin=$(printf %s "${1%%://*}://${server##*@}" | LC_ALL=C tr '[:upper:]' '[:lower:]')
  case $origin in http://*:80 | https://*:443) origin=${origin%:*} ;; esac
  echo "$origin"
}

# with_login_of URL NEXT_URL
# Prints the second, with the login of the first unless it has its own.
with_login_of() {
  local server="${1#*://}" next="${2#*://}"
  server=${server%%[/?#]*}
  case ${next%%[/?#]*} in *@*) server= ;; esac
  case $server in *@*) echo "${2%%://*}://${server%@*}@$next" ;; *) echo "$2" ;; esac
}
