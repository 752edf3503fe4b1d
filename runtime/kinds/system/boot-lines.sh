# shellcheck shell=dash
# shellcheck disable=SC2154 # The script that includes this one assigns it.
# Lines of a file that is read at boot, which other steps and people write too. One of a line's words is its key.
# A file of keys has one to a line. The script that includes this one sets $wanted_names to the names in its claims.

. ./kinds/system/made.sh

# lines_of FILE KEY_COLUMN KEYS_FILE
lines_of() { sift_lines "$@" /dev/null found; }

# sift_lines FILE KEY_COLUMN KEYS_FILE NEW_LINES_FILE found|replaced
sift_lines() {
  [ -e "$1" ] || set -- /dev/null "$2" "$3" "$4" "$5"
  LC_ALL=C KEYS=$3 NEW=$4 awk -v column="$2" -v wanted="$5" '
    function put(    text) { if (!is_put++) while ((getline text <ENVIRON["NEW"]) > 0) print text }
    BEGIN { while ((getline key <ENVIRON["KEYS"]) > 0) is_key[key] }
    { key = $column; sub(/\/+$/, "", key) }
    $1 !~ /^#/ && key in is_key { if (wanted == "found") print; else put(); next }
    wanted == "replaced"
    END { put() }' "$1"
}

# replace_lines FILE KEY_COLUMN KEYS_FILE NEW_LINES_FILE
# They take the place of the first old line, or come last. The file keeps its mode and owner, and goes if it is empty.
replace_lines() {
  [ -s "$3" ] || return 0
  sift_lines "$@" replaced >"$scratch/draft"
  mkdir -p "${1%/*}"
  real_file=$(readlink -f "$1")
  if [ ! -s "$scratch/draft" ] && [ "$1" != /etc/fstab ]; then
    rm -f "$1"
  else
    [ ! -e "$real_file" ] || cp -p "$real_file" "$real_file.cdktf-provision"
    write_whole "$real_file" <"$scratch/draft"
    ! has restorecon || restorecon "$real_file" || :
  fi
}

has_systemd() { [ -d /run/systemd/system ]; }

# warn_unless_read_at_boot FILE
warn_unless_read_at_boot() {
  has_systemd || [ -d /run/openrc ] || warn "this host runs neither systemd nor OpenRC, so nothing may read $1 at boot."
}

# dropped KIND
# Prints the names that this step has made, and that neither it nor another wants now. They stay in its record until the
# commit, so apply sets $has_dropped when it has taken them away.
has_dropped=
dropped() {
  [ -z "$has_dropped" ] || return 0
  [ -s "$MEMORY/made" ] || [ -s "$own_record.made" ] || [ -s "$old_record.made" ] || return 0
  for each in $(made "$1"); do is_in "$each" "$wanted_names" || find_heir "$1" "$each" || printf '%s\n' "$each"; done
}

# A filter of what was made. It passes what this step still wants, and hands over what another does.
still_claimed() {
  while read -r kind key value; do
    if is_in "$key" "$wanted_names"; then
      printf '%s\n' "$kind $key${value:+ $value}"
    elif find_heir "$kind" "$key"; then
      printf '%s\n' "$kind $key${value:+ $value}" | hand_over
    fi
  done
}

# A removal first empties $wanted_names, so that all that the step has made counts as dropped.
end_removal() {
  all_made | still_claimed
  forget_step
}
