# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign them.
# Usage: sh mount.sh JOB_FOLDER VERB
#
# A mount: see kinds/contract.sh. The settings give $device, $path, $type, $format, $options and $device_timeout, and perhaps
# $blank_serial.
# A point is a path as fstab writes it. A step may have made "mount POINT line", "... mounted" and "... folder".
# $UNDO has the "points" that the change touches, their old "lines" and "mounts", and the "uuid" of the disk.

claims_sort=mount

. ./kinds/system/boot-lines.sh
. ./kinds/system/disk.sh
. ./kinds/system/paths.sh

prepare() {
  take_machine mounts
  read_claims
}

own_claims() { printf '%s\n' "mount $point $claim"; }

path_of() { case $1 in *\\*) printf '%s\n' "$1" | sed 's/\\040/ /g' ;; *) echo "$1" ;; esac }

# mounted PATH COLUMN
mounted() { findmnt -nvf -d backward -o "$2" -M "$1" || :; }

# Prints the UUID of what is mounted there, or else its name.
mounted_disk() {
  source=$(mounted "$1" SOURCE)
  if [ -b "$source" ]; then uuid_of "$source"; else echo "${source%% *}"; fi
}

wanted_line() { printf '%s\n' "UUID=$uuid $point $found_type $boot_options 0 2"; }

has_wanted_line() { [ "$(lines_of /etc/fstab 2 "$scratch/point" | awk '{ $1 = $1; print }')" = "$(wanted_line)" ]; }

# The kernel respells the options of a file system, so only those that all have are compared.
has_wanted_flags() {
  flags=$(mounted "$path" OPTIONS | tr , ' ')
  for flag in ro nosuid nodev noexec noatime; do
    if is_in "$flag" "$options"; then is_in "$flag" "$flags"; else ! is_in "$flag" "$flags"; fi || return 1
  done
}

check() {
  is_applying || read_claims
  check_path
  [ -n "$node" ] || find_disk
  now=$(mounted_disk "$path")
  if [ -z "$node" ]; then
    ! is_applying || fail "$device has not appeared in $device_timeout. The host has: $(lsblk -dnpro NAME,SIZE | tr '\n' ' ')"
    differs "$device is missing" "mount $device at $path, after it appears"
  else
    check_disk
    [ -n "$found_type" ] || differs "$device is blank" "format $device as $type $FOR_GOOD"
    check_mount
  fi
  for old in $(dropped mount); do differs "$(path_of "$old") is still a mount point" "take away the mount at $(path_of "$old")"; done
  has_differences && [ "$verb" != check ] || return 0
  require_agreement mount "$point" "$claim" "this would mount $device at $path"
  warn_unless_read_at_boot /etc/fstab
}

# A boot follows links, so whoever can change the path could have the disk mounted anywhere.
check_path() {
  trace_path "$path" "$device" "mount point"
  [ "$real_path" = "$path" ] || fail "$path leads to ${real_path:-/}. Give the real path."
  trace_path "${path%/*}" "$device" "mount point"
  [ -z "$is_exposed" ] || fail "a user other than root can change a folder above $path. Mount it elsewhere, such as in /srv."
}

check_mount() {
  [ "$now" = "$uuid" ] || [ "$found_type" = btrfs ] || is_remembered "$uuid" || ! elsewhere=$(findmnt -nf -o TARGET -S "$node") ||
    fail "$device is already mounted at $elsewhere. Check device, or unmount it first."
  if [ -z "$now" ]; then
    require_empty
    differs "$path is not mounted" "mount $device at $path"
  elif [ "$now" != "$uuid" ]; then
    is_remembered "$now" || fail "$path already has $(mounted "$path" SOURCE) mounted, which is not $device. Unmount it first."
    differs "$path has another disk" "mount $device at $path, in place of $(mounted "$path" SOURCE)"
  elif ! has_wanted_flags; then
    differs "$path is mounted $(mounted "$path" OPTIONS)" "change the options of $path"
  fi
  ! has_wanted_line || return 0
  [ -z "$(lines_of /etc/fstab 2 "$scratch/point")" ] || has_made "mount $point line" || mark=" (not made by the library)"
  differs "/etc/fstab lacks the line for $path" "write the line for $path in /etc/fstab${mark:-}"
  [ -z "$uuid" ] || [ "$found_type" = btrfs ] || [ "$(nodes_with "UUID=$uuid" | wc -l)" -le 1 ] ||
    fail "several devices have the UUID of $device, so a boot could mount the wrong one. Give the copy another UUID."
}

