# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign them.
# Usage: sh packages.sh JOB_FOLDER VERB
#
# Packages: see kinds/contract.sh. The settings give $install, of NAME, NAME=VERSION or a file, and $remove; and perhaps
# those that main defaults. A manager defines:
#
#   MANAGER_survey       reads its database
#   MANAGER_state SPEC   prints installed, provided (by a package that stays), absent, or a word for anything between
#   MANAGER_change       installs $missing and removes $unwanted, and leaves $needed and $banned as they are
#   MANAGER_list         prints NAME VERSION for each package, with "-" for the version of one that is half there
#   MANAGER_taken_along NAME...   prints all that their removal would remove
#   MANAGER_describe FILE         prints the NAME=VERSION in it
#   MANAGER_refresh               fails if a source cannot be read
#   MANAGER_outdated, MANAGER_upgrade   print and replace those of $scope that the index has newer
#   MANAGER_check, MANAGER_around WORK, MANAGER_around_undo WORK, MANAGER_around_removal WORK, MANAGER_commit
#                        see to what only that manager has, such as holds

claims_sort=packages

. ./kinds/system/packages-back.sh
. ./kinds/system/package-files.sh
. ./kinds/system/packages-upgrade.sh
. ./kinds/system/apt.sh
. ./kinds/system/dnf.sh

main() {
  : "${recommends:=}" "${hold:=}" "${start_services:=}" "${purge_config:=}" "${upgrade:=}" "${triggers:=}"
  staying=
  round=$(echo "$upgrade $install $triggers" | sha256sum)
  ! has setsid || detach=setsid
  find_manager
  read_package_files "$1"
  for package in $install $remove; do
    case $package in [!A-Za-z0-9]* | *[!A-Za-z0-9+._:~^=-]* | *-) fail "\"$package\" is not the name of a package." ;; esac
  done
  for package in $install; do ! is_in "${package%%=*}" "$remove" || fail "${package%%=*} is in both install and remove."; done
  follow_contract "$1"
}

prepare() {
  if is_root; then
    take_machine packages
    restore_policy
  fi
  read_claims
}

check() {
  is_applying || read_claims
  check_package_files
  find_differences
  for package in $missing; do differs "$package is not installed" "install $package"; done
  for package in $unwanted; do
    differs "$package is installed" "remove $package$(has_made "package $package" || echo " (not installed by this step)")"
  done
  "${manager}_check"
  check_upgrade
  has_differences && [ "$verb" != check ] || return 0
  require_root "change packages"
  check_agreement
  [ "$verb:$manager" != preview:apt ] || [ -z "$missing$unwanted" ] || apt_preview
}

apply() {
  save_packages
  "${manager}_around" change_and_upgrade
  note_arrivals
}

change_and_upgrade() {
  [ -z "$missing$unwanted" ] || change
  run_upgrade
}

# The change and its undo have each looked for themselves.
verify() { :; }

verify_undo() { :; }

leave_as_is() {
  say "the packages are as wanted"
  answer recheck
  remember_round
  keep_installed
}

when_committed() {
  [ -d "$UNDO" ] || return 0
  "${manager}_survey"
  commit_made still_installed
  remember_round
  "${manager}_commit"
  keep_installed
}

keep_installed() { if is_root && [ "$manager" = apt ]; then apt_keep; fi; }

own_claims() {
  for package in $install; do
    echo "package ${package%%=*} installed"
    case $package in *=*) echo "version ${package%%=*} ${package#*=}" ;; esac
    [ "$hold" != true ] || echo "hold ${package%%=*} yes"
  done
  for package in $remove; do echo "package $package removed"; done
  each_answer claim_answer
}

is_there() { is_in "$("${manager}_state" "$1")" "installed provided"; }

is_gone() { is_in "$("${manager}_state" "$1")" "absent provided"; }

find_differences() {
  "${manager}_survey"
  missing=
  unwanted=
  for package in $install; do is_there "$package" || missing="$missing $package"; done
  for package in $remove; do is_gone "$package" || unwanted="$unwanted $package"; done
}

check_agreement() {
  for package in $missing; do
    require_agreement package "${package%%=*}" installed "this would install $package"
    case $package in *=*) require_agreement version "${package%%=*}" "${package#*=}" "this would install $package" ;; esac
  done
  for package in $unwanted; do require_agreement package "$package" removed "this would remove $package"; done
}

# Sets $needed and $banned to what any step wants there and wants gone, where the host is so now.
find_settled() {
  needed=
  banned=
  for package in $install $(claims package | awk '$3 == "installed" { print $2 }') $(claims version | awk '{ print $2 "=" $3 }'); do
    ! is_there "$package" || needed="$needed $package"
  done
  for package in $remove $(removed_by_others); do
    ! is_gone "$package" || banned="$banned $package"
  done
}

# A step that has yet to run here will find its package needed, and name what needs it.
removed_by_others() {
  claims package | while read -r claimant package wanted; do
    [ "$wanted" != removed ] || ! has_recorded "$claimant" "package $package removed" || echo "$package"
  done
}

# claimant_of NAME
claimant_of() { { claims package "$1" && echo "$this_step"; } | awk 'NR == 1 { print $1 }'; }

# refuse_removal NAME
refuse_removal() {
  ! is_in "$1" "$staying" || fail "$manager would also remove $1, which was there before the change."
  refuse_for "$(claimant_of "$1")" "$manager would also remove $1"
}

# some_of NAME...
some_of() { echo "$(echo "$@" | cut -d ' ' -f -8)$([ $# -le 8 ] || echo " and $(($# - 8)) more")"; }

# An undo may try many changes, and one fresh index serves them all.
refresh_index() {
  [ ! -e "$scratch/refreshed-$$" ] || return 0
  true >"$scratch/refreshed-$$"
  say "refreshing the package lists"
  "${manager}_refresh"
}

change() {
  find_settled
  [ -z "$missing" ] || say "installing$missing"
  [ -z "$unwanted" ] || say "removing$unwanted"
  "${manager}_change" || fail_quoting "$manager failed"
  find_differences
  for package in $needed; do is_there "$package" || is_in "$package" "$missing" || missing="$missing $package"; done
  [ -z "$missing$unwanted" ] || fail "$manager has finished, but these are not as wanted:$missing$unwanted"
}

main "$1"
