# shellcheck shell=dash
# Unpacking a user's archive in the work folder, for planner/operations/archive.awk. Nothing is unpacked before the list of
# members has passed planner/members.awk.

. ./program.sh

# open_archive FILE FOLDER
# Writes FOLDER.members and FOLDER.targets, or else FOLDER.refusal: the planner first says if the file is damaged.
open_archive() {
  mkdir "$2"
  refusal=$({ unpack_checked "$@" && list_unpacked "$2"; } 2>"$2.errors") && return
  echo "${refusal:-cannot be unpacked: $(grep . "$2.errors" | head -n 1)}" >"$2.refusal"
  chmod -R u+rwX "$2"
}

# unpack_checked FILE FOLDER
# If it fails it may print why. Its errors must go to FOLDER.errors.
unpack_checked() {
  most_bytes=2147483648
  case $(head -c 6 "$1" | od -An -tx1 | tr -d ' \n') in
  504b0304* | 504b0506*) reader=unzip ;;
  1f8b*) reader=gzip ;;
  fd377a585a00) reader=xz ;;
  425a683*) reader=bzip2 ;;
  28b52ffd* | 5?2a4d18*) reader=zstd ;;
  *) reader="cat" ;;
  esac
  for tool in "$reader" "$([ "$reader" = unzip ] && echo unzip || echo tar)"; do
    has "$tool" || { echo "needs $tool, which the host lacks. Install it first" && return 1; }
  done
  if [ "$reader" = unzip ]; then unpack_zip "$@"; else unpack_tar "$@"; fi || return
  chmod -R u+rwX "$2"
}

list_unpacked() {
  (cd "$1" && describe_found . -mindepth 1) >"$1.members" && echo // >>"$1.members" &&
    find "$1" -type l -exec sh -c 'readlink "$@" 2>/dev/null || for link do readlink "$link"; done' sh {} + >"$1.targets"
}

unpack_tar() {
  { tar_stream "$@" | LC_ALL=C tar --numeric-owner -tvf - || true >"$2.failed"; } | check_members tar "$2" || return
  [ ! -e "$2.failed" ] || { echo "is damaged, or is no tar or zip: $(grep . "$2.errors" | head -n 1)" && return 1; }
  # A compressor's own checksum comes after the end of the tar.
  { tar_stream "$@" || true >"$2.failed"; } | { LC_ALL=C tar -xof - -C "$2" && cat >/dev/null; } && [ ! -e "$2.failed" ]
}

# The headers get some room of their own.
tar_stream() {
  if [ "$reader" = cat ]; then cat; else "$reader" -dc || echo damaged >"$2.failed"; fi <"$1" | head -c $((most_bytes + 134217728))
}

unpack_zip() {
  # Info-ZIP takes a name for a pattern, would ask a terminal for a password, and would cut ";1" off a name.
  ln -s "$(readlink -f "$1")" "$2.zip" || return
  if unzip -v >/dev/null 2>&1; then set -- "$2" -P '' -V; else set -- "$2"; fi
  into=$1
  shift
  export LC_ALL=C.UTF-8
  unzip -l "$into.zip" >"$into.list" || { echo "is a damaged zip, or one that the host cannot read: $(grep . "$into.errors" | head -n 1)" && return 1; }
  check_members zip "$into" <"$into.list" || return
  if [ $# = 0 ]; then refuse_backslashes; else refuse_password && require_true_names; fi || return
  # A zip's list may understate its sizes.
  [ "$(unzip "$@" -p "$into.zip" | head -c $((most_bytes + 1)) | wc -c)" -le "$most_bytes" ] ||
    { echo "unpacks to more than the limit of 2 GiB" && return 1; }
  unzip "$@" -o "$into.zip" -d "$into" >"$into.list" 2>&1 && return
  # That it takes the backslashes of Windows for slashes is a warning, and is right.
  set -- $?
  ! grep -av '^Archive: \|ing: .*  $\|creating: \|linking: \| -> \|^finishing \|uses\? backslashes' "$into.list" >&2 && [ "$1" = 1 ]
}

refuse_backslashes() {
  ! grep -q '^ .*[\\]' "$into.list" ||
    { echo "has backslashes in its names, which the unzip of BusyBox does not take for folders. Install Info-ZIP's, or give a tar" && return 1; }
}

# One entry in 256 seems to take any password, and would be called damaged. A capital in this column marks encryption.
refuse_password() {
  unzip -Z "$into.zip" | LC_ALL=C awk 'NR > 2 && $5 ~ /^[TB][-lxX]$/ { found = 1 } END { exit found }' ||
    { echo "has a password. Give a zip without one" && return 1; }
}

# Info-ZIP takes some names from Windows and Java for an old character set, and drops control characters. Such a name, as it
# lists it, is nowhere in the zip's own index.
require_true_names() {
  unzip -Z1 "$into.zip" >"$into.names" && tail -c 33554432 "$into.zip" >"$into.index" || return 0
  LC_ALL=C grep -aoF -f "$into.names" "$into.index" >"$into.seen" || :
  LC_ALL=C awk 'FILENAME == ARGV[1] { seen[$0]; next } !($0 in seen)' "$into.seen" "$into.names" | while IFS= read -r name; do
    LC_ALL=C grep -aqF -e "$name" "$into.index" && continue
    echo "has a name that the host's unzip would change, to $(printf %s "$name" | LC_ALL=C tr -c ' -~' '?'). Rename it in ASCII, or give a tar"
    exit 1
  done
}

# check_members tar|zip FOLDER
check_members() {
  LC_ALL=C FORMAT=$1 LIMIT=$most_bytes awk -v phase=members -f "$programs/planner.awk" || return
  # BusyBox lists such a name as it would mend it.
  ! grep -qi 'removing leading' "$2.errors" || { echo "has a member which is outside its folder" && return 1; }
}
