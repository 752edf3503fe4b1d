# shellcheck shell=dash
# shellcheck disable=SC2154,SC2086,SC2016 # packages.sh assigns them; lists are to be split; dpkg has its own variables.
# Purging what removed packages leave. $UNDO/config-TIME.tar keeps their configuration files for an undo.
# $UNDO also has the packages that were "known" to dpkg before the change, and the paths in "etc".

find_purges() {
  to_purge=
  [ "$purge_config" = true ] || return 0
  known=$(apt_where '$4 != "not-installed"')
  for package in $remove; do ! is_in "${package%:"$native"}" "$known" || to_purge="$to_purge $package"; done
}

check_purges() {
  find_purges
  for package in $to_purge; do differs "$package is not purged" "purge the configuration and data of $package $FOR_GOOD"; done
}

save_config() {
  [ -n "$to_purge" ] || return 0
  dpkg-query -W -f '${Conffiles}\n' $to_purge | sed -nE 's,^ /(.*) [0-9a-f]{32}( [a-z-]+)*$,\1,p' >"$scratch/config"
  set --
  while IFS= read -r path; do [ ! -e "/$path" ] || set -- "$@" "$path"; done <"$scratch/config"
  [ $# != 0 ] || return 0
  tar -C / -cf "$scratch/config.tar" "$@"
  save_once "config-$(date +%s).tar" <"$scratch/config.tar"
}

purge() {
  [ -n "$to_purge" ] || return 0
  ! is_applying || not_undone "any data that the purge of$to_purge deleted"
  patiently /usr/bin/dpkg --purge $to_purge || fail_quoting "dpkg could not purge$to_purge"
}

restore_config() { find "$UNDO" -name 'config-*.tar' | sort -r | while IFS= read -r saved; do tar -C / -xpf "$saved"; done; }

save_known() {
  { find /etc/ 2>/dev/null || :; } | save_once etc
  apt_where '$4 != "not-installed"' | save_once known
}

# While dpkg remembers a removed package, it takes a missing configuration file for one that is not wanted.
# A real purge could delete what was there before. So this one has no script, and an empty folder for its root.
forget_new_packages() {
  [ -e "$UNDO/known" ] || return 0
  known=$(cat "$UNDO/known")
  set --
  for package in $(apt_where '$4 == "config-files"'); do
    is_in "$package" "$known" || ! grep -qxF -e "$package" "$UNDO/touched" || set -- "$@" "$package"
  done
  [ $# != 0 ] || return 0
  for package do
    remove_new_config "$package"
    purge_script=$(dpkg-query --control-path "$package" postrm)
    [ -z "$purge_script" ] || rm -f "$purge_script"
  done
  mkdir -p "$scratch/empty"
  { patiently /usr/bin/dpkg "--instdir=$scratch/empty" --admindir=/var/lib/dpkg --no-triggers --purge "$@" &&
    patiently /usr/bin/dpkg --triggers-only --pending; } || fail_quoting "dpkg could not forget $*"
  apt_survey
}

is_new_in_etc() { case $1 in /etc/?*) [ "$(readlink -f "$1")" = "$1" ] && ! grep -qxF -e "$1" "$UNDO/etc" ;; *) false ;; esac }

# A file that someone has edited since stays.
remove_new_config() {
  dpkg-query -W -f '${Conffiles}\n' "$1" | sed -nE 's,^ (/.*) ([0-9a-f]{32})( [a-z-]+)*$,\2 \1,p' | while read -r sum path; do
    for copy in "$path" "$path.dpkg-dist"; do
      if [ -f "$copy" ] && is_new_in_etc "$copy" && [ "$(md5sum <"$copy")" = "$sum  -" ]; then rm -f "$copy"; fi
    done
  done
  dpkg-query -L "$1" | sort -r | while IFS= read -r path; do ! is_new_in_etc "$path" || rmdir "$path" 2>/dev/null || :; done
}
