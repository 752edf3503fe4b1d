# shellcheck shell=dash
# What earlier releases have left in the work folder. Its file "format" has a number, which releases before 0.4 did not write.
#
# Nothing is rewritten ahead of need: a plan must be able to read a host that no apply has reached since the upgrade, and
# a run of the earlier release may still be waiting for a login. A set's manifest and journal have versions of their own.

. ./common.sh
. ./engine/globals.sh

FORMAT=4

# It only reads.
refuse_newer_format() {
  local found=''
  { read -r found <"$work/format"; } 2>/dev/null || return 0
  [ "$found" -le "$FORMAT" ] 2>/dev/null ||
    fail "a later release of cdktf-provision has used $work, which now has the format $found. This release reads up to $FORMAT. Upgrade it."
}

claim_format() {
  refuse_newer_format
  [ -s "$work/format" ] || { echo "$FORMAT" >"$work/format"; } 2>/dev/null || :
}

# migrate_job FOLDER
# In 0.3, a job's answers and scratch files lay among its inputs.
migrate_job() {
  [ -e "$1/.answers" ] || ln -s . "$1/.answers" || return
  [ -e "$1/.scratch" ] || ln -s . "$1/.scratch"
}

# migrate_open_run RUN_RECORD
# The programs of 0.3 may be the only ones for a kind that has left the code, and still answer in the right place.
migrate_open_run() {
  local open="$1/open" folder='' file='' old='' new=''
  [ ! -e "$open/policy" ] || return 0
  mkdir -p "$open/programs" || return
  for folder in "$open"/*/; do
    [ -e "$folder/member" ] || continue
    migrate_job "${folder%/}" && true >"$folder/in-sequence" || return
  done
  for file in "$open"/scripts/*; do [ ! -e "$file" ] || ln -f "$file" "$open/programs" || return; done
  [ ! -e "$open/moved" ] || while read -r old new; do
    [ ! -d "$work/$new" ] || echo "$old" >>"$work/$new/former-names" || return
  done <"$open/moved"
  echo "policy_is_whole=yes" >"$open/policy"
}

# is_shared_record ID
# Before 0.4, all the states on a login shared a record that goes by a path, and they still may after their host is renamed.
# Nobody can say which of them made what, so each that has the record enrolled is told so.
is_shared_record() {
  local other='' own="$work/orphans/$policy_keeper/$1" is_found=''
  case $1 in *-*-*) return 1 ;; "$state_prefix"*) ;; *) is_found=yes ;; esac
  for other in "$work"/orphans/*/"$1.name"; do
    [ -e "$other" ] && [ "$other" != "$own.name" ] || continue
    true >"${other%.name}.shared"
    is_found=yes
  done
  [ -n "$is_found" ] || [ -e "$own.shared" ]
}

# had_shared_record RECORD
had_shared_record() { [ -n "$state_prefix" ] && [ -e "$work/orphans/$policy_keeper/${1##*/"$state_prefix"}" ]; }

# was_member_in_old_release ID RUN_RECORD
# An enrolment did not say whose it was. It is a sequence's if that has named its record, or has applied its tag.
was_member_in_old_release() {
  local taken=''
  case $1 in "${2##*/}"-*) return 0 ;; esac
  { read -r taken <"$2/applied"; } 2>/dev/null || return 1
  case " $taken" in *" $1="*) return 0 ;; *) return 1 ;; esac
}
