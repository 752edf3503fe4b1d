# shellcheck shell=dash
# shellcheck disable=SC2154 # service.sh and the manager's survey assign them.
# When the service of service.sh must be restarted or reloaded, and whether it then stays up.

. ./kinds/system/system.sh

survey_unit() { "${manager}_survey"; }

survey_enablement() { "${manager}_survey_enablement"; }

is_up() { is_in "$active_state" "active reloading refreshing"; }

is_down() { is_in "$active_state" "inactive failed"; }

has_run_once() { [ "$active_state:$unit_type:$unit_result" = inactive:oneshot:success ]; }

check_loaded() {
  case $load_state:$manager in
  loaded:*) ;;
  not-found:zinit) fail "the host runs zinit, and has no /etc/zinit/$name.yaml. Give program: a package's units are for systemd. Or check the name." ;;
  not-found:*) fail "the host has no unit $name. Give unit or program, or install its package first. Or check the name." ;;
  masked:*) fail "$name is masked by $fragment. If it is meant to run, remove that file." ;;
  *) give_up "has a unit file that systemd cannot use" ;;
  esac
}

read_inputs() {
  recall "$memory" >"$scratch/known"
  if [ -z "$restarts" ]; then
    stamps >"$scratch/stamps"
    true >"$scratch/reload-stamps"
  else
    awk -v last="$restarts" 'NR <= last' "$job/follows" >"$scratch/some" && stamps "$scratch/some" >"$scratch/stamps"
    awk -v last="$restarts" 'NR > last' "$job/follows" >"$scratch/some" && stamps "$scratch/some" >"$scratch/reload-stamps"
  fi
  { [ -z "$digest" ] || echo "$digest  -"; cat "$scratch/stamps"; } >"$scratch/inputs"
}

# has_news FILE
has_news() { [ -s "$1" ] && awk 'FILENAME == ARGV[1] { known[$0]; next } !($0 in known) { found = 1 } END { exit !found }' "$scratch/known" "$1"; }

is_known() { [ -s "$scratch/known" ] && grep -qx "$1" "$scratch/known"; }

# was_left restart|reload
# Whether a step that it used to follow in that way has been removed.
was_left() { [ -e "$job/news" ] && grep -qx "$1" "$job/news"; }

is_stale() { is_known owed || is_known rewritten || has_news "$scratch/inputs" || was_left restart; }

needs_reloading() { is_known owed-reload || has_news "$scratch/reload-stamps" || was_left reload; }

follows_a_change() { [ -e "$work/$memory" ] && { has_news "$scratch/stamps" || has_news "$scratch/reload-stamps"; }; }

# Only in a sequence is the change of a followed step still open, and so undone if this one fails.
follows_an_open_change() {
  ! in_sequence || [ ! -e "$job/news" ] || return 0
  [ -e "$job/follows" ] || return 1
  while read -r _ followed _; do [ ! -e "$work/$followed/undo" ] || return 0; done <"$job/follows"
  return 1
}

# owe owed|owed-reload
# Until it has come up, that is owed, whatever the next run's inputs are. A unit that keeps crashing looks active.
owe() { { grep -vx "$1" "$scratch/known" || :; echo "$1"; } | remember "$memory"; }

# What another step has noted of its own stays. The stamps of steps other than sets would pile up.
remember_inputs() {
  { state_marks; recall "$memory" | sed '/^stopped$/d; /^unmanaged$/d; /^rewritten$/d'; } |
    awk '!/^owed/ && !seen[$2 == "-" ? "unit" : $1]++ && ++count <= 500' "$scratch/inputs" "$scratch/reload-stamps" - | remember "$memory"
  rm -f "$record/down"
}

# An unmanaged service may go on running on its old files, and then owes a restart once it is managed.
state_marks() {
  [ "$state" = running ] || echo stopped
  is_job || return 0
  echo unmanaged
  if [ -e "$UNDO/written" ] || recall "$memory" | grep -qx rewritten; then echo rewritten; fi
}

# bring_up restart|reload
bring_up() {
  ! follows_a_change || follows_an_open_change || advice="A step that $name follows has changed, and its change stays. Make both \
members of one RemoteSequence, and such a failure brings the old files and the running service back."
  if [ "$1" = reload ]; then
    say "reloading $name"
    about_to reloaded
    owe owed-reload
    reload_unit
  else
    if is_up; then say "restarting $name"; else say "starting $name"; fi
    about_to restarted
    owe owed
    restart_unit
  fi
}

take_down() {
  say "stopping $name"
  about_to restarted
  "${manager}_stop"
}

restart_unit() {
  "${manager}_mark_log"
  "${manager}_restart"
  survey_unit
  check_it_stays_up "did not stay up"
}

reload_unit() {
  "${manager}_mark_log"
  "${manager}_reload" || give_up "failed to reload"
  check_it_stays_up "did not survive its reload. If it cannot reload, use restartOn"
}

# check_it_stays_up WHAT_HAPPENED_OTHERWISE
check_it_stays_up() {
  first=$invocation
  sleep 3
  survey_unit
  if is_up; then [ "$invocation" = "$first" ] || give_up "$1"; else has_run_once || give_up "$1"; fi
}

# give_up WHAT_HAPPENED [UNIT]
give_up() {
  origin=$fragment
  if [ -z "$digest" ] && [ "$origin" = "/etc/systemd/system/$name" ]; then
    origin="$origin, which stays there when unit is taken out of the code"
  fi
  logged=$("${manager}_log" "${2:-$name}" 2>&1 | sed "s/$(printf '\033')\[[0-9;]*m//g")
  if [ -n "$logged" ]; then logged="Its last log lines:
$logged"; else logged="It has logged nothing."; fi
  fail "$name $1. Its file is $origin. $logged${advice:+
$advice}"
}
