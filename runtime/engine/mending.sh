# shellcheck shell=dash
# A removal may concern a step that stays, which is then applied again in the same run. Until that is committed, these wait
# in orphans/KEEPER:
#
#   .mend/ID         what its check said before a user's own remove ran, which may take away what it wants
#   .news/ID.LEAVER  it used to follow what is being removed. This has "restart" or "reload"

has_mending() {
  local each=''
  for each in "$work/orphans/$policy_keeper"/.mend/* "$work/orphans/$policy_keeper"/.news/*; do [ ! -e "$each" ] || return 0; done
  return 1
}

has_own_remove() {
  local member='' name=''
  for member in "$run"/left-*/member; do
    { read -r name _ <"$member"; } 2>/dev/null && is_in "$name" "resource.sh kind.sh" && return
  done
  return 1
}

note_stayers() { ! has_own_remove || { mkdir -p "$work/orphans/$policy_keeper/.mend" && for_listed note_stayer; }; }

note_stayer() {
  local first="$work/orphans/$policy_keeper/.mend/${6##*/}"
  [ ! -e "$first" ] && open_stayer "$@" || return 0
  ask_stayer >"$scratch/first" && mv "$scratch/first" "$first"
}

# open_stayer DESCRIPTION...
open_stayer() { { [ "$3" = kept ] || [ "$3" = stays ]; } && [ -e "$run/$1/member" ] && open_job "$1" && [ ! -d "$record/skipped" ]; }

ask_stayer() { look_at_job check || echo "it could not be checked"; }

tell_followers() {
  local follower='' how='' news="$work/orphans/$policy_keeper/.news"
  [ -n "$policy_keeper" ] && [ -s "$record/followers" ] || return 0
  mkdir -p "$news" || return
  while read -r follower how _; do
    [ -e "$news/$follower.${record##*/}" ] || is_news=yes
    echo "$how" >"$news/$follower.${record##*/}" || return
  done <"$record/followers"
}

take_back_news() { rm -f "$work/orphans/$policy_keeper/.news"/*".${job##*/left-}"; }

mend_stayers() { [ -z "$policy_mends" ] || ! has_mending || for_listed mend_stayer; }

mend_stayer() {
  local folder="$work/orphans/$policy_keeper" now=''
  open_stayer "$@" || return 0
  if cat "$folder/.news/${6##*/}".* >"$job/news" 2>/dev/null; then
    try_jobs "$1"
    return
  fi
  rm -f "$job/news"
  [ -e "$folder/.mend/${6##*/}" ] || return 0
  now=$(ask_stayer)
  [ -n "$now" ] && [ "$now" != "$(cat "$folder/.mend/${6##*/}")" ] || return 0
  say "the removal has undone the work of a step that stays: $now"
  # The host lacks a set's content and commands as a job, so only Terraform can send one again.
  if is_set && [ ! -e "$job/spec" ]; then
    rm -f "$record/applied"
    true >"$scratch/is-emptied"
    cat "$job/address" >>"$run/emptied"
  else
    try_jobs "$1"
  fi
}

forget_mended() { [ -z "$policy_mends" ] || ! has_mending || for_listed forget_if_mended; }

forget_if_mended() {
  local folder="$work/orphans/$policy_keeper"
  open_stayer "$@" && [ ! -e "$scratch/is-emptied" ] || return 0
  rm -f "$folder/.mend/${6##*/}" "$folder/.news/${6##*/}".*
}
