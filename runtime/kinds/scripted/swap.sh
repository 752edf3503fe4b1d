# shellcheck shell=dash
# RemoteSwap. A new file is made and tried as $NEXT, and one that it replaces waits as $OLD until the change is kept.
# $UNDO/was says how the file was found: "missing", "off" or "on". $MEMORY/made says that this step has made it.

NEXT=$FILE.cdktf-provision-next
OLD=$FILE.cdktf-provision-old
LINE="$FILE none swap sw,nofail 0 0 # cdktf-provision"

check() {
  require_root "add swap"
  case $SIZE_MB in '' | 0* | *[!0-9]* | ????????*) fail "sizeMb is \"$SIZE_MB\". Give a whole number of MiB." ;; esac
  case $FILE/ in [!/]* | *//* | */../* | */./* | *[!A-Za-z0-9_./+-]*) fail "path \"$FILE\" is not an absolute path of letters, digits and ._+-" ;; esac
  [ -d "${FILE%/*}/" ] || fail "there is no folder ${FILE%/*}. Create it first."
  [ "$(readlink -f "$FILE")" = "$FILE" ] || fail "$FILE leads through a link. Give its real path, $(readlink -f "$FILE")."
  is_guarded "${FILE%/*}/" || fail "a user other than root can change ${FILE%/*} or a folder above it. Give another path."
  if [ ! -e "$FILE" ]; then
    differs "$FILE is missing" "create $FILE, of $SIZE_MB MiB, and swap to it"
  elif ! is_swap_file; then
    fail "$FILE is there, and is no swap file. Move it away, or give another path."
  elif ! has_size; then
    differs "$FILE has another size" "make $FILE anew, with $SIZE_MB MiB"
  else
    is_on "$FILE" || differs "$FILE is not in use" "swap to $FILE"
    is_closed || differs "others can read $FILE" "close $FILE to others"
  fi
  is_in_fstab || differs "$FILE is not in /etc/fstab" "add $FILE to /etc/fstab"
}

# The mark is at the end of the first page.
is_swap_file() { [ -f "$FILE" ] && head -c 65536 "$FILE" | LC_ALL=C grep -aq SWAPSPACE2; }

has_size() { [ "$(stat -c %s "$FILE")" = $((SIZE_MB * 1048576)) ]; }

is_closed() { [ "$(stat -c %a:%u "$FILE")" = 600:0 ]; }

is_on() { awk -v file="$1" '$1 == file { found = 1 } END { exit !found }' /proc/swaps; }

is_in_fstab() { [ -e /etc/fstab ] && awk -v file="$FILE" '$1 == file && $3 == "swap" && $4 !~ /noauto/ { found = 1 } END { exit !found }' /etc/fstab; }

apply() {
  local state=off
  has mkswap || fail "the host has no mkswap. Install util-linux first."
  if [ ! -e "$FILE" ]; then state=missing; elif is_on "$FILE"; then state=on; fi
  echo "$state" | save_once was
  if [ -e "$FILE" ] && ! is_closed; then
    not_undone "the closing of $FILE to others"
    chown 0:0 "$FILE"
    chmod 600 "$FILE"
  fi
  can_serve || replace_file
  is_in_fstab || { true | save_once line && edit_fstab "$LINE"; }
}

# One of the right size may have holes.
can_serve() { [ -e "$FILE" ] && has_size && { is_on "$FILE" || swapon "$FILE" 2>/dev/null; }; }

replace_file() {
  require_memory
  make_next
  turn_off "$FILE"
  [ "$(cat "$UNDO/was")" = missing ] || [ -e "$OLD" ] || mv "$FILE" "$OLD"
  mv -f "$NEXT" "$FILE"
  flush "${FILE%/*}/"
  swapon "$FILE"
}

# btrfs swaps only to a file that was marked while it was empty.
make_next() {
  local free_mb=''
  turn_off "$NEXT"
  rm -f "$NEXT"
  free_mb=$(df -Pk "${FILE%/*}/" | awk 'NR == 2 { print int($4 / 1024) }')
  [ "$free_mb" -gt "$SIZE_MB" ] || fail "the disk of $FILE has $free_mb MiB free, and a new file needs $SIZE_MB."
  (umask 077 && true >"$NEXT")
  chattr +C "$NEXT" 2>/dev/null || :
  fallocate -l "$((SIZE_MB * 1048576))" "$NEXT" 2>/dev/null || dd if=/dev/zero of="$NEXT" bs=1048576 count="$SIZE_MB" conv=notrunc 2>/dev/null ||
    fail "cannot write $NEXT. Is the disk full?"
  { mkswap "$NEXT" >/dev/null && flush "$NEXT" && swapon "$NEXT" && swapoff "$NEXT"; } 2>"$SCRATCH/said" ||
    fail "the kernel does not swap to a file in ${FILE%/*}/: $(tail -n 1 "$SCRATCH/said"). Give a path on ext4, XFS or btrfs."
}

# What is in the file must fit into memory, or the kernel would kill a process to make room.
require_memory() {
  local used_mb='' free_mb=''
  used_mb=$(awk -v file="$FILE" '$1 == file { used = $4 } END { print int(used / 1024) }' /proc/swaps)
  free_mb=$(awk '$1 == "MemAvailable:" { print int($2 / 1024) }' /proc/meminfo)
  [ "$used_mb" -lt $((free_mb * 9 / 10 + 1)) ] ||
    fail "$FILE holds $used_mb MiB, and only $free_mb MiB of memory are free to take that back. Stop something first, or add swap at another path."
}

turn_off() { ! is_on "$1" || swapoff "$1"; }

# edit_fstab [LINE]
# Takes our line out, and puts that one in.
edit_fstab() {
  { [ ! -e /etc/fstab ] || LINE=$LINE awk '$0 != ENVIRON["LINE"]' /etc/fstab; } >"$SCRATCH/fstab"
  [ $# = 0 ] || echo "$1" >>"$SCRATCH/fstab"
  write_file /etc/fstab <"$SCRATCH/fstab"
}

undo() {
  local state=''
  [ -e "$UNDO/was" ] || return 0
  read -r state <"$UNDO/was"
  turn_off "$NEXT"
  rm -f "$NEXT"
  [ ! -e "$UNDO/line" ] || edit_fstab
  if [ "$state" = missing ] || [ -e "$OLD" ]; then
    require_memory
    turn_off "$FILE"
    rm -f "$FILE"
  fi
  [ ! -e "$OLD" ] || mv "$OLD" "$FILE"
  case $state in on) is_on "$FILE" || swapon "$FILE" ;; off) turn_off "$FILE" ;; esac
}

commit() {
  ! grep -qs ^missing "$UNDO/was" || echo "$FILE" | write_file "$MEMORY/made"
  rm -f "$OLD"
}

remove() {
  if [ "$(cat "$MEMORY/made" 2>/dev/null)" = "$FILE" ]; then
    require_memory
    turn_off "$FILE"
    rm -f "$FILE"
    say "removed $FILE"
  else
    say "$FILE stays: it was there before this step"
  fi
  ! grep -qsxF "$LINE" /etc/fstab || edit_fstab
}
