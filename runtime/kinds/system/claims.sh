# shellcheck shell=dash
# What other steps want of this machine, whatever their login or stack. A claim is a line: STEP KIND NAME VALUE.
#
# The script that includes this one first sets $claims_sort.
#
# The job folder's file "steps" comes from lib/system/claims.ts. Its first line is this step, its stack and its name
# before movedFrom. Then each step of this sort in the stack has a line
# STEP here|maybe whole|partial, and the claims of it that synth knows.
#
# Until a step's new claims are committed, RECORD.before has its old ones. RECORD.undone says that its change was undone.

. ./kinds/system/system.sh
. ./lock.sh

shared=/var/lib/cdktf-provision
steps=$job/steps
# A second state on this login has steps of the same names: see engine/states.sh.
case ${record##*/} in *-*)
  steps=$scratch/steps
  STATE=${record##*/} awk 'BEGIN { mark = "&(" (ENVIRON["STATE"] + 0) ")" }
    NR == 1 { for (i = 1; i <= NF; i++) sub(/^[^\/]*/, mark, $i) } NR > 1 { sub(/^[^\/]*/, mark) } 1' "$job/steps" >"$steps"
  ;;
esac
read -r this_step this_stack former_step <"$steps"

# lock_machine NAME
# The step's own lock is in its work folder, which other logins do not see. This one is held until the script ends.
lock_machine() {
  [ -d "$shared/claims" ] || { mkdir -p "$shared" && (umask 077 && mkdir -p "$shared/locks" "$shared/claims"); }
  set +f
  lock "$shared/locks/$1"
  set -f
}

# record_of STEP
record_of() { printf '%s%.16s\n' "$shared/claims/${claims_sort:?}-" "$(echo "$1" | sha256sum)"; }

records() (
  set +f
  for each in "$shared/claims/$claims_sort"-*; do case ${each##*/} in *[.*]*) ;; *) echo "$each" ;; esac done
)

own_record=$(record_of "$this_step")
if [ "$former_step" = "$this_step" ]; then old_record=$own_record; else old_record=$(record_of "$former_step"); fi

# take_machine LOCK
# What a kind does in "prepare". It defines own_claims, which prints lines of KIND NAME VALUE.
take_machine() {
  lock_machine "$1"
  ! is_applying || own_claims | record_claims
  [ "$verb" != revert ] || [ ! -e "$own_record.before" ] || true >"$own_record.undone"
}

settle_claims() { [ ! -e "$own_record.before" ] || rm -f "$own_record.before" "$own_record.undone"; }

give_up_claims() { drop_record "$own_record" && drop_record "$old_record"; }

# drop_record RECORD
drop_record() { rm -f "$1" "$1.before" "$1.undone"; }

# An undo gives way to no claim whose own change is undone, or may be part of the same transaction.
binding_records() {
  for each in $(records); do
    if [ "$verb" = revert ] && [ -e "$each.before" ]; then
      read -r recorded_step 2>/dev/null <"$each" || continue
      if [ -e "$each.undone" ] || { in_sequence && [ "${recorded_step%%/*}" = "${this_step%%/*}" ]; }; then each=$each.before; fi
    fi
    echo "$each"
  done
}

# Leaves the others' claims in $scratch/claims. The code of this stack is newer than what its steps have recorded, unless the
# job is one that was kept. Then drift allows for both, and an undo or a removal goes by the records.
read_claims() {
  case $verb in check) trusted=both ;; revert | remove) trusted=records ;; *) trusted=code ;; esac
  [ ! -e "$job/revived" ] || trusted=records
  # A step that has run has taken its old name's record away. One that is there again is that of a rename's revert.
  if [ "$verb" = remove ]; then alias=$this_step; else alias=$former_step; fi
  # shellcheck disable=SC2046 # The list is to be split.
  { cat $(binding_records) </dev/null 2>/dev/null || :; } | STEP=$this_step FORMER=$alias STACK=$this_stack/ awk -v trusted="$trusted" '
    $1 == ENVIRON["STEP"] || $1 == ENVIRON["FORMER"] || NR == FNR && trusted == "records" { next }
    NR == FNR && NF == 3 { is_here[$1] = $2 == "here"; is_partial[$1] = $3 == "partial"; next }
    NR == FNR { stated[$1] = stated[$1] $0 "\n"; next }
    { is_here[$1] = 1 }
    NF > 1 && (trusted != "code" || index($1, ENVIRON["STACK"]) != 1 || is_partial[$1])
    END { for (step in stated) if (is_here[step]) printf "%s", stated[step] }' "$steps" - >"$scratch/claims"
}

# A step that is refused has recorded its own too, or two could never change together.
record_claims() {
  claimed=$this_step
  while IFS= read -r claim; do claimed="$claimed
$this_step $claim"; done
  if [ ! -e "$own_record" ] || [ "$(cat "$own_record")" != "$claimed" ]; then
    [ -e "$own_record.before" ] || { cat "$own_record" || cat "$old_record" || :; } 2>/dev/null | write_whole "$own_record.before"
    printf '%s\n' "$claimed" | write_whole "$own_record"
  fi
  [ ! -e "$own_record.undone" ] || rm -f "$own_record.undone"
  [ "$old_record" = "$own_record" ] || drop_record "$old_record"
  [ ! -e "$job/revived" ] || return 0
  living=
  while read -r each _; do living="$living $each"; done <"$steps"
  for each in $(records); do
    read -r recorded_step 2>/dev/null <"$each" || continue
    case $recorded_step in "$this_stack"/*) is_in "$recorded_step" "$living" || drop_record "$each" ;; esac
  done
}

# has_recorded STEP CLAIM
has_recorded() { grep -qsxF -e "$1 $2" "$(record_of "$1")"; }

# claims KIND [NAME]
# Prints the others' claims as STEP NAME VALUE.
claims() {
  [ -s "$scratch/claims" ] || return 0
  NAME=${2:-} awk -v kind="$1" '$2 == kind && (ENVIRON["NAME"] == "" || $3 "" == ENVIRON["NAME"]) {
    print $1, substr($0, length($1 $2) + 3) }' "$scratch/claims"
}

# require_agreement KIND NAME VALUE WHAT_WOULD_HAPPEN
require_agreement() {
  claims "$1" "$2" | while read -r claimant _ claimed; do
    # To rpm, the version 1 is any release of it.
    [ "$1" != version ] || case $3 in "$claimed"-* | "${claimed%-*}") continue ;; esac
    [ "$claimed" = "$3" ] || refuse_for "$claimant" "$4"
  done || exit
}

# refuse_for STEP WHAT_WOULD_HAPPEN
refuse_for() {
  [ "$1" != "$this_step" ] || fail "$2, against this step's own lists. Make them agree."
  [ ! -e "$(record_of "$1")" ] || way_out=" If it no longer wants that, run on the host: sudo rm $(record_of "$1")"
  fail "$2, against what $1 wants. Make the two agree.${way_out:-}"
}
