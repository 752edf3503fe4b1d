# shellcheck shell=dash

. ./program.sh

# edited FILE SHOWN_AS line TEXT_FILE MATCHES_FILE
# edited FILE SHOWN_AS block TEXT_FILE|/dev/null NAME COMMENT
# edited FILE SHOWN_AS remove /dev/null MATCHES_FILE
# edited FILE SHOWN_AS replace BY_FILE NEW_LINES_FILE
# edited FILE SHOWN_AS setting VALUE_FILE KEY SEPARATOR SECTION
# edited FILE SHOWN_AS back WRITTEN_FILE FORMER_FILE line|setting SECTION
# Prints the file with one edit. The programs must include edit.awk. A file of matches has line numbers. $ANCHORS is one
# too, for a line or a block that goes on the $SIDE "before" or "after".
edited() {
  is_unended=$(tail -c 1 "$1" | tr -d '\n' | wc -c)
  LC_ALL=C NOTES=${NOTES:-} SIDE=${SIDE:-} ANCHORS=${ANCHORS:-} FILE=$1 SHOWN=$2 TEXT=$4 DETAIL=$5 COMMENT=${6:-} \
    SECTION=${7:-} ANSWERS=$answers awk -v kind="$3" -v is_unended="$is_unended" -f "$programs/edit.awk"
}
