# shellcheck shell=dash
# Acting in a folder where another user can swap any name for a link, at any moment. Once the shell is inside and has
# seen where it is, a name without a slash leads nowhere else.

# enter FOLDER
# Fails unless the path has no link in it. A folder for staging must also be ours.
enter() {
  cd -P -- "${1:-/}" 2>/dev/null && [ "$PWD" = "${1:-/}" ] || return
  # bash works out $PWD by itself, before it moves.
  [ -z "${BASH:-}" ] || [ "$(readlink -n /proc/self/cwd && echo .)" = "$PWD." ] || return
  # shellcheck disable=SC3067 # Every shell in use has -O.
  case ${1##*/} in "${staging_name:?}"*) [ -O . ] ;; esac
}

# inside FOLDER COMMAND...
inside() (
  enter "$1" || { echo "error: $1 has been moved, or replaced by a link." >&2 && exit 1; }
  shift
  # The command names files without their folder. After it in an "||", this would switch off its "set -e".
  trap '[ $? = 0 ] || echo "error: that was in ${PWD%"/$staging_name"}." >&2' EXIT
  "$@"
)

# chmod_files MODE ./NAME...
# chmod follows links, so each file is opened first, and changed only if it then proves to be the one in this folder.
chmod_files() {
  mode=$1
  shift
  for name do
    if [ -f "$name" ] && {
      [ "$(readlink -n /proc/self/fd/3 && echo .)" = "${PWD%/}/${name#./}." ] && chmod "$mode" /proc/self/fd/3
    } 3<"$name"; then continue; fi
    echo "error: the mode of ${PWD%/}/${name#./} cannot be set. Has it been replaced?" >&2
    return 1
  done
}
