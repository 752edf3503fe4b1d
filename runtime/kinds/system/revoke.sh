# shellcheck shell=dash
# Usage: sh revoke.sh JOB_FOLDER VERB
#
# The removal of a user's step whose account stays: see engine/departures.sh. The host may have kept no job for it. So this
# writes the inputs of user.sh that would give the same access again, which is also what an undo needs.

. ./program.sh

main() {
  read_job
  [ -e "$job/settings" ] || write_inputs
  run_here user.sh "$1"
}

write_inputs() {
  local step='' name=''
  step=$(find_step)
  cat "$record/memory/made" "/var/lib/cdktf-provision/claims/user-$(echo "$step" | sha256sum | cut -c -16).made" \
    >"$scratch/given" 2>/dev/null || :
  name=$(awk '{ name = $2 } END { print name }' "$scratch/given")
  # user.sh adds the state's number itself.
  step=$(echo "$step" | sed 's|^\([^/]*\)([0-9]*)/|\1/|')
  echo "$step ${step%%/*} $step" >"$job/steps"
  given key >"$job/keys"
  printf '%s\n' "name=$(quote "${name:-root}") groups=$(quote "$(given group | tr '\n' ' ')")" \
    "system=false home= shell= only_access=yes" >"$scratch/settings"
  mv "$scratch/settings" "$job"
}

# given key|group
given() { NAME=$name awk -v kind="$1" '$1 == kind && $2 == ENVIRON["NAME"] { print substr($0, length($1 $2) + 3) }' "$scratch/given"; }

# The claims know a step by its path, and the record only by a digest of that. Another step may have dropped them already.
find_step() {
  local claims='' step='' id="${record##*/}" state=''
  case $id in *-*) state="(${id%-*})" ;; esac
  for claims in /var/lib/cdktf-provision/claims/user-????????????????; do
    { read -r step <"$claims"; } 2>/dev/null || continue
    case ${step%%/*} in *\)) [ -n "$state" ] && [ "${step%%"$state"/*}" != "$step" ] ;; *) [ -z "$state" ] ;; esac || continue
    [ "$(decoded "${step%%[(/]*}/${step#*/}" | sha256sum | cut -c -16)" != "${id##*-}" ] || { echo "$step" && return; }
  done
  echo "left/${id##*-}"
}

decoded() {
  echo "$1" | LC_ALL=C awk -F % '{
    printf "%s", $1
    for (i = 2; i <= NF; i++) printf "%c%s", 16 * index("123456789ABCDEF", substr($i, 1, 1)) + index("123456789ABCDEF", substr($i, 2, 1)), substr($i, 3)
  }'
}

main "$1"
