# shellcheck shell=dash
# shellcheck disable=SC2154 # packages.sh assigns them.
# Package files in $install. Each stands for the NAME=VERSION that it holds, and $scratch/package-files has lines of SPEC PATH.

# What follows an apply goes by what that has read, since the file may be another by then.
read_package_files() {
  absent_files=
  names=
  case $1 in check | preview | apply | finish) is_looking=yes && true >"$scratch/package-files" ;; *) is_looking= ;; esac
  for package in $install; do
    case $package in /*) [ -z "$is_looking" ] || read_package_file "$package" ;; *) names="$names $package" ;; esac
  done
  install="$names$(awk '{ printf " %s", $1 }' "$scratch/package-files" 2>/dev/null || :)"
}

read_package_file() {
  case $manager:$1 in apt:*.deb | dnf:*.rpm) ;; *) fail "$1 is not for $manager, which this host has. apt takes .deb, and dnf .rpm." ;; esac
  [ -e "$1" ] || { absent_files="$absent_files $1" && return; }
  require_trusted "$1"
  { [ -f "$1" ] && spec=$("${manager}_describe" "$1"); } || fail "$1 is not a package that $manager can read."
  echo "$spec $1" >>"$scratch/package-files"
}

# A package's scripts run as root.
require_trusted() {
  for path in "$1" "$(readlink -f "$1")"; do
    while [ -n "$path" ]; do
      [ -z "$(find "$path" -maxdepth 0 \( ! -user 0 ! -user "${SUDO_UID:-$(id -u)}" -o ! -type l -perm /022 ! \( -type d -perm -1000 \) \))" ] ||
        fail "another user can change $path, so $1 is not installed. Keep it where only root or the login user can write."
      path=${path%/*}
    done
  done
}

check_package_files() {
  for package in $absent_files; do
    ! is_applying || ! in_sequence || fail "$package does not exist. Write the member that puts it there earlier in the sequence."
    ! is_applying || fail "$package does not exist. Name the step that puts it there in dependsOn."
    differs "$package is missing" "install $package, after it exists"
  done
}

# file_or SPEC OTHERWISE
file_or() { awk -v spec="$1" -v found="$2" '$1 == spec { found = $2 } END { print found }' "$scratch/package-files" 2>/dev/null || echo "$2"; }
