# shellcheck shell=dash
# shellcheck disable=SC2154,SC2016,SC2046,SC2086 # packages.sh assigns them; dpkg and apt have their own variables; lists are to be split.
# apt and dpkg, for packages.sh.

. ./kinds/system/patiently.sh
. ./kinds/system/apt-answers.sh
. ./kinds/system/apt-holds.sh
. ./kinds/system/apt-policy.sh
. ./kinds/system/apt-purge.sh

APT_OPTIONS="-y -q --allow-downgrades -o APT::Cmd::Pattern-Only=true -o Dpkg::Use-Pty=0
  -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold -o Dpkg::Options::=--force-remove-reinstreq
  ${recommends:+-o APT::Install-Recommends=$recommends}"
export DEBIAN_FRONTEND=noninteractive APT_LISTCHANGES_FRONTEND=none NEEDRESTART_MODE=l UCF_FORCE_CONFFOLD=1

apt_survey() {
  native=$(/usr/bin/dpkg --print-architecture)
  dpkg-query -W -f '${Package}|${Architecture}|${Multi-Arch}|${db:Status-Status}|${db:Status-Eflag}|${Version}|, ${Provides},|${db:Status-Want}\n' \
    >"$scratch/packages" || fail "dpkg cannot read its database."
}

# Between installed and absent are: torn, which must be unpacked again; unfinished, which must be configured; and other.
apt_state() {
  awk -F '|' -v spec="$1" -v native="$native" -v leaving=" $remove " '
    BEGIN { is_pinned = split(spec, pin, "=") > 1; split(pin[1], part, ":"); name = part[1] ""; arch = part[2] }
    $4 == "not-installed" || $4 == "config-files" { next }
    # A library of another architecture is another package.
    { own = $2 == "all" ? native : $2 }
    arch == "" || arch == "any" || arch == "native" ? own != native && $3 == "same" : own != arch && $2 != arch { next }
    $1 == name {
      if ($4 == "half-installed" || $5 != "ok") state = "torn"
      else if ($4 != "installed") state = "unfinished"
      else state = !is_pinned || $6 "" == pin[2] ? "installed" : "other"
    }
    $4 == "installed" && !is_pinned && !index(leaving, " " $1 " ") && (index($7, ", " name ",") || index($7, ", " name " (")) {
      is_provided = 1
    }
    END { print state != "" ? state : is_provided ? "provided" : "absent" }' "$scratch/packages"
}

apt_list() {
  awk -F '|' -v native="$native" '$4 != "not-installed" && $4 != "config-files" {
    print $1 ($2 == "all" || $2 == native ? "" : ":" $2), ($4 == "installed" && $5 == "ok" ? $6 : "-") }' "$scratch/packages"
}

# apt_where CONDITION
apt_where() { awk -F '|' -v native="$native" "$1"' { printf " %s", $1 ($2 == "all" || $2 == native ? "" : ":" $2) }' "$scratch/packages"; }

apt_describe() {
  described=$(/usr/bin/dpkg-deb -W --showformat '${Package}:${Architecture}=${Version}' "$1") &&
    echo "$described" | sed "s/:all=/=/; s/:$(/usr/bin/dpkg --print-architecture)=/=/"
}

apt_check() {
  # Even a simulation writes a cache and a log.
  is_applying || APT_OPTIONS="$APT_OPTIONS -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o Dir::Log::Planner="
  check_purges
  check_holds
  check_answers
}

apt_around() {
  apt-mark showauto | save_once automatic
  save_config
  save_known
  deny_starts
  lift_holds
  give_answers
  "$1"
  require_readable_sources
  purge
  reconfigure $to_reconfigure
  set_holds
  restore_policy
  each_answer note_answer >"$UNDO/answered"
}

# A package may add a source for a url that has one, with another key. apt then does nothing more, not even an undo.
require_readable_sources() {
  ! said=$(apt-get indextargets --no-release-info 2>&1 >/dev/null) || return 0
  added=$(find /etc/apt/sources.list.d -type f \( -name '*.list' -o -name '*.sources' \) -cnewer "$UNDO/before")
  for source in $added; do
    mv "$source" "$source.disabled"
    not_undone "$source.disabled, which apt does not read"
  done
  fail "a package has added $(echo "$added" | xargs), beside which apt could not read its sources. That is now disabled. Give your RemoteRepository that file's name, or have the package add none. apt said: $(echo "$said" | head -n 1)"
}

apt_commit() { [ ! -s "$UNDO/answered" ] || write_whole "$MEMORY/answers" <"$UNDO/answered"; }

apt_around_undo() {
  deny_starts
  lift_holds_to_undo
  take_answers_back
  restore_config
  "$1"
  apt_survey
  forget_new_packages
  mark auto $(for package in $(names_of $lost); do ! grep -qsxF "$package" "$UNDO/automatic" || is_gone "$package" || echo "$package"; done)
  mark hold $(holds_before held)
  each_line "$UNDO/questions" forget_question
  reconfigure $(cat "$UNDO/owners" 2>/dev/null)
}

apt_around_removal() {
  deny_starts
  release_holds
  "$1"
  find_purges
  purge
}

# is_any_missing STATE
is_any_missing() {
  for package in $missing; do [ "$(apt_state "$package")" != "$1" ] || return 0; done
  return 1
}