require_empty() { [ ! -d "$path" ] || [ -z "$(ls -A "$path")" ] || fail "a mount would hide the files in $path. Move them away first."; }

apply() {
  { cat "$scratch/point" && dropped mount; } >"$scratch/points"
  save_once points <"$scratch/points"
  lines_of /etc/fstab 2 "$scratch/points" | save_once lines
  while read -r each; do
    printf '%s\n' "$each $(mounted_disk "$(path_of "$each")") $(mounted "$(path_of "$each")" OPTIONS)"
  done <"$scratch/points" | save_once mounts
  if [ -z "$(lines_of /etc/fstab 2 "$scratch/point")" ]; then
    note_made "mount $point line"
    [ -n "$now" ] || note_made "mount $point mounted"
  fi
  [ -d "$path" ] || note_made "mount $point folder"
  [ -n "$found_type" ] || format_disk
  echo "$uuid" | write_whole "$UNDO/uuid"
  release_dropped
  has_dropped=yes
  [ "${now:-$uuid}" = "$uuid" ] || unmount "$path"
  old_options=$(lines_of /etc/fstab 2 "$scratch/point" | awk '{ gsub(/,/, " ", $4); print $4 }')
  wanted_line >"$scratch/line"
  set_fstab "$scratch/point" "$scratch/line"
  if [ -n "$(mounted "$path" SOURCE)" ]; then
    remount "$path" "$boot_options"
    name_lasting_options
  else
    require_empty
    mkdir -p "$path"
    # From the new line, which proves that a boot can do the same.
    mount --target "$path" || fail "$device could not be mounted at $path. Check its options."
  fi
  seal "$path"
  # A new file system has no label, and SELinux would keep confined services out of it.
  [ -z "$is_formatted" ] || ! has restorecon || restorecon -R "$path"
  say "$device is mounted at $path"
}

# A remount changes only what it is given.
name_lasting_options() {
  flags=$(mounted "$path" OPTIONS | tr , ' ')
  for option in $old_options; do
    is_in "$option" "$options rw relatime" || ! is_in "$option" "$flags" ||
      say "$option is gone from /etc/fstab, but holds for $path until that is next mounted"
  done
}

# A disk that is missing at boot is passed over. Nothing, not even root, may then write to the folder in its place.
seal() { set_seal + "$1" || warn "the folder under $1 cannot be made immutable. If the disk is missing at boot, programs can write there."; }

unseal() { set_seal - "$1" || :; }

# In a mount namespace of its own, which can look under the mount.
set_seal() {
  # shellcheck disable=SC2016 # It is for another shell.
  unshare -m sh -c 'while umount -l "$2"; do :; done; chattr "$1i" "$2"' sh "$1" "$2" 2>/dev/null
}

# set_fstab POINTS_FILE LINES_FILE
set_fstab() {
  replace_lines /etc/fstab 2 "$1" "$2"
  tell_systemd
}

tell_systemd() { ! has_systemd || systemctl daemon-reload; }

unmount() { umount "$1" || fail "$1 could not be unmounted. Stop what uses it first."; }

# remount PATH OPTIONS
# The kernel keeps the old rule for access times unless it is given one.
remount() {
  case ,$2, in *,noatime,* | *,strictatime,*) times= ;; *) times=relatime, ;; esac
  mount -o "remount,rw,suid,dev,exec,$times$2" "$(mounted "$1" SOURCE)" "$1" || fail "$1 could not be mounted with the options $2."
}

