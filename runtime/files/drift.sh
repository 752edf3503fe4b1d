# shellcheck shell=sh
# Usage: sh drift.sh JOB_FOLDER SET_ID
#
# Plans the set's last spec again, and acts on nothing. It prints a report, as the inside of a JSON string. If nothing
# differs that is the report which the last install stored, so that Terraform sees no change.

. ./files/plan.sh

enter_set "$1"
scratch=$job/scratch
is_dry=yes
forget_scratch() { rm -rf "$scratch"; }
on_exit forget_scratch
mkdir -p "$scratch/sources"

if [ ! -e "$home/wanted" ]; then
  printf 'the set\tnot yet surveyed on this machine\n' >"$scratch/drift"
elif ! (survey_for "$home/wanted" && plan install "$home/wanted" drift) >"$scratch/errors" 2>&1; then
  # What would stop an install is drift too.
  sed -n 's/%/%25/g; s/^error: \(.*\)/the set\t\1/p' "$scratch/errors" >"$scratch/drift"
  [ -s "$scratch/drift" ] || fail "cannot survey the files: $(cat "$scratch/errors")"
fi

LC_ALL=C STORED=$home/drift awk -F '\t' -f "$job/report.awk" "$scratch/drift"
