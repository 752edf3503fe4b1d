# shellcheck shell=sh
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
  "$@"
)
