# shellcheck shell=dash
# Looking at the host for the planner. planner/host.awk reads the answers. Text that may have newlines ends in "//".
# A source that is missing or damaged is left for the planner to report.

. ./kinds/files/archives.sh
. ./kinds/files/download.sh
. ./kinds/files/drafts.sh
. ./kinds/files/places.sh

# unpack ARCHIVE FOLDER
unpack() {
  mkdir "$2"
  [ -f "$1" ] || return 0
  has tar || fail "the host has no tar, in which a folder or a bundle travels. Install it in an earlier step."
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

# checksum FILE...
checksum() { sha256sum "$@" >>"${scratch:?}/sources.digests" 2>/dev/null || :; }

# checksum_singly FILE...
# For names that the sha256sum of uutils would not print as they are.
checksum_singly() {
  for file do digest=$(sha256sum <"$file") && printf '%s%s\n' "${digest%-}" "$file"; done >>"$scratch/sources.digests" 2>/dev/null || :
}

# checksum_large FILE...
# openssl, which uses the processor's own SHA-256, takes a third of the time.
checksum_large() {
  if has openssl; then openssl dgst -sha256 -r "$@" 2>/dev/null | tr '*' ' ' >>"$scratch/sources.digests"; else checksum "$@"; fi
}

# checksum_base64 PATH NAME
checksum_base64() {
  [ -f "$1" ] && [ ! -L "$1" ] && [ -r "$1" ] || return 0
  set -- "$(base64 <"$1" | tr -d '\n' | sha256sum)" "$2"
  echo "${1%-}$2" >>"$scratch/sources.digests"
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
        cd "$OLDPWD" || exit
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

describe() { stat -c '%a:%u:%g:%d.%i:%s:%h:%U:%G' "$@"; }

# BusyBox takes one at a time.
read_links() { readlink "$@" 2>/dev/null || for link do readlink "$link"; done; }

# follow PATH...
# Says of each link where it starts, the attributes of every link on its way and of that link's folder, where it ends,
# and whose that is. It goes one name at a time, so that the answer holds together whatever others do meanwhile.
follow() { for path do if [ -L "$path" ]; then follow_link "$path"; else echo //; fi; done >>"$scratch/routes"; }

follow_link() (
  cd -P "${1%/*}/" || :
  printf '%s//\n' "$PWD"
  rest=${1##*/}
  end=.
  hops=0
  while [ -n "$rest" ] && [ "$end" = . ]; do
    name=${rest%%/*}
    rest=${rest#"$name"}
    rest=${rest#/}
    if [ -L "./$name" ] && [ $((hops += 1)) -le 40 ] && target=$(readlink -n "./$name" && echo .); then
      stat -c '%a:%u:%g:%U' . "./$name" | tr '\n' ' '
      case $target in /*) cd / ;; esac
      rest=${target%.}${rest:+/$rest}
    else
      case $name in '' | . | ..) cd -P "./$name" ;; *) [ -d "./$name" ] && enter "${PWD%/}/$name" ;; esac || end=./$name
    fi
  done
  printf '\n%s%s//\n' "${PWD%/}" "${end#.}"
  stat -c %u "$end" 2>/dev/null || echo
)

# list FOLDER RULES [MOST_LINES]
# What is below it, one level at a time, so that the planner can say which folders to enter: see planner/listing.awk.
list() {
  if [ -d "$1" ] && [ ! -L "$1" ]; then
    echo "list_level ." >"$scratch/levels"
    listed=0
    while [ -s "$scratch/levels" ]; do
      (levels=$(cat "$scratch/levels") && cd -P "$1" && eval "$levels") >"$scratch/level" 2>"$scratch/level.errors" || :
      # What has gone since it was seen needs no removing.
      [ ! -s "$scratch/level.errors" ] || ! grep -vE "(find|stat): .*No such file" "$scratch/level.errors" >&2 ||
        fail "cannot list $1."
      [ -z "${3:-}" ] || [ $((listed += $(wc -l <"$scratch/level"))) -le "$3" ] ||
        fail "$1 holds more than $3 files and folders, which is the limit for recursive. Use a command."
      cat "$scratch/level"
      LC_ALL=C ROOT=$(cd -P "$1" && echo "$PWD//") RULES=${2:-} awk -v phase=descend -f "$programs/planner.awk" \
        <"$scratch/level" >"$scratch/levels" || exit
    done
  fi
  echo //
} >>"$scratch/listings"

list_level() { describe_found "$@" -mindepth 1 -maxdepth 1 || :; }

# describe_found FIND_ARGUMENT...
# The stat of uutils alters a name that is not UTF-8, and the find of BusyBox has no -printf.
describe_found() {
  if find . -maxdepth 0 -printf '' 2>/dev/null; then
    LC_ALL=C find "$@" -printf '%y:%m:%U:%G:%s:%n:%p//\n'
  else
    LC_ALL=C find "$@" -exec stat -c '%f:%a:%u:%g:%s:%h:%n//' {} +
  fi
}

# look_up_user NAME
look_up_user() { echo "$(id -u "$1" 2>/dev/null):$(id -g "$1" 2>/dev/null)" >>"$scratch/accounts"; }

# look_up_group NAME
look_up_group() {
  if has getent; then getent group "$1" || :; else cat /etc/group; fi |
    GROUP=$1 awk -F : '$1 == ENVIRON["GROUP"] { id = $3 } END { print id }' >>"$scratch/accounts"
}
