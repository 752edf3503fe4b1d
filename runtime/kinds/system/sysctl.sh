# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign it.
# Usage: sh sysctl.sh JOB_FOLDER VERB
#
# Kernel settings: see kinds/contract.sh. The settings give $modules, and the file "values" has lines of KEY = VALUE.
# All steps share the two files below. A step has made "module NAME" or "setting KEY = FOUND_VALUE" if it added the line.
# $UNDO has the "keys" and "modules" that the change touches, their old lines, and the old "live" values.

claims_sort=sysctl

. ./kinds/system/boot-lines.sh

# Of the files that a boot reads, the last by name wins.
settings_file=/etc/sysctl.d/zz-cdktf-provision.conf
modules_file=/etc/modules-load.d/cdktf-provision.conf

prepare() {
  take_machine kernel
  read_claims
}

own_claims() {
  for module in $modules; do echo "module $module loaded"; done
  sed 's/^/setting /' "$scratch/wanted"
}

# read_live KEY
# Sets $key_file, and $live to the words in it, since the kernel prints lists with tabs. Returns 1 if it cannot be read.
read_live() {
  # A slash in a key stands for a dot in the name of an interface.
  key_file=/proc/sys/$(echo "$1" | tr ./ /.)
  live=$(cat "$key_file" 2>/dev/null) || return
  # shellcheck disable=SC2086 # It is to be split.
  set -- $live
  live=$*
}

# write_live VALUE
write_live() { printf '%s\n' "$1" 2>/dev/null >"$key_file"; }

# is_set_at_boot KEY VALUE
is_set_at_boot() { grep -qsxF "$1 =${2:+ $2}" "$settings_file"; }

is_loaded() { [ -d "/sys/module/$1" ] || { to_load=$(modprobe -n -v "$1" 2>/dev/null) && [ -z "$to_load" ]; }; }

check() {
  is_applying || read_claims
  after=
  for module in $modules; do
    is_loaded "$module" || { differs "the module $module is not loaded" "load the module $module $FOR_GOOD" && after=", after $module is loaded"; }
    grep -qsxF "$module" "$modules_file" || differs "the module $module is not loaded at boot" "load the module $module at boot"
  done
  while read -r key _ value; do check_setting; done <"$scratch/wanted"
  for key in $(dropped setting); do differs "$key is still set" "put $key back as it was found"; done
  for module in $(dropped module); do differs "the module $module is still loaded at boot" "stop loading the module $module at boot"; done
  check_rivals
  ! has_differences || warn_unless_read_at_boot "${settings_file%/*}"
}

check_setting() {
  if ! read_live "$key"; then
    [ -n "$after" ] || lacks_key
    differs "the kernel has no $key" "set $key to $value$after"
  elif [ "$live" != "$value" ]; then
    differs "$key is $live" "change $key from $live to $value"
  elif ! is_set_at_boot "$key" "$value"; then
    differs "$key is not set at boot" "set $key to $value at boot"
  else
    return 0
  fi
  [ "$verb" = check ] || require_agreement setting "$key" "=${value:+ $value}" "this would set $key to $value"
}

lacks_key() { fail "the kernel has no setting $key that can be read. Check the name, or list its module in modules."; }

