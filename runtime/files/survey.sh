# shellcheck shell=sh
# Looking at the host for the planner. planner/survey.awk reads the answers. Text that may have newlines ends in "//".
# A source that is missing or damaged is left for the planner to report.

. ./files/edit.sh

# unpack ARCHIVE FOLDER
unpack() {
  mkdir "$2"
  [ -f "$1" ] || return 0
  # GNU tar would otherwise convert names to the locale's character set.
  if ! LC_ALL=C tar -xzof "$1" -C "$2" 2>"$2.errors" && gzip -t <"$1" 2>/dev/null; then
    fail "cannot unpack the files. Is the disk full? $(head -n 1 "$2.errors")"
  fi
}

# decode BASE64_FILE TARGET
decode() {
  [ -f "$1" ] || return 0
  if ! base64 -d <"$1" >"$2" && base64 -d <"$1" >/dev/null 2>&1; then
    fail "cannot unpack the files. Is the disk full?"
  fi
}

# weigh SOURCE...
weigh() { sha256sum "$@" >>"${scratch:?}/sources.digests" 2>/dev/null || :; }

# weigh_uploads UPLOAD...
# These may be large, and openssl, which uses the processor's own SHA-256, takes a third of the time.
weigh_uploads() {
  if has openssl; then openssl dgst -sha256 -r "$@" 2>/dev/null | tr '*' ' ' >>"$scratch/sources.digests"; else weigh "$@"; fi
}

# survey PATH...
survey() {
  position=0
  present=
  files=
  links=
  for path do
    position=$((position + 1))
    # By position: adding to "$@" would copy all of it each time.
    word="\"\${$position}\""
    if [ -L "$path" ]; then
      links="$links $word"
      if [ -d "$path" ] && cd -P "$path" 2>/dev/null; then
        printf 'linked\n%s//\n' "$PWD"
        classify_folder .
        cd "${work:?}" || exit
        word="$word $word/."
      else
        echo link
      fi
    elif [ -d "$path" ]; then
      classify_folder "$path"
    elif [ ! -e "$path" ]; then
      echo absent
      continue
    elif [ ! -f "$path" ]; then
      echo special
    elif [ ! -r "$path" ]; then
      echo unreadable
    else
      echo file
      files="$files $word"
    fi
    present="$present $word"
  done >>"$scratch/kinds"
  [ -z "$present" ] || eval "describe $present" >>"$scratch/attributes"
  [ -z "$files" ] || eval "sha256sum $files" >>"$scratch/digests"
  [ -z "$links" ] || eval "read_links $links" >>"$scratch/targets"
}

classify_folder() { if [ -w "$1" ]; then echo folder; else echo locked; fi; }

describe() { stat -c '%a:%u:%g:%d.%i:%s:%U:%G' "$@"; }

# BusyBox takes one at a time.
read_links() { readlink "$@" 2>/dev/null || for link do readlink "$link"; done; }

# list FOLDER
# Everything below it on the same file system, each folder before what it holds.
list() {
  if [ -d "$1" ] && [ ! -L "$1" ]; then
    (cd -P "$1" && find . -xdev -mindepth 1 -exec stat -c '%f:%a:%u:%g:%n//' {} +) || fail "cannot list $1."
  fi
  echo //
} >>"$scratch/listings"

# look_up_user NAME
look_up_user() { echo "$(id -u "$1" 2>/dev/null):$(id -g "$1" 2>/dev/null)" >>"$scratch/accounts"; }

# look_up_group NAME
look_up_group() {
  if has getent; then getent group "$1" || :; else cat /etc/group; fi |
    GROUP=$1 awk -F : '$1 == ENVIRON["GROUP"] { id = $3 } END { print id }' >>"$scratch/accounts"
}

# open_for_edit PATH DRAFT
# Copies the file that PATH leads to, and says where that is.
open_for_edit() {
  if [ ! -f "$1" ]; then
    echo absent
  elif [ ! -r "$1" ]; then
    echo unreadable
  elif [ "$(tr -d '\000' <"$1" | wc -c)" != "$(wc -c <"$1")" ]; then
    echo binary
  else
    cat "$1" >"$2"
    printf 'file\n%s//\n' "$(readlink -f "$1")"
    describe -L "$1"
    sha256sum <"$2"
    classify_folder "$(dirname "$(readlink -f "$1")")"
  fi
} >>"$scratch/edits"

# edit DRAFT PATH line TEXT_FILE [PATTERN_FILE]
# edit DRAFT PATH block TEXT_FILE|/dev/null NAME COMMENT
edit() {
  [ -f "$1" ] || return 0
  detail=${5:-}
  if [ "$3" = line ] && [ $# = 5 ]; then
    # grep, because not every awk has all of POSIX's expressions.
    detail=$(LC_ALL=C sed "1s/^$(printf '\357\273\277')//; s/$(printf '\r')\$//" "$1" | LC_ALL=C grep -nE -m 1 -f "$5") ||
      [ $? = 1 ] || fail "replacing, in an edit of $2, is not a POSIX extended expression."
    detail=${detail%%:*}
  fi
  edited "$1" "$2" "$3" "$4" "$detail" "${6:-}" >"$1.next" || exit
  mv "$1.next" "$1"
}
