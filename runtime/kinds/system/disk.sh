# shellcheck shell=dash
# shellcheck disable=SC2154,SC2034 # The settings assign them, and mount.sh reads what is set here.
# Finding the disk that $device names, and formatting it. $MEMORY/disk has its UUID and that name, as of the last run.

. ./kinds/system/system.sh
. ./duration.sh

node=
is_formatted=

# uuid_of NODE
# The devices themselves are read, since what udev and blkid have noted may be old.
uuid_of() { blkid -p -o value -s UUID "$1" 2>/dev/null || :; }

# nodes_with TAG=VALUE
nodes_with() { blkid -c /dev/null -o device -t "$1" || :; }

# Sets $node, $uuid and $found_type, which are empty if it is missing or blank.
# Names such as /dev/vdb can change at a boot. So a disk that was mounted before is looked for by its UUID first.
find_disk() {
  known_uuid=
  known_as=
  [ ! -e "$MEMORY/disk" ] || read -r known_uuid known_as <"$MEMORY/disk"
  [ "$known_as" = "$device" ] || known_uuid=
  deadline=0
  ! is_applying || deadline=$(($(date +%s) + patience))
  while look_for_disk && [ -z "$node" ] && [ "$(date +%s)" -lt "$deadline" ]; do
    say_once "waiting for $device${known_uuid:+, which had the UUID $known_uuid}"
    sleep 1
  done
  [ -n "$node" ] || { known_uuid= && look_for_disk; }
  read_disk
}

read_disk() {
  uuid=
  found_type=
  usage=
  partitions=
  for tag in ${node:+$(blkid -p -o export -s UUID -s TYPE -s USAGE -s PTTYPE "$node" || :)}; do
    case $tag in UUID=*) uuid=${tag#*=} ;; TYPE=*) found_type=${tag#*=} ;; USAGE=*) usage=${tag#*=} ;; PTTYPE=*) partitions=yes ;; esac
  done
}

look_for_disk() {
  case $device in /*) node=$device ;; *) node=$(nodes_with "$device") ;; esac
  [ -z "$known_uuid" ] || [ "$(uuid_of "$node")" = "$known_uuid" ] || node=$(nodes_with "UUID=$known_uuid" | head -n 1)
  case $node in *[[:cntrl:]]*) fail "several devices have $device. Name one of them." ;; esac
  [ -b "$node" ] || [ ! -e "$node" ] || fail "$device is not a block device."
  [ -b "$node" ] || node=
}

# Fails unless the disk can be mounted, at once or after a format.
check_disk() {
  if [ -n "$found_type" ]; then
    [ "${type:-$found_type}" = "$found_type" ] || fail "$device holds $found_type, not $type, and so is left alone. Check device and type."
    [ "$usage" = filesystem ] && [ -n "$uuid" ] || fail "$device holds $found_type, which cannot be mounted by UUID."
  elif [ -n "$partitions" ]; then
    fail "$device has a partition table, and so is left alone. Name one of its partitions."
  elif [ "$format" != true ]; then
    fail "$device has no file system. To make one on a blank device, set format: true."
  fi
}

# Data need have no signature. A device that cannot be read is not blank either.
is_blank() {
  size=$(blockdev --getsize64 "$node")
  tail_start=$((size / 1048576 - 4))
  [ "$tail_start" -gt 256 ] || tail_start=256
  [ "$({
    dd if="$node" bs=1048576 count=256 || echo unreadable
    [ "$size" -le 268435456 ] || dd if="$node" bs=1048576 skip="$tail_start" || echo unreadable
  } 2>/dev/null | tr -d '\0' | head -c 1 | wc -c)" -eq 0 ]
}

serial() { lsblk -dnro SERIAL "$node" 2>/dev/null || :; }

# AWS writes a volume's id without its dash. The word counts for one format.
is_said_to_be_blank() {
  [ -n "${blank_serial:-}" ] && [ "$(echo "$blank_serial" | tr -d -)" = "$(serial | tr -d -)" ] &&
    ! grep -qsxF -e "$blank_serial" "$MEMORY/formatted"
}

format_disk() {
  has "mkfs.$type" || fail "the host has no mkfs.$type. Install the package that has it, such as e2fsprogs or xfsprogs."
  is_said_to_be_blank || is_blank ||
    fail "$device has no file system, but is not all zeros, and so is not formatted. A new encrypted volume reads so too. If you know it to be new, give its serial as blankSerial: \"$(serial)\"."
  is_formatted=yes
  not_undone "the format of $device"
  "mkfs.$type" "$node" >"$scratch/mkfs" 2>&1 || fail "mkfs.$type failed on $device: $(cat "$scratch/mkfs")"
  [ -z "${blank_serial:-}" ] || { echo "$blank_serial" >>"$MEMORY/formatted" && flush "$MEMORY/formatted"; }
  # systemd unmounts a device that udev has not yet announced.
  ! has udevadm || udevadm settle || :
  read_disk
  check_disk
  say "formatted $device as $type"
}

# is_remembered UUID
is_remembered() { grep -qs "^$1 " "$MEMORY/disk"; }

# remember_disk UUID
remember_disk() {
  (umask 077 && mkdir -p "$MEMORY")
  printf '%s\n' "$1 $device" | write_whole "$MEMORY/disk"
}
