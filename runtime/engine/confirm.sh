# shellcheck shell=dash
# confirmLogin. The change may cut every connection, so detached.sh drives the run, and a session only watches. They meet
# in the folder detached/ of the run's record:
#
#   run/       the run's folder, until it begins              log, shown   its output, and how many lines were printed
#   awaiting   the run waits for a new login                  answer       why that has failed, or nothing if it has not
#   status     how the run has ended                          patience     how many seconds it waits
#   sudo       a job runs as root, so the new login must too  step         the id of the step that is watching it

. ./duration.sh

watch_detached_run() {
  local place="$run_record/detached"
  is_watching || make_place || fail_to_write
  watch_run
}

# The client sends the script again on each new login, with $resent.
is_watching() { [ -n "${resent:-}" ] && [ "$(cat "$place/step" 2>/dev/null)" = "${receipt##*/}" ]; }

# For a step with several runs, of which one may be under way.
rejoin_detached_run() {
  local place='' run_record=''
  [ -n "${resent:-}" ] || return 0
  for place in "$work"/steps/*/detached; do
    run_record=${place%/*}
    ! is_watching || { watch_run; return; }
  done
}

make_place() {
  has setsid || fail "a new login is to confirm this change, which needs setsid, and the host lacks that. Install util-linux, or give confirmLogin: false."
  resent=
  seconds_in "$policy_confirm" >"$run/patience" || exit
  # An earlier run may still be waiting for a login that never comes.
  (on_exit unlock && lock_run "$run_record" && replace_place)
}

replace_place() {
  rm -rf "$place" && mkdir "$place" && ln "$run/patience" "$programs/detached.sh" "$programs/agent.sh" "$place" || return
  true >"$place/log" && echo 0 >"$place/shown" && echo "${receipt##*/}" >"$place/step" && mv "$run" "$place/run"
}

watch_run() {
  local position=0 shown=0 earlier=0 partial='' starts=0 driver='' is_running='' ending='' patience=''
  rm -f "$step_lock"
  read -r patience <"$place/patience"
  echo "cdktf-provision-session:persist $patience"
  [ "${resent:-}" != asked ] || answer_for_this_login
  start_driver
  read -r shown <"$place/shown"
  earlier=$(wc -l <"$place/log")
  exec 8<"$place/log"
  until [ -s "$place/status" ]; do
    if kill -0 "$driver" 2>/dev/null; then is_running=yes; else is_running=; fi
    show_log
    if [ -e "$place/awaiting" ] && [ ! -e "$place/answer" ]; then
      leave_for_now log-in-again
    elif [ ! -w "$place" ]; then
      wait_for_root
    elif [ -z "$is_running" ] && [ ! -s "$place/status" ]; then
      ! (reopen_journal "$run_record" 2>/dev/null && is_waiting_for_reboot) || leave_for_now
      [ "$starts" -lt 3 ] || fail "the run on the machine keeps being killed. The next apply undoes what it has done."
      start_driver 8<&-
    fi
    sleep 0.05 2>/dev/null || sleep 1
  done
  show_log
  exec 8<&-
  read -r ending <"$place/status"
  true >"$place/step"
  resent=
  return "$ending"
}

# An empty answer is a yes, so a refusal that cannot be written is no answer.
answer_for_this_login() {
  local said=''
  if [ ! -e "$place/sudo" ] || said=$(lifeline= && as_root sh -c : 2>&1); then
    true >"$place/answer"
  elif printf '%s\n' "$said" >"$place/answer.next"; then
    mv "$place/answer.next" "$place/answer"
  fi
}

# If another is at work, this one waits for it, and takes over if that is killed.
start_driver() {
  printf '%s\n' "${sudo_password:-}" | setsid sh "$place/detached.sh" "$place" >>"$place/log" 2>&1 &
  driver=$!
  starts=$((starts + 1))
}

# The change has shut the login out of its own work folder, until root has undone it.
wait_for_root() {
  local give_up_at=$(($(seconds_up) + patience + 600))
  until [ -w "$place" ]; do
    [ "$(seconds_up)" -lt "$give_up_at" ] || fail "$(id -un) can no longer reach $work, and the machine has not undone the change."
    show_log
    sleep 0.2 2>/dev/null || sleep 1
  done
}

# A word to the client is of its moment, and is not repeated.
show_log() {
  local text=''
  while IFS= read -r text <&8 || { partial=$partial$text && false; }; do
    position=$((position + 1))
    case $partial$text in
    cdktf-provision-session:*) [ "$position" -le "$earlier" ] || say "$partial$text" ;;
    *) [ "$position" -le "$shown" ] || say "$partial$text" ;;
    esac
    partial=
  done
}

# leave_for_now [WORD_TO_THE_CLIENT]
leave_for_now() {
  echo "$position" >"$place/shown"
  [ $# = 0 ] || echo "cdktf-provision-session:$1"
  exit 0
}

# The rest is the driver's part.

# start_agent LINE|""
# The change may break sudo, so root is got once, beforehand. With LINE, the agent has started this at boot.
start_agent() {
  local line="${1:-$detached_place/line.$$}"
  [ -n "$detached_place" ] && [ -z "$has_agent" ] || return 0
  ! grep -qs ' launch_as_root ' "$run"/*/member || true >"$detached_place/sudo"
  [ -e "$detached_place/sudo" ] || [ "$(id -u)" = 0 ] || return 0
  [ -n "$1" ] || as_root sh -c : || exit
  mkfifo "$line.requests" "$line.answers" || fail_to_write
  [ -n "$1" ] || as_root sh "$detached_place/agent.sh" "$detached_place" "$line" "$(id -un)" &
  exec 8>"$line.requests" 9<"$line.answers"
  rm "$line.requests" "$line.answers"
  read -r _ <&9 || exit
  has_agent=yes
}

hand_run_to_root() {
  echo rescue >&8
  exit 129
}

await_login() {
  local patience='' give_up_at='' place="$detached_place"
  set -- "$run"/*/.answers/changed
  [ -n "$place" ] || return 0
  if [ -w "$run" ]; then
    [ -e "$1" ] && { [ -z "$policy_way_in_only" ] || has_changed_way_in; } || return 0
  fi
  load_sshd_if_changed || return
  sync
  read -r patience <"$place/patience" && open_job self && true >"$place/awaiting" || return
  say "waiting up to $patience s for a new login"
  give_up_at=$(($(seconds_up) + patience))
  until [ -e "$place/answer" ] || [ "$(seconds_up)" -gt "$give_up_at" ]; do sleep 0.1 2>/dev/null || sleep 1; done
  rm "$place/awaiting"
  if [ ! -e "$place/answer" ]; then
    answer cause "no new login succeeded within $patience s, so the machine undid the change${policy_way_in_only:+. If it is meant to end this way in, give confirmLogin: false}"
  elif [ -s "$place/answer" ]; then
    answer cause "a new login could not use sudo, so the machine undid the change. $(sed 's/.*It said: //' "$place/answer" | tr '\n' ' ' | sed 's/[. ]*$//')"
  else
    say "a new login has confirmed the change"
    return 0
  fi
  return 1
}

# Not by the clock, which the change may set.
seconds_up() {
  local up=''
  read -r up _ </proc/uptime && echo "${up%.*}"
}
