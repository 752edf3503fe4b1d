# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign them.
# Homes whose user is gone. useradd and groupadd would give their ids out again, and the files with them.

. ./kinds/system/claims.sh

# note_left_home PATH
note_left_home() {
  [ -d "$1" ] && ! grep -qsxF -e "$1" "$shared/left-homes" || return 0
  printf '%s\n' "$1" >>"$shared/left-homes"
  flush "$shared/left-homes"
}

# Prints UID GID PATH for each.
left_homes() {
  {
    find /home -mindepth 1 -maxdepth 1 -type d -exec stat -c '%U %u %g %n' {} + || :
    [ ! -e "$shared/left-homes" ] || while IFS= read -r path; do [ ! -d "$path" ] || stat -c '%U %u %g %n' "$path"; done <"$shared/left-homes"
  } 2>/dev/null | sed -n 's/^UNKNOWN //p'
}

# options_for_ids UID|GID
# Reads left_homes. New ids go on beyond those. A system account's are given out from the top.
options_for_ids() {
  awk -v sort="$1" '
    { id = sort == "UID" ? $1 : $2 }
    id >= 1000 && id < 59000 && id > most { most = id }
    id > 110 && id < 1000 && (!least || id < least) { least = id }
    END { if (most) print "-K", sort "_MIN=" (most + 1); if (least) print "-K", "SYS_" sort "_MAX=" (least - 1) }'
}

own_home() { echo "${home:-$(useradd -D | sed -n 's/^HOME=//p')/$name}"; }

# A user who comes back to the same home gets its id again.
options_for_new_user() {
  local homes=''
  homes=$(left_homes)
  [ -n "$homes" ] || return 0
  echo "$homes" | options_for_ids UID
  echo "$homes" | options_for_ids GID
  [ -n "$uid" ] || echo "$homes" | OWN=$(own_home) NAME=$name awk '{ path = substr($0, length($1 $2) + 3); last = path; sub(/.*\//, "", last) }
    path == ENVIRON["OWN"] && last == ENVIRON["NAME"] && !seen++ { print "-u", $1 }'
}

require_id_without_home() {
  left=$(left_homes | OWN=$(own_home) awk -v uid="$uid" '{ path = substr($0, length($1 $2) + 3) } $1 == uid && path != ENVIRON["OWN"] { print path; exit }')
  [ -z "$left" ] || fail "$name cannot have the id $uid, which still owns $left. Give another, or first give that folder to root."
}
