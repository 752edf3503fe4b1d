# shellcheck shell=dash
# shellcheck disable=SC2154,SC2034 # service.sh and the file "program" assign them, and the managers read them.
# The files of the service of service.sh. $file is what its manager reads, and is to be like "unit" in the job folder, with
# $file_mode. On systemd, a program also has $environment_text, for $file.env. A mask is a link in the place of $file.

. ./kinds/system/made.sh

HEADING='# Written by cdktf-provision'

variables_digest=
environment_text=$scratch/environment

with_environment() { "$@"; }

# The file "program" assigns $folder and $variables_digest, and defines with_command. The file "variables" may define
# with_environment. Each of those runs its arguments, followed by the user's words or NAME=VALUE pairs.
render_program() {
  [ "$(cat "$job/program" "$job/variables" 2>/dev/null | wc -c)" -le 100100 ] || fail "program is larger than 100 kB. Put long text in a file."
  # shellcheck source=/dev/null
  for part in program variables; do [ ! -e "$job/$part" ] || . "$job/$part"; done
  case $claimed_name in *\\*) false ;; *.service) ;; *) false ;; esac || fail "$name cannot be the name of a program's service."
  case $user in [!A-Za-z_]* | *[!A-Za-z0-9_.-]*) fail "program.user \"$user\" is not the name of a user." ;; esac
  case $folder in *[[:cntrl:]]* | [!/]* | '' | */.. | */../*) fail "program.workingDirectory is not an absolute path without \"..\"." ;; esac
  with_command check_command
  with_environment check_environment
  unit_text=$scratch/unit
  { echo "$HEADING, to run as ${user:-root}."; "${manager}_render"; } >"$unit_text"
}

check_command() {
  case ${1:-} in '' | *[[:cntrl:]\"\'\\]* | [!/A-Za-z0-9_]* | [!/]*/*) fail "program.command does not start with a program's name or absolute path." ;; esac
}

check_environment() {
  for pair do
    case ${pair%%=*} in '' | [0-9]* | *[!A-Za-z0-9_]*) fail "program.environment has the name \"${pair%%=*}\". Use letters, digits and _." ;; esac
  done
}

# escaped TEXT ESCAPED DOUBLED [raw]
# Prints the text in double quotes, with a backslash before the first characters and each of the second twice. Unless it
# is raw, a control character is \xNN, which both systemd and YAML read. The text may be secret, so it is no argument of awk.
escaped() {
  TEXT=$1 ESCAPED=$2 DOUBLED=$3 LC_ALL=C awk -v raw="${4:-}" 'BEGIN {
    for (i = 1; i < 128; i++) {
      c = sprintf("%c", i)
      if (index(ENVIRON["ESCAPED"], c)) written[c] = "\\" c
      else if (index(ENVIRON["DOUBLED"], c)) written[c] = c c
      else if (!raw && (i < 32 || i == 127)) written[c] = sprintf("\\x%02x", i)
    }
    text = ENVIRON["TEXT"]
    size = length(text)
    printf "\""
    for (i = 1; i <= size; i++) { c = substr(text, i, 1); printf "%s", c in written ? written[c] : c }
    printf "\"" }'
}

is_ours() { [ -f "$1" ] && grep -q "^$HEADING" "$1"; }

# is_like FILE SOURCE MODE
is_like() {
  if [ "$3" != 600 ]; then
    is_same_file "$1" "$2"
  elif [ ! -f "$1" ] || [ "$(stat -c %a:%u "$1")" != 600:0 ]; then
    return 1
  elif [ -n "$variables_digest" ] && [ ! -e "$job/variables" ]; then
    # A preview is not sent the variables, and goes by what the service came up with.
    is_known "$digest  -"
  else
    is_same_file "$1" "$2"
  fi
}

is_file_different() { [ -e "$unit_text" ] && ! is_like "$file" "$unit_text" "$file_mode"; }

is_environment_different() { [ -e "$environment_text" ] && ! is_like "$file.env" "$environment_text" 600; }

is_unit_different() { is_file_different || is_environment_different; }

check_unit_files() {
  ! is_file_different || check_unit_file "$file"
  ! is_environment_different || check_unit_file "$file.env"
}

check_unit_file() {
  [ ! -d "$1" ] || fail "$1 is a folder. Move it away."
  if [ ! -e "$1" ] && [ ! -L "$1" ]; then
    differs "$1 is missing" "create $1"
  elif has_made "unit $claimed_name" || is_ours "$1" || { [ -f "$1" ] && grep -qxF "$(sha256sum <"$1")" "$scratch/known"; }; then
    differs "$1 differs" "overwrite $1"
  else
    differs "$1 differs" "overwrite $1 (not made by the library)"
  fi
}

install_unit() {
  if [ -n "$user" ] && is_in running "$state $timer_state" && ! id -u "$user" >/dev/null 2>&1; then
    lacks user "$user"
  fi
  is_new=yes
  if [ ! -e "$file" ] && [ ! -L "$file" ] || is_masked_by_step; then note_made "unit $claimed_name"; fi
  [ ! -L "$file" ] || say "replacing the link $file, which led to $(readlink "$file")"
  about_to written
  mkdir -p "${file%/*}"
  [ ! -e "$environment_text" ] || install_file "$file.env" "$environment_text" 600
  install_file "$file" "$unit_text" "$file_mode"
  [ -e "$environment_text" ] || remove_environment
  drop_last_run
  say "installed $file"
}

# install_file FILE SOURCE MODE
install_file() {
  rm -f "$1.cdktf-provision"
  (umask "$((666 - $3))"; write_whole "$1" <"$2")
  ! has restorecon || restorecon "$1" || :
}

remove_environment() { ! is_ours "$file.env" || rm -f "$file.env"; }

is_masked() { [ -L "$file" ] && [ "$(readlink "$file")" = /dev/null ]; }

is_masked_by_step() { is_masked && has_made "mask $claimed_name"; }

check_mask() {
  [ "$state" = masked ] && ! is_masked || return 0
  if [ -e "$file" ] && ! has_made "unit $claimed_name"; then
    fail "$name cannot be masked, since its own file $file is where the mask would be. Use ServiceState.STOPPED, or remove that file."
  fi
  differs "$name is not masked" "mask $name"
}

mask_unit() {
  ! is_masked || return 0
  is_new=yes
  note_made "mask $claimed_name"
  about_to written
  ln -sfn /dev/null "$file"
  remove_environment
  flush "${file%/*}"
  say "masked $name"
}

unmask_unit() {
  is_masked_by_step || return 0
  is_new=yes
  about_to written
  rm -f "$file"
  flush "${file%/*}"
  say "unmasked $name"
}

# A filter for commit_made.
drop_lifted_mask() { grep -vxF -e "$(if [ "$state" = masked ]; then echo unit; else echo mask; fi) $claimed_name" || :; }
