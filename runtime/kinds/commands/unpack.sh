# shellcheck shell=dash
# Usage: sh unpack.sh JOB_FOLDER NAME FOLDER USER|""
#
# Fills a folder with a tree of kind.sh, writing as that user. The input folder-NAME has one of these lines:
#
#   STRIP upload tar|bytes DIGEST ADDRESS       a local folder as synth has packed it, or a user's archive
#   STRIP fetched DIGEST SCRIPT                 an archive that the host gets by itself

. ./kinds/files/archives.sh
. ./kinds/files/download.sh
. ./supervise.sh

place=$scratch/unpacking

main() {
  local strip='' source='' first='' second='' address='' file=''
  on_exit clean_up
  read_job
  mkdir -m 700 "$place"
  read -r strip source first second address <"$job/folder-$1"
  if [ "$source" = fetched ]; then
    file=$place/download
    echo "$second" >"$place/fetch"
    fetch "$place/fetch" "$file" "$first" "the archive"
  else
    file=$work/inbox/${record##*/}-$second
    [ "$first" = tar ] || [ "$(sha256sum 2>/dev/null <"$file")" = "$second  -" ] || fail_as_lost
  fi
  if [ "$first" = tar ]; then
    gzip -t "$file" 2>/dev/null || fail_as_lost
    write_out "$2" "$3" gzip -dc "$file"
  else
    open_stripped "$file" "$strip"
    write_out "$2" "$3" tar -cf - -C "$tree" .
  fi
}

clean_up() { chmod -R u+rwX "$place" 2>/dev/null; rm -rf "$place"; }

fail_as_lost() {
  address=$(echo "$address" | sed 's/%5B/[/g; s/%5D/]/g; s/%22/"/g')
  fail "its upload is missing from the work folder, or damaged. To send it again, run:
terraform apply -replace=$(quote "$address")"
}

# open_stripped FILE STRIP
# Sets $tree.
open_stripped() {
  local refusal=''
  tree=$place/tree
  mkdir "$tree"
  refusal=$(unpack_checked "$1" "$tree" 2>"$tree.errors") ||
    fail "the archive ${refusal:-cannot be unpacked: $(grep . "$tree.errors" | head -n 1)}."
  if [ "$2" != 0 ]; then
    [ "$(find "$tree" -mindepth "$2" -maxdepth "$2" -type d | wc -l)" = 1 ] ||
      fail "strip is $2, but the archive does not have exactly one folder at that depth."
    tree=$(find "$tree" -mindepth "$2" -maxdepth "$2" -type d)
  fi
  [ -n "$(ls -A "$tree")" ] || fail "the archive is empty."
  chmod -R ug-s,go-w "$tree"
  chmod 755 "$tree"
}

# write_out FOLDER USER COMMAND...
# The command prints a tar. Files get the time of now, by which a web server tells them from the last ones.
write_out() {
  local folder="$1" run_as="$2"
  shift 2
  { "$@" || true >"$place/failed"; } | (cd / && as_user tar -xmopf - -C "$folder") && [ ! -e "$place/failed" ] ||
    fail "cannot write to $folder. Is the disk full?"
}

main "$@"
