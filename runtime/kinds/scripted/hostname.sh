# shellcheck shell=dash
# RemoteHostname. A folder describes a naming: "live" is the kernel's name, "line" our line of /etc/hosts, and "hostname",
# "cloud" and "per-boot" are the files below, where they exist. $UNDO/old has the last one, and $MEMORY/old the first.

LIVE=/proc/sys/kernel/hostname
MARK='# cdktf-provision: the host name'
CLOUD=/etc/cloud/cloud.cfg.d/99-cdktf-provision-hostname.cfg
PER_BOOT=/var/lib/cloud/scripts/per-boot/cdktf-provision-hostname

check() {
  require_root "name the machine"
  case .$NAME. in *[!A-Za-z0-9.-]* | *..* | *.-* | *-.*) false ;; *) [ "${#NAME}" -le 64 ] ;; esac ||
    fail "\"$NAME\" is not a host name. Give at most 64 letters, digits, hyphens and dots."
  describe_wanted "$SCRATCH/wanted"
  [ "$(cat "$LIVE")" = "$NAME" ] || differs "the machine is called $(cat "$LIVE")" "rename $(cat "$LIVE") to $NAME"
  for_files compare_file
  [ "$(own_line)" = "$(cat "$SCRATCH/wanted/line")" ] || differs "/etc/hosts differs" "have /etc/hosts resolve $NAME"
}

# for_files FUNCTION
for_files() {
  "$1" hostname /etc/hostname
  "$1" cloud "$CLOUD"
  "$1" per-boot "$PER_BOOT"
}

compare_file() { [ "$(cat "$2" 2>/dev/null)" = "$(cat "$SCRATCH/wanted/$1" 2>/dev/null)" ] || differs "$2 differs" "write $2"; }

own_line() { grep -sF "$MARK" /etc/hosts || :; }

# cloud-init sets the name at each boot, and may write /etc/hosts anew, from a name in the user data.
describe_wanted() {
  local line="127.0.1.1 $NAME"
  [ "$NAME" = "${NAME%%.*}" ] || line="$line ${NAME%%.*}"
  mkdir "$1"
  echo "$NAME" >"$1/live"
  echo "$NAME" >"$1/hostname"
  if grep -svF "$MARK" /etc/hosts | sed 's/#.*//' | tr -s ' \t\r' '\n' | grep -qixF "$NAME"; then true; else echo "$line $MARK"; fi >"$1/line"
  [ -d "${CLOUD%/*}" ] || return 0
  printf '# Written by cdktf-provision.\npreserve_hostname: true\n' >"$1/cloud"
  printf '#!/bin/sh\n# Written by cdktf-provision.\n%s\n' \
    "sed 's/#.*//' /etc/hosts | tr -s ' \\t' '\\n' | grep -qixF $NAME || echo '$line $MARK' >>/etc/hosts" >"$1/per-boot"
}

describe_found() {
  into=$1
  mkdir "$into"
  cat "$LIVE" >"$into/live"
  own_line >"$into/line"
  for_files copy_found
}

copy_found() { [ ! -e "$2" ] || cp "$2" "$into/$1"; }

apply() {
  local folder=''
  describe_found "$SCRATCH/found"
  for folder in "$UNDO" "$MEMORY"; do
    [ ! -d "$folder/old" ] || continue
    rm -rf "$folder/next"
    cp -R "$SCRATCH/found" "$folder/next"
    flush "$folder/next"/*
    mv "$folder/next" "$folder/old"
    flush "$folder"
  done
  describe_wanted "$SCRATCH/wanted"
  put_in_force "$SCRATCH/wanted"
}

undo() { [ ! -d "$UNDO/old" ] || put_in_force "$UNDO/old"; }

remove() {
  [ -d "$MEMORY/old" ] || return 0
  put_in_force "$MEMORY/old"
  say "the machine is called $(cat "$LIVE") again"
}

put_in_force() {
  from=$1
  if [ "$(own_line)" != "$(cat "$from/line")" ]; then
    { [ ! -e /etc/hosts ] || MARK=$MARK awk '!index($0, ENVIRON["MARK"])' /etc/hosts; } >"$SCRATCH/hosts"
    cat "$from/line" >>"$SCRATCH/hosts"
    write_file /etc/hosts <"$SCRATCH/hosts"
  fi
  for_files put_or_remove
  cat "$from/live" >"$LIVE"
}

put_or_remove() {
  if [ ! -e "$from/$1" ]; then
    rm -f "$2" "$2.cdktf-provision"
  else
    mkdir -p "${2%/*}"
    if [ "$1" = per-boot ]; then write_file "$2" 755; else write_file "$2"; fi <"$from/$1"
  fi
}
