# shellcheck shell=dash
# shellcheck disable=SC2034 # The scripts that include this one read what it sets.
# Paths that other users may be able to change.

. ./kinds/system/system.sh

# Prints the path without doubled or trailing slashes.
plain_path() { printf '%s\n' "$1" | sed -e 's|//*|/|g' -e 's|\(.\)/$|\1|'; }

# trace_path PATH WHOSE ROLE
# Sets $real_path to it without links, and $is_exposed if a user other than root can change a folder on the way.
# Fails on a link that such a user could have made.
trace_path() {
  real_path=
  is_exposed=
  links=0
  rest=$1/
  while [ -n "$rest" ]; do
    part=${rest%%/*}
    rest=${rest#*/}
    case $part in '' | .) continue ;; ..) real_path=${real_path%/*} && continue ;; esac
    if [ -L "$real_path/$part" ]; then
      [ -z "$is_exposed" ] ||
        fail "the $3 of $2 lies behind the link $real_path/$part, which a user other than root can change. Give the real path."
      [ $((links += 1)) -le 40 ] || fail "the links in $1 form a loop."
      rest=$(readlink "$real_path/$part")/$rest
      case $rest in /*) real_path= ;; esac
      continue
    fi
    real_path=$real_path/$part
    [ -e "$real_path" ] || continue
    [ -d "$real_path" ] || fail "$2 cannot have the $3 $1: $real_path is not a folder."
    case $(stat -c '%u %A' "$real_path") in "0 "?????-??-?) ;; *) is_exposed=yes ;; esac
  done
}
