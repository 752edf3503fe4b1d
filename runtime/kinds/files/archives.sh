# shellcheck shell=dash
# Unpacking a user's archive in the work folder, for planner/operations/archive.awk. Nothing is unpacked before the list of
# members has passed planner/members.awk.

. ./program.sh

# open_archive FILE FOLDER
# Writes FOLDER.members and FOLDER.targets, or else FOLDER.refusal: the planner first says if the file is damaged.
open_archive() {
  mkdir "$2"
  most_bytes=2147483648
  refusal=$(unpack_checked "$@" 2>"$2.errors") && return
  echo "${refusal:-cannot be unpacked: $(grep . "$2.errors" | head -n 1)}" >"$2.refusal"
  chmod -R u+rwX "$2"
}

unpack_checked() {
  case $(head -c 6 "$1" | od -An -tx1 | tr -d ' \n') in
  504b0304* | 504b0506*) reader=unzip ;;
  1f8b*) reader=gzip ;;
  fd377a585a00) reader=xz ;;
  425a683*) reader=bzip2 ;;
  28b52ffd* | 5?2a4d18*) reader=zstd ;;
  *) reader="cat" ;;
  esac
  has "$reader" || { echo "needs $reader, which the host lacks. Install it first" && return 1; }
  if [ "$reader" = unzip ]; then unpack_zip "$@"; else unpack_tar "$@"; fi || return
  chmod -R u+rwX "$2" && (cd "$2" && LC_ALL=C find . -mindepth 1 -exec stat -c '%f:%a:%u:%g:%s:%h:%n//' {} +) >"$2.members" &&
    echo // >>"$2.members" &&
    find "$2" -type l -exec sh -c 'readlink "$@" 2>/dev/null || for link do readlink "$link"; done' sh {} + >"$2.targets"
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
  # Info-ZIP takes a name for a pattern, and would ask a terminal for a password.
  ln -s "$(readlink -f "$1")" "$2.zip" || return
  if unzip -v >/dev/null 2>&1; then set -- "$2" -P ''; else set -- "$2"; fi
  into=$1
  shift
  export LC_ALL=C.UTF-8
  unzip -l "$into.zip" >"$into.list" || { echo "is a damaged zip, or one that the host cannot read: $(grep . "$into.errors" | head -n 1)" && return 1; }
  check_members zip "$into" <"$into.list" || return
  # A zip's list may understate its sizes.
  [ "$(unzip "$@" -p "$into.zip" | head -c $((most_bytes + 1)) | wc -c)" -le "$most_bytes" ] ||
    { echo "unpacks to more than the limit of 2 GiB" && return 1; }
  unzip "$@" -o "$into.zip" -d "$into" >"$into.list" || { grep -v '^Archive: \|ing: .*  $' "$into.list" >&2; return 1; }
}

# check_members tar|zip FOLDER
check_members() {
  LC_ALL=C FORMAT=$1 LIMIT=$most_bytes awk -v phase=members -f "$programs/planner.awk" || return
  # BusyBox lists such a name as it would mend it.
  ! grep -qi 'removing leading' "$2.errors" || { echo "has a member which is outside its folder" && return 1; }
}