release_dropped() {
  for old in $(dropped mount); do
    folder=$(path_of "$old")
    if has_made "mount $old mounted" && is_remembered "$(mounted_disk "$folder")"; then
      unmount "$folder"
      say "unmounted $folder; the disk keeps its files"
    fi
    ! has_made "mount $old line" || unseal "$folder"
    printf '%s\n' "$old" >"$scratch/old-point"
    ! has_made "mount $old line" || replace_lines /etc/fstab 2 "$scratch/old-point" /dev/null
    ! has_made "mount $old folder" || rmdir "$folder" 2>/dev/null || :
  done
}

leave_as_is() {
  seal "$path"
  remember_disk "$uuid"
  answer recheck
}

when_committed() {
  [ ! -e "$UNDO/uuid" ] || remember_disk "$(cat "$UNDO/uuid")"
  commit_made still_claimed
}

undo() {
  [ -e "$UNDO/uuid" ] || return 0
  uuid=$(cat "$UNDO/uuid")
  true >"$scratch/points"
  while read -r each; do mount_stays "$each" || printf '%s\n' "$each" >>"$scratch/points"; done <"$UNDO/points"
  lines_of "$UNDO/lines" 2 "$scratch/points" >"$scratch/lines"
  set_fstab "$scratch/points" "$scratch/lines"
  while read -r each old_disk old_options; do
    grep -qxF -e "$each" "$scratch/points" || continue
    folder=$(path_of "$each")
    now=$(mounted_disk "$folder")
    if [ "$now" = "$uuid" ] && [ "$old_disk" != "$uuid" ]; then unmount "$folder" && now=; fi
    if [ -z "$old_disk" ]; then
      unseal "$folder"
      ! has_just_made "mount $each folder" || rmdir "$folder" 2>/dev/null || :
    elif [ -z "$now" ]; then
      mkdir -p "$folder"
      mount -o "$old_options" "UUID=$old_disk" "$folder"
      seal "$folder"
    elif [ "$(mounted "$folder" OPTIONS)" != "$old_options" ]; then
      remount "$folder" "$old_options"
    fi
  done <"$UNDO/mounts"
}

# mount_stays POINT
mount_stays() {
  [ -n "$(mounted "$(path_of "$1")" SOURCE)" ] || return
  stays_for_heir "the mount at $(path_of "$1")" mount "$1" "$([ "$1" != "$point" ] || printf %s "$claim")" && hand_over_new mount "$1"
}

remove() {
  wanted_names=
  if find_heir mount "$point"; then say "the mount at $path stays, since $heir wants it"; else has_made "mount $point mounted" || say_it_stays "the mount at $path"; fi
  release_dropped
  [ ! -e "$scratch/draft" ] || tell_systemd
  end_removal
}

check_settings() {
  require_root "mount disks"
  has findmnt || fail "the host lacks the tools of util-linux, such as findmnt and blkid. Install that package."
  case $device in /dev/?* | UUID=?* | LABEL=?* | PARTUUID=?* | PARTLABEL=?*) ;; *) fail "\"$device\" is not a device. Write it like \"/dev/vdb\"." ;; esac
  case $type in *[!a-z0-9]*) fail "\"$type\" is not a type of file system." ;; esac
  path=$(plain_path "$path")
  case $path in *[[:cntrl:]\\]* | / | [!/]* | '') fail "\"$path\" cannot be a mount point. Write it like \"/data\"." ;; esac
  point=$(printf '%s\n' "$path" | sed 's/ /\\040/g')
  printf '%s\n' "$point" >"$scratch/point"
  wanted_names=$point
  patience=$(seconds_in "$device_timeout")
  claim=$device
  boot_options=
  for option in $options; do
    case $option in noauto | x-systemd.automount | bind | rbind | move | remount | user | users | owner | group | *[,\\]*)
      fail "the option \"$option\" is not for a device that is mounted at boot. Leave it out." ;;
    esac
    claim=$claim,$option
    [ "$option" = nofail ] || boot_options=$boot_options$option,
  done
  boot_options=${boot_options}nofail
  # With nofail alone, systemd starts services without waiting for the mount.
  is_in _netdev "$options" || boot_options=$boot_options,x-systemd.before=local-fs.target
}

check_settings
follow_contract "$1"
