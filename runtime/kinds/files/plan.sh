# shellcheck shell=dash
# shellcheck disable=SC2034 # The scripts that include this one read the variables of enter_set.
# Running the planner, and the scripts that it writes to $scratch.

. ./program.sh
. ./engine/record.sh
. ./kinds/files/survey.sh
. ./kinds/files/others.sh

enter_set() {
  login_folder=$PWD
  # $scratch is to be the planner's, which must outlast a kill.
  job_scratch=$scratch
  read_job
  # A preview may come before there is a work folder.
  cd "$work" 2>/dev/null || cd "$job" || exit
  set_id=${record##*/}
  set_folder=sets/$set_id
  manifest=$set_folder/manifest
  # While this folder holds a manifest, its journal says how to put the old files back.
  undo=$set_folder/undo
  # New files wait in a folder of this name beside their destination, so that each arrives by one rename.
  staging_name=.cdktf-provision-$set_id
  # Every verb of one change names its copies alike.
  if [ -s "$job_scratch/started" ]; then read -r started <"$job_scratch/started"; else started=$(date -u +%Y%m%dT%H%M%SZ)-$$; fi
  find_own_ids
  uid=$process_uid gid=$process_gid
}

# survey_for SPEC
survey_for() {
  printf '%s\n' "inbox/$set_id"-* >"$scratch/uploads"
  printf '%s\n' sets/*/manifest sets/*/undo/manifest >"$scratch/manifests"
  [ "$uid" != 0 ] || borrow_manifests </etc/passwd >>"$scratch/manifests"
  rare_operations=$(grep -oE '^(purge|absent|permissions|archive)' "$1") || :
  case $rare_operations in *purge* | *absent* | *permissions*)
    [ "$uid" != 0 ] || list_files_of_steps >"$scratch/files-of-steps"
    ;;
  esac
  case $rare_operations in *archive*) [ -n "${looking:-}" ] || plan_and_run unpack "$1" ;; esac
  plan_and_run survey "$1"
}

# plan_and_run PHASE SPEC
plan_and_run() {
  plan "$1" "$2" "$1"
  run "$1"
}

# Prints COPY, the uid that wrote it, and ORIGINAL, for each manifest of another login that is trusted. Only a copy is safe to read.
borrow_manifests() {
  borrowed=0
  while IFS=: read -r _ _ _ _ _ folder _; do
    [ -d "$folder/.cdktf-provision" ] && [ ! "$folder/.cdktf-provision" -ef . ] || continue
    for original in "$folder"/.cdktf-provision/sets/*/manifest; do
      id=${original%/*}
      # A set that is here too has changed its login.
      case ${id##*/} in *[!A-Za-z0-9-]*) continue ;; *) [ ! -e "sets/${id##*/}" ] || continue ;; esac
      writer=$(stat -c %u "$original" 2>/dev/null) || continue
      is_trusted "$writer" || continue
      copy=$scratch/borrowed-$((borrowed += 1))
      cp -pPR "$original" "$copy" 2>/dev/null && [ -f "$copy" ] && [ ! -L "$copy" ] || continue
      [ "$(stat -c %u "$copy")" != "$writer" ] || printf '%s\t%s\t%s\n' "$copy" "$writer" "$original"
    done
  done
}

# is_trusted UID
# Anyone can write a manifest in their own home. Only one who could be root anyway is believed.
is_trusted() { [ "$1" = 0 ] || sudo -n -l -U "$(id -un "$1")" sh >/dev/null 2>&1 </dev/null; }

# plan PHASE SPEC OUTPUT...
plan() {
  trace "planning: $1"
  LC_ALL=C SPEC=$2 JOB=$job ANSWERS=$answers SCRATCH=$scratch WORK=$work awk -v phase="$1" -v set_id="$set_id" -v uid="$uid" -v gid="$gid" \
    -v staging_name="$staging_name" -v started="$started" -v looking="${looking:-}" \
    -v may_roll_back="${may_roll_back:-}" \
    -v login_uid="${SUDO_UID:-0}" -f "$programs/planner.awk" || exit 1
  shift 2
  # Not every awk reports a failed write.
  [ "$(cd "$scratch" && tail -q -n 1 "$@")" = "$(for _; do echo '# end'; done)" ] ||
    fail_to_write
}

# run SCRIPT
# These scripts hold paths and digests, and no content or command.
run() {
  [ -z "${cdktf_provision_trace:-}" ] || sed "/^# end/d; s/^/trace $1: /" "$scratch/$1" >&2
  # shellcheck source=/dev/null
  . "$scratch/$1"
}
