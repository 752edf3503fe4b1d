# shellcheck shell=dash
# The frame of a script that Terraform's own client has uploaded. It must come first: Terraform leaves it readable.

rm -f -- "$0"
set -eu
exec </dev/null

# close_session STATUS
# After a success, Terraform tries to upload an empty file over the script. A folder in its place makes that fail a
# round trip sooner, which Terraform ignores, and is safe for the next step to sweep.
close_session() {
  [ "$1" != 0 ] || mkdir "$0" 2>/dev/null || :
  exit "$1"
}