# Finds files that are read later at boot, and would win. systemd reads /etc/sysctl.conf only by a link, and so earlier.
check_rivals() {
  set +f
  set -- "$scratch/wanted"
  names=
  for file in /etc/sysctl.conf /etc/sysctl.d/*.conf /run/sysctl.d/*.conf /usr/local/lib/sysctl.d/*.conf /usr/lib/sysctl.d/*.conf; do
    [ ! -f "$file" ] || is_in "${file##*/}" "$names" || set -- "$@" "$file"
    names="$names ${file##*/}"
  done
  set -f
  LC_ALL=C awk -v ours="${settings_file##*/}" '
    function in_words(text) { gsub(/[ \t\r]+/, " ", text); gsub(/^ | $/, "", text); return text }
    { at = index($0, "="); key = in_words(substr($0, 1, at - 1)); value = in_words(substr($0, at + 1)) }
    { sub(/^-/, "", key); gsub(/\//, ".", key); name = FILENAME; sub(/.*\//, "", name) }
    FILENAME == ARGV[1] { wanted[key] = value; next }
    key in wanted && (name > ours || FILENAME == "/etc/sysctl.conf") { differs[key " " FILENAME] = value != wanted[key] }
    END { for (rival in differs) if (differs[rival]) print rival }' "$@" >"$scratch/rivals"
  while read -r key file; do
    { [ "$file" = /etc/sysctl.conf ] && has_systemd; } || fail "$file gives $key another value, and would win at boot. Take it out there."
    warn "$file gives $key another value, which \"sysctl -p\" and \"sysctl --system\" would bring back."
  done <"$scratch/rivals"
}

apply() {
  list_touched
  save_once keys <"$scratch/keys"
  save_once modules <"$scratch/modules"
  lines_of "$settings_file" 1 "$scratch/keys" | save_once setting-lines
  lines_of "$modules_file" 1 "$scratch/modules" | save_once module-lines
  for module in $modules; do load_module; done
  while read -r key; do ! read_live "$key" || printf '%s\n' "$key = $live"; done <"$scratch/keys" | save_once live
  had=" $(made setting) $(cut -d ' ' -f 1 "$UNDO/setting-lines" | tr '\n' ' ')"
  added=$(while read -r key _ value; do is_in "$key" "$had" || printf '%s\n' "setting $key = $value"; done <"$UNDO/live")
  [ -z "$added" ] || note_made "$added"
  put_back_dropped
  while read -r key _ value; do
    read_live "$key" || lacks_key
    [ "$live" != "$value" ] || continue
    write_live "$value" || fail "the kernel does not take \"$value\" for $key."
    say "$key: $live -> $value"
  done <"$scratch/wanted"
  for module in $modules; do echo "$module"; done >"$scratch/module-lines"
  replace_lines "$modules_file" 1 "$scratch/modules" "$scratch/module-lines"
  replace_lines "$settings_file" 1 "$scratch/keys" "$scratch/wanted"
  has_dropped=yes
}

list_touched() {
  { cut -d ' ' -f 1 "$scratch/wanted" && dropped setting; } >"$scratch/keys"
  for module in $modules $(dropped module); do echo "$module"; done >"$scratch/modules"
}

# As at boot, a blacklist holds.
load_module() {
  grep -qsxF "$module" "$modules_file" || note_made "module $module"
  ! is_loaded "$module" || return 0
  { modprobe -b "$module" && is_loaded "$module"; } || fail "the module $module could not be loaded. Is it missing, or blacklisted?"
  not_undone "the module $module stays loaded"
  say "loaded the module $module"
}

# A value that someone has changed since stays.
put_back_dropped() {
  for key in $(dropped setting); do
    { read_live "$key" && is_set_at_boot "$key" "$live"; } || continue
    value=$(all_made | KEY=$key awk '$2 == ENVIRON["KEY"] { print substr($0, length($1 $2) + 5); exit }')
    if [ "$live" = "$value" ] || write_live "$value"; then say "$key: $live -> $value, as it was found"; else warn "$key keeps its value until the next boot."; fi
  done
}

when_committed() { commit_made still_claimed; }

undo() {
  [ -e "$UNDO/live" ] || return 0
  true >"$scratch/modules"
  true >"$scratch/keys"
  while read -r module; do module_stays || echo "$module" >>"$scratch/modules"; done <"$UNDO/modules"
  while read -r key; do setting_stays || echo "$key" >>"$scratch/keys"; done <"$UNDO/keys"
  lines_of "$UNDO/module-lines" 1 "$scratch/modules" >"$scratch/module-lines"
  lines_of "$UNDO/setting-lines" 1 "$scratch/keys" >"$scratch/setting-lines"
  lines_of "$UNDO/live" 1 "$scratch/keys" >"$scratch/live"
  replace_lines "$modules_file" 1 "$scratch/modules" "$scratch/module-lines"
  replace_lines "$settings_file" 1 "$scratch/keys" "$scratch/setting-lines"
  # Twice, since setting one key can reset another.
  for pass in first last; do
    while read -r key _ value; do
      ! read_live "$key" || [ "$live" = "$value" ] || write_live "$value" || [ "$pass" = first ] ||
        not_undone "$key keeps its value until the next boot"
    done <"$scratch/live"
  done
}

module_stays() {
  grep -qsxF "$module" "$modules_file" && ! grep -qxF "$module" "$UNDO/module-lines" &&
    stays_for_heir "the module $module" module "$module" && hand_over_new module "$module"
}

setting_stays() {
  read_live "$key" && is_set_at_boot "$key" "$live" || return
  ! grep -qxF "$key = $live" "$UNDO/live" || ! grep -qxF "$key =${live:+ $live}" "$UNDO/setting-lines" || return
  stays_for_heir "the value of $key" setting "$key" "=${live:+ $live}" && hand_over_new setting "$key"
}

remove() {
  wanted_names=
  modules=
  true >"$scratch/wanted"
  list_touched
  put_back_dropped
  replace_lines "$modules_file" 1 "$scratch/modules" /dev/null
  replace_lines "$settings_file" 1 "$scratch/keys" /dev/null
  end_removal
}

# add_implied_modules VERB
# A boot sets a key only if its module is loaded by then. What an earlier release has left is no drift.
add_implied_modules() {
  while read -r key _; do
    case $key in
    net.netfilter.nf_conntrack* | net.nf_conntrack_max) module=nf_conntrack ;;
    net.bridge.*) module=br_netfilter ;;
    net.ipv4.vs.*) module=ip_vs ;;
    net.sctp.*) module=sctp ;;
    net.mpls.*) module=mpls_router ;;
    sunrpc.*) module=sunrpc ;;
    *) continue ;;
    esac
    [ -e "/sys/module/$module/initstate" ] || ! is_loaded "$module" || continue
    is_in "$module" "$modules" || { [ "$1" = check ] && ! has_made "module $module"; } || modules="$modules $module"
  done <"$scratch/wanted"
}

require_root "change the kernel's settings"
for module in $modules; do case $module in -* | *[!A-Za-z0-9_-]*) fail "\"$module\" is not the name of a module." ;; esac done
modules=$(echo "$modules" | tr - _)
LC_ALL=C awk '{ gsub(/\r/, " "); $1 = $1; print }' "$job/values" >"$scratch/wanted"
! bad=$(LC_ALL=C grep -vE '^[A-Za-z0-9_]+(\.[A-Za-z0-9_@:+-][A-Za-z0-9_@:+/-]*)+ =( |$)' "$scratch/wanted") ||
  fail "\"${bad%% =*}\" is not the key of a setting. Write it like \"net.ipv4.ip_forward\"."
add_implied_modules "$1"
wanted_names=$modules
while read -r key _; do wanted_names="$wanted_names $key"; done <"$scratch/wanted"
follow_contract "$1"
