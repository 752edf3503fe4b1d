# shellcheck shell=dash
# Terraform runs nothing for a step that has left the code. So each step that can be removed says beforehand how, in the
# folder orphans/KEEPER. The keeper tells this state's steps from those of others. ID is the name of the step's record.
#
#   ID          it is to go. This has "true" if it uses sudo, and for a set then the spec that empties it
#   ID.name     its path in the code
#   ID.turns    its terms: BATCH_SIZE RUN_RECORD CONFIRM_TIMEOUT TAG FORMER_TAG, with "-" for none.
#               The timeout is "way-in" if only such a change is confirmed
#   ID.failed   its own commands have failed once
#   ID.shared   another state has had the same record
#   .order      the IDs, in the order of the code
#
# A job's inputs "enrolment" and "terms" become the first and the third.

. ./engine/listing.sh
. ./engine/migrate.sh

# enrolment_of RECORD
enrolment_of() { enrolment=$work/orphans/$policy_keeper/${1##*/}; }

enrol_job() {
  local enrolment=''
  [ -n "$policy_keeper" ] && [ -e "$job/terms" ] && [ ! -e "$job/revived" ] || return 0
  enrolment_of "$record"
  [ -d "${enrolment%/*}" ] || mkdir -p "${enrolment%/*}" || return
  copy_line "$job/name" "$enrolment.name" && copy_line "$job/terms" "$enrolment.turns" || return
  [ ! -e "$enrolment.failed" ] || rm -f "$enrolment.failed"
  [ ! -e "$job/enrolment" ] || { flush "$job/enrolment" && ln -f "$job/enrolment" "$enrolment"; }
}

# release_if_retained DESCRIPTION...
# RETAIN counts from the moment that it reaches the machine, even for a job that is not due, or never gets its turn.
release_if_retained() {
  local enrolment=''
  [ -n "$policy_keeper" ] && [ -e "$run/$1/terms" ] && [ ! -e "$run/$1/enrolment" ] && [ ! -e "$run/$1/revived" ] || return 0
  shift 5
  locate_record "$@"
  enrolment_of "$located"
  [ ! -e "$enrolment" ] || rm -f "$enrolment"
}

# copy_line FROM TO
# It writes only what differs, so that a full disk or a power cut does not empty what was right.
copy_line() {
  local wanted='' found=''
  IFS= read -r wanted <"$1" || :
  { IFS= read -r found <"$2"; } 2>/dev/null || :
  [ "$wanted" = "$found" ] || printf '%s\n' "$wanted" >"$2"
}

# read_terms ID
# Sets the caller's $batch_size, $its_run, $its_timeout and $its_tags. Release 0.2 noted none, and 0.3 only the first.
read_terms() {
  { read -r batch_size its_run its_timeout its_tags <"$work/orphans/$policy_keeper/$1.turns"; } 2>/dev/null ||
    batch_size=1 its_run='' its_timeout='' its_tags=''
}

# belongs_to_run ID RUN_RECORD
belongs_to_run() {
  local batch_size='' its_run='' its_timeout='' its_tags=''
  read_terms "$1"
  if [ -n "$its_run" ]; then [ "$work/$its_run" = "$2" ]; else was_member_in_old_release "$1" "$2"; fi
}

# give_to_run ID
give_to_run() {
  local batch_size='' its_run='' its_timeout='' its_tags=''
  read_terms "$1"
  [ ! -e "$run/self/terms" ] || read -r batch_size _ its_timeout _ <"$run/self/terms"
  echo "$batch_size $policy_record ${its_timeout:--} $its_tags" >"$work/orphans/$policy_keeper/$1.turns"
}

# Prints the IDs that are enrolled and that the run does not list, the last in the code first.
find_orphans() {
  local folder="$work/orphans/$policy_keeper" listed='' order='' id='' orphans=''
  for_listed add_listed_record
  { read -r order <"$folder/.order"; } 2>/dev/null || :
  for id in $order "$folder"/*; do
    id=${id##*/}
    case $id in *.*) continue ;; esac
    [ ! -f "$folder/$id" ] || is_in "$id" "$listed $orphans" || orphans="$id $orphans"
  done
  echo "$orphans"
}

# forget_enrolment ID
forget_enrolment() { rm -rf "$work/inbox/$1"-* "$work/orphans/$policy_keeper/$1".* "$work/orphans/$policy_keeper/$1"; }
