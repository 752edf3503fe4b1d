# shellcheck shell=dash
# shellcheck disable=SC2034 # It sets variables of globals.sh, which not every script reads.
# Which runs a new login must confirm. Unless the code asks for that always, it is those that change the way in, and
# way-in.awk knows what that is.
#
# A run cannot be taken from its session half way. So whatever may touch the way in is driven apart from the start, and it
# waits for a login only if it has.

. ./engine/departures.sh

needs_confirming() {
  local place="$work/${policy_record:-$policy_confirm_record}/detached"
  [ -n "$policy_confirm" ] || return 1
  [ -z "$policy_way_in_only" ] || is_watching || may_touch_way_in
}

# Only a journal can undo a run apart from any session.
give_journal() {
  local first_job=''
  echo "policy_record=$policy_confirm_record" >>"$run/policy" && enter_run "$run" && mkdir -p "$run_record" || return
  launcher=launch
  if [ -e "$run/self/member" ]; then
    open_job self || return
  else
    make_job "$run/self" && read -r first_job _ <"$run/members" && cp "$run/$first_job/name" "$job" || return
  fi
  write_member run.sh "$launcher" - "$policy_record"
}

may_touch_way_in() {
  local lists='' id='' applied='' due=''
  ! has_journal || [ -d "$run_record/open" ] || read_applied "$run_record"
  for_listed add_lists_if_due
  if [ -n "$policy_is_whole" ]; then
    for id in $(find_departed "$policy_record" && { [ -z "$policy_keeper" ] || find_orphans; }); do
      add_lists "$work/sets/$id/manifest" "$work/steps/$id/job/touches"
    done
  fi
  has_way_in
}

# add_lists_if_due DESCRIPTION...
add_lists_if_due() {
  local folder="$run/$1"
  [ "$3" = leaving ] || add_if_due "$@" || return 0
  shift 5
  locate_record "$@"
  add_lists "$folder/spec" "$folder/touches" "$work/$located/manifest" "$work/$located/job/touches"
}

has_changed_way_in() {
  local lists='' changed=''
  for changed in "$run"/*/.answers/changed; do
    [ ! -e "$changed" ] || add_lists "${changed%/*}/places" "${changed%/*/*}/touches"
  done
  has_way_in
}

load_sshd_if_changed() {
  [ -n "$has_agent" ] && grep -qs '^changed./etc/ssh/sshd_config' "$run"/*/.answers/places || return 0
  true >"$run/sshd-loaded" && load_sshd
}

# Also after an undo, for the old configuration.
load_sshd() { [ ! -e "$run/sshd-loaded" ] || { open_job self && launch_as_root sshd.sh; }; }

# add_lists FILE...
# Adds those that exist to the caller's $lists, by their paths in the work folder, which are plain words.
add_lists() {
  local list=''
  for list do [ ! -e "$list" ] || lists="$lists ${work##*/}/${list#"$work"/}"; done
}

# A look that fails counts as a yes.
has_way_in() {
  # shellcheck disable=SC2086 # These are words.
  [ -n "$lists" ] && [ "$(LC_ALL=C LOGIN=${USER:-${LOGNAME:-}} awk -f "$programs/way-in.awk" $lists)" != no ]
}
