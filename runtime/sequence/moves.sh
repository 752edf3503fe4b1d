# shellcheck shell=sh
# shellcheck disable=SC2154,SC2034 # The runner shares its variables with this.
# Gives members the records that they had under another name, or as lone steps.

. ./steps/runner.sh

move_records() {
  while read -r _ _ _ _ _ new former; do
    [ ! -d "$work/$new" ] || continue
    for old in $former; do
      # An enrolment for removal says whose record it was before the machine had another identity.
      case $old in orphans/*) set -- "$work/${old%/*}"/*"${old##*\*}" && old=${new%/*}/${1##*/} ;; esac
      [ -n "${old#*/}" ] && [ -d "$work/$old" ] && [ ! -d "$work/$new" ] || continue
      move_record "$work/$old" "$work/$new"
    done
  done <"$new_job/members"
}

# A set's journal names its folder, so a change that is open must first be undone.
move_record() {
  if [ -e "$1/undo/manifest" ]; then
    step_job=$new_job
    open_member "${2##*-}"
    mv "$job/member" "$job/member.new"
    echo "$program $launcher $member_lock ${1#"$work"/} ${1#"$work"/}" >"$job/member"
    act undo
    rm -f "$job/outcome" "$job/started"
    mv "$job/member.new" "$job/member"
  fi
  [ -e "$1/first-name" ] || echo "${1##*/}" >"$1/first-name"
  echo "${1#"$work"/} ${2#"$work"/}" >>"$new_job/moved"
  mv "$1" "$2"
  rm -f "$work/inbox/${1##*/}"-*
}

# After a failure, so that a revert finds them under the old names.
move_records_back() {
  [ -e "$open/moved" ] || return 0
  while read -r old new; do
    [ -e "$work/$old" ] || [ ! -d "$work/$new" ] || [ -e "$work/$new/undo" ] || mv "$work/$new" "$work/$old"
  done <"$open/moved"
}
