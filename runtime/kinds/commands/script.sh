# shellcheck shell=dash
# shellcheck disable=SC2034 # The kind's script reads them.
# Usage: sh script.sh JOB_FOLDER FUNCTION VERB RECORD NEWS
#
# Calls one function of the script of kind.sh, in a process that has little else. What this file and kinds/tools.sh define
# is public: see docs/reference/kind-scripts.md.

. ./kinds/tools.sh
. ./supervise.sh
. ./duration.sh

PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin
case $2 in check) VERB=drift ;; preview) VERB=preview ;; *) VERB=apply ;; esac
UNDO=$3/undo/files
MEMORY=$3/memory
NEWS=$4
FILES=$job/files
SCRATCH=$scratch/own
read -r STEP <"$job/step"
IFS= read -r STEP_PATH <"$job/name"

# digest_of NAME
# Of a secret, a folder, or "triggers". It prints nothing for what is not given.
digest_of() { sed -n "s/^$1 //p" "$job/digests"; }

# run_as USER COMMAND...
# Without a name, it is the script's own user.
run_as() (
  run_as=$1
  shift
  cd / && as_user "$@"
)

# run_commands NAME
run_commands() { [ ! -e "$job/commands-$1" ] || run_here run.sh "commands-$1" quietly; }

# unpack NAME FOLDER [USER]
unpack() { run_here unpack.sh "$1" "$2" "${3:-}"; }

# write_file FILE [MODE]
# Puts standard input there, by one rename. A file that is there keeps its owner and, unless one is given, its mode. A link is followed.
write_file() {
  local file="$1" mode="${2:-}"
  [ ! -L "$file" ] || file=$(readlink -f "$file")
  rm -f "$file.cdktf-provision"
  if [ -e "$file" ]; then
    cp -p "$file" "$file.cdktf-provision"
  elif [ -n "$mode" ]; then
    (umask 077 && true >"$file.cdktf-provision")
  fi
  [ -z "$mode" ] || chmod "$mode" "$file.cdktf-provision"
  write_whole "$file"
  ! has restorecon || restorecon "$file" || :
}

# is_guarded PATH
# Whether only root and the script's user can change that path, and each folder and link on the way to it.
is_guarded() {
  local rest="$1/" at='' part='' found='' links=0 is_sticky=''
  find_own_ids
  while [ -n "$rest" ]; do
    part=${rest%%/*} rest=${rest#*/}
    case $part in '' | .) continue ;; ..) at=${at%/*} && continue ;; esac
    found=$(stat -c '%u %A' "$at/$part" 2>/dev/null) || return 0
    is_in "${found% *}" "0 $process_uid" || return 1
    case ${found#* } in
    l*)
      [ $((links += 1)) -le 40 ] && rest=$(readlink "$at/$part")/$rest || return 1
      case $rest in /*) at='' ;; esac
      ;;
    ?????-??-?) at=$at/$part is_sticky='' ;;
    d*[tT]) at=$at/$part is_sticky=yes ;;
    *) return 1 ;;
    esac
  done
  [ -z "$is_sticky" ]
}

# Root's scratch files would outlast the job, since the login could not delete them.
end_function() {
  local hint=''
  rm -rf "$SCRATCH"
  [ "$status" != 0 ] || return 0
  [ "$called_function:$status" != check:1 ] || hint=' (its last command must succeed, so write: TEST || differs ...)'
  has_answer complaint || has_answer cause || answer cause "its $called_function failed with exit status $status$hint"
  # The login reads them, whatever umask the script has set.
  chmod a+r "$answers"/* 2>/dev/null
}

called_function=$1
[ ! -e "$SCRATCH" ] || rm -rf "$SCRATCH"
mkdir -m 700 "$SCRATCH"
on_exit end_function
set --
# shellcheck source=/dev/null
{
  . "$job/settings"
  [ ! -e "$job/secrets" ] || . "$job/secrets"
  . "$job/script"
}
"$called_function"
