# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign it.
# Making the home of the user $name, on a path that other users may be able to change.

. ./kinds/system/paths.sh

trace_home() { trace_path "$1" "$name" home; }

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
  trace_home "$(field 6)"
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
