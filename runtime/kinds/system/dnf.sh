# shellcheck shell=dash
# shellcheck disable=SC2154,SC2086 # packages.sh assigns them, and lists are to be split.
# dnf and rpm, for packages.sh.

. ./kinds/system/patiently.sh

rpm_name() { case $1 in *=*) echo "${1%%=*}-${1#*=}" ;; *) echo "$1" ;; esac }

rpm_names() { for spec do rpm_name "$spec"; done; }

# rpm's status is the same for a package that is absent and for a database that it cannot open.
dnf_survey() {
  ! LC_ALL=C rpm -q rpm 2>&1 | grep '^error:' || fail "rpm cannot read its database."
}

dnf_state() {
  if rpm -q --quiet "$(rpm_name "$1")"; then echo installed && return; fi
  providers=$(rpm -q --qf '%{NAME}\n' --whatprovides "$1") || providers=
  for provider in $providers; do is_in "$provider" "$remove" || { echo provided && return; }; done
  echo absent
}

dnf_list() { rpm -qa --qf '%{NAME} %{VERSION}-%{RELEASE}\n'; }

dnf_describe() { rpm -qp --nosignature --nomanifest --qf '%{NAME}=%{VERSION}-%{RELEASE}' "$1"; }

# dnf starts no services, asks no questions, and removes configuration files by itself.
dnf_check() { [ "$hold" != true ] || fail "hold works only with apt. With dnf, give name=version: no step then upgrades it."; }

dnf_around() { "$1"; }

dnf_around_undo() { "$1"; }

dnf_around_removal() { "$1"; }

dnf_commit() { :; }

# Amazon Linux 2023 sees only the packages of the release that it was installed from, unless it is told otherwise.
newest_release() {
  [ -z "$upgrade" ] || [ -e /etc/dnf/vars/releasever ] || ! grep -qs '^PLATFORM_ID="platform:al20' /etc/os-release || echo --releasever=latest
}

# shellcheck disable=SC2046 # It is an option, or none.
dnf_refresh() { patiently dnf -y --setopt=exit_on_lock=1 $(newest_release) --refresh makecache; }

pinned_excluded() { for package in $needed; do case $package in *=*) echo "--exclude=${package%%=*}" ;; esac done; }

# shellcheck disable=SC2046 # The lists are to be split.
dnf_outdated() {
  patiently dnf --assumeno --setopt=exit_on_lock=1 $(newest_release) $(pinned_excluded) $(for package in $banned; do echo "--exclude=$package"; done) \
    upgrade $scope >/dev/null || has_said '^Operation aborted' || { cat "$scratch/output" >&2 && return 1; }
  dnf_named_installed
}

# shellcheck disable=SC2046 # The list is to be split.
dnf_upgrade() { run_dnf $(newest_release) $(pinned_excluded) upgrade $scope; }

# Prints the first words in the table of a transaction, among which are its packages. Only dnf 4 adds the architecture.
dnf_named() { awk '/^ [^ ]/ { print $1 } $1 == "replacing" { print $2; sub(/\.[^.]*$/, "", $2); print $2 }' "$scratch/output"; }

# shellcheck disable=SC2046 # The list is to be split.
dnf_taken_along() {
  patiently dnf --assumeno --setopt=exit_on_lock=1 --setopt=clean_requirements_on_remove=0 remove $(rpm_names "$@") >/dev/null || :
  dnf_named_installed
}

dnf_named_installed() { for word in $(dnf_named | sort -u); do ! rpm -q --quiet -- "$word" || echo "$word"; done; }

# The option replaces the host's own list, so that is named again.
protected_packages() {
  {
    echo dnf
    sed -n 's/^protected_packages *= *//p' /etc/dnf/dnf.conf || :
    find /etc/dnf/protected.d /etc/yum/protected.d -name '*.conf' -exec awk '!/^#/' {} + || :
    for package in $needed $staying; do echo "${package%%=*}"; done
  } 2>/dev/null | tr -s ' \n' ',,' | sed 's/,$//'
}

# As with apt, a removal takes along only what cannot stay.
run_dnf() {
  for package in $banned; do set -- "--exclude=$(rpm_name "$package")" "$@"; done
  dnf_status=0
  patiently dnf -y --setopt=exit_on_lock=1 --setopt=clean_requirements_on_remove=0 \
    ${recommends:+--setopt=install_weak_deps=$recommends} "--setopt=protected_packages=$(protected_packages)" "$@" || dnf_status=$?
  # shellcheck disable=SC2046 # The list is to be split.
  note_touched $(dnf_named)
  [ "$dnf_status" != 0 ] || return 0
  has_said 'protected packages' || return 1
  for package in $needed $staying; do
    package=${package%%=*}
    ! sed -n 's/.*removing the following protected packages://p' "$scratch/output" | tr ' ' '\n' | tr -d , | grep -qxF "$package" ||
      refuse_removal "$package"
  done
  return 1
}

# What replaces a package arrives in the transaction that removes it, so that what depends on either can stay.
dnf_change() {
  [ -z "$missing" ] || dnf_install || return
  find_differences
  # shellcheck disable=SC2046 # The list is to be split.
  [ -z "$unwanted" ] || run_dnf remove $(rpm_names $unwanted)
}

dnf_install() {
  set --
  for package in $missing; do set -- "$@" "$(file_or "$package" "$(rpm_name "$package")")"; done
  for package in $needed; do case $package in *=*) set -- "$@" "$(rpm_name "$package")" ;; esac done
  if [ $# = 1 ] && [ "$(echo "$unwanted" | wc -w)" = 1 ]; then
    set -- swap --allowerasing "$(rpm_names $unwanted)" "$1"
  else
    set -- install ${unwanted:+--allowerasing} "$@"
  fi
  run_dnf "$@" && return
  if [ -n "$unwanted" ] && has_said 'conflicts with file from package'; then
    # Nothing tells dnf that these exclude each other.
    # shellcheck disable=SC2046 # The list is to be split.
    run_dnf remove $(rpm_names $unwanted) && run_dnf "$@"
  else
    refresh_index || :
    run_dnf "$@"
  fi
}
