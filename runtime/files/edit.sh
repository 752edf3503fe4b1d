# shellcheck shell=sh

. ./program.sh

# edited FILE SHOWN_AS line TEXT_FILE MATCHES_FILE
# edited FILE SHOWN_AS block TEXT_FILE|/dev/null NAME COMMENT
# Prints the file with one edit. The job folder must hold edit.awk.
edited() {
  is_unended=$(tail -c 1 "$1" | tr -d '\n' | wc -c)
  LC_ALL=C NOTES=${NOTES:-} SHOWN=$2 TEXT=$4 DETAIL=$5 COMMENT=${6:-} awk -v kind="$3" -v is_unended="$is_unended" -f "$job/edit.awk" <"$1"
}
