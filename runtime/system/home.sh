# shellcheck shell=sh
# shellcheck disable=SC2154 # The settings assign it.
# Making the home of the user $name, on a path that other users may be able to change.

. ./system/system.sh

# Prints the path without doubled or trailing slashes.
plain_path() { printf '%s\n' "$1" | sed -e 's|//*|/|g' -e 's|\(.\)/$|\1|'; }

# trace_path PATH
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
        fail "the home of $name lies behind the link $real_path/$part, which a user other than root can change. Give the real path."
      [ $((links += 1)) -le 40 ] || fail "the links in $1 form a loop."
      rest=$(readlink "$real_path/$part")/$rest
      case $rest in /*) real_path= ;; esac
      continue
    fi
    real_path=$real_path/$part
    [ -e "$real_path" ] || continue
    [ -d "$real_path" ] || fail "$name cannot have the home $1: $real_path is not a folder."
    case $(stat -c '%u %A' "$real_path") in "0 "?????-??-?) ;; *) is_exposed=yes ;; esac
  done
}

# Notes for the undo that the home is new.
make_new_home() {
  [ -d "$(field 6)" ] || field 6 | save_once new-home
  make_home
}

# make_home
# It gets the files of $skeleton, if that is set. Each folder is entered before it is used, so a link that is put in its
# place afterwards changes nothing.
make_home() (
  [ ! -d "$(field 6)" ] || exit 0
  [ "$(field 6)" != /nonexistent ] || fail "$name shares the home /nonexistent with other accounts. Give home."
  trace_path "$(field 6)"
  cd /
  entered=
  rest=${real_path#/}/
  while [ -n "$rest" ]; do
    part=${rest%%/*}
    rest=${rest#*/}
    entered=$entered/$part
    if [ -z "$rest" ]; then mkdir -m 700 "./$part"; elif [ ! -d "./$part" ]; then mkdir "./$part"; fi
    cd -P "./$part"
    [ "$(pwd -P)" = "$entered" ] || fail "$entered was replaced while the home of $name was being made."
  done
  case $(stat -c '%u %A' .)$(ls -A) in "0 drwx--"[-S]---) ;; *) fail "$entered was replaced while the home of $name was being made." ;; esac
  owner=$(field 3,4)
  [ ! -d "${skeleton:-}" ] || find "$skeleton" -mindepth 1 -maxdepth 1 -exec cp -RP {} . ';'
  find . -mindepth 1 -exec chown -h "$owner" {} +
  chmod 750 .
  chown "$owner" .
)