# Prints the sources of which apt has no index.
unread_sources() {
  set -- --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages'
  apt-get indextargets "$@" >"$scratch/indexed" 2>/dev/null || :
  apt-get indextargets --no-release-info "$@" 2>/dev/null |
    awk 'FILENAME != "-" { seen[$0]; next } !($0 in seen) { seen[$0]; print $1, $2 }' "$scratch/indexed" -
}

simulate() { LC_ALL=C apt-get --simulate $APT_OPTIONS $request >"$scratch/simulation" 2>&1; }

# planned Inst|Remv
planned() { awk -v act="$1" '$1 == act { printf " %s", $2 }' "$scratch/simulation"; }

# Sets $request to apt's arguments. Returns 1 if apt cannot do that, and fails if it would undo what a step wants.
plan_request() {
  request=install
  for package in $missing; do request="$request $(file_or "$package" "$package")"; done
  for package in $unwanted; do request="$request $package-"; done
  ! is_any_missing torn || request="--reinstall $request"
  plan_around_others
}

plan_upgrade() {
  if [ -n "$scope" ]; then request="$* install --only-upgrade $scope"; else request="upgrade --with-new-pkgs"; fi
  plan_around_others || { ! is_applying || tee "$scratch/output" <"$scratch/simulation" >&2; return 1; }
}

apt_outdated() { plan_upgrade --allow-change-held-packages && awk '$1 == "Inst" && $3 ~ /^\[/ { print $2 }' "$scratch/simulation"; }

apt_upgrade() { finish_dpkg && plan_upgrade && run_request; }

apt_refresh() {
  patiently apt-get -q update && ! has_said '^W: Failed to fetch' && return
  renamed=$(sed -n "s/^E: \(Repository .* changed its .*\)/\1/p" "$scratch/output" | head -n 1)
  [ -z "$renamed" ] || [ -z "$upgrade" ] || fail_if_renamed
  return 1
}

# apt keeps the old index of such a repository until someone agrees.
fail_if_renamed() {
  [ -z "${renamed:-}" ] || fail "$renamed, so apt has not read it. If that is to be expected, run on the host: sudo apt-get update --allow-releaseinfo-change"
}

plan_around_others() {
  simulate || return
  arriving=$(planned Inst)
  # apt may find another way, as when the package is only recommended.
  for package in $banned; do ! is_in "$package" "$arriving" || insist "$package" "$package-"; done
  for package in $needed; do
    case $package in *=*) ! is_in "${package%%=*}" "$arriving" || insist "${package%%=*}" "$package" ;; esac
  done
  leaving=$(planned Remv)
  for package in $needed $staying; do
    package=${package%%=*}
    ! is_in "${package%:"$native"}" "$leaving" || refuse_removal "$package"
  done
}

apt_taken_along() {
  request="install$(printf ' %s-' "$@")"
  simulate && planned Remv
}

# The index may be old or lack the package, so this says only what it knows.
apt_preview() {
  find_settled
  plan_request || return 0
  for package in $leaving; do is_in "$package" "$unwanted" || differs "$package is installed" "remove $package, which cannot stay"; done
  set --
  for package in $(planned Inst); do is_in "$package" "$(names_of $missing)" || set -- "$@" "$package"; done
  [ $# = 0 ] || differs "dependencies are missing" "install or upgrade with that: $(some_of "$@")"
}

# insist NAME ARGUMENT
insist() {
  request="$request $2"
  simulate || refuse_for "$(claimant_of "$1")" "to ${missing:+install}${missing:-upgrade}, apt would also install or change $1"
}

apt_change() {
  finish_dpkg
  find_differences
  [ -n "$missing$unwanted" ] || return 0
  # An index is refreshed only if it lacks a source or a package, or names one that the mirror no longer has.
  if { [ -z "$missing" ] || [ -z "$(unread_sources)" ]; } && plan_request; then
    run_request && return
    has_said 'Failed to fetch|Unable to fetch' || return
  fi
  refresh_index || warn "apt could not read every source, and chooses among the versions that it knows."
  plan_request || { tee "$scratch/output" <"$scratch/simulation" && fail_if_renamed && return 1; }
  run_request || { fail_if_renamed && return 1; }
}

# Waits for any other run, and configures what one has left. A package that fails in that may be the one that is to go.
finish_dpkg() {
  patiently apt-get -qq check || :
  has_said 'dpkg was interrupted' || is_any_missing unfinished || return 0
  patiently /usr/bin/dpkg --force-confdef --force-confold --configure -a || :
}

run_request() {
  for package in $leaving; do is_in "$package" "$unwanted" || say "also removing $package, which cannot stay"; done
  [ -n "$leaving" ] || request="--no-remove $request"
  note_touched $(planned Inst) $leaving
  [ -z "${CDKTF_PROVISION_LEAVING:-}" ] || CDKTF_PROVISION_LEAVING="$leaving "
  patiently apt-get $APT_OPTIONS $request
}

# What came as a dependency would go with the next autoremove.
apt_keep() {
  set --
  for package in $install; do set -- "$@" "${package%%=*}"; done
  automatic=$([ $# = 0 ] || apt-mark showauto "$@" 2>/dev/null) || :
  [ -z "$automatic" ] || patiently apt-mark manual $automatic
}
