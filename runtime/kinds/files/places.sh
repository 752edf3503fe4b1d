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
    ! is_absent "$name" || continue
    echo "error: the mode of ${PWD%/}/${name#./} cannot be set. Has it been replaced?" >&2
    return 1
  done
}

is_absent() { [ ! -e "$1" ] && [ ! -L "$1" ]; }

# A running program makes and deletes files in a tree that is getting its permissions. What has gone is passed over.

# inside_unless_gone FOLDER COMMAND...
inside_unless_gone() { is_absent "$1" || inside "$@" || is_absent "$1"; }

# set_owner OWNER PATH...
set_owner() { unless_gone 'chown -h' "$@"; }

# set_mode MODE PATH...
set_mode() { unless_gone chmod "$@"; }

# shellcheck disable=SC2086 # The command has an option.
unless_gone() {
  local command="$1" value="$2" path='' said=''
  shift 2
  $command "$value" "$@" 2>/dev/null && return
  for path do
    said=$($command "$value" "$path" 2>&1) || is_absent "$path" || { printf '%s\n' "$said" >&2 && return 1; }
  done
}
