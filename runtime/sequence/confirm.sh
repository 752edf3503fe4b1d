# shellcheck shell=sh
# shellcheck disable=SC2154 # find_sequence assigns $sequence, and client/exchange.sh may assign $resent.
# The session's part of confirmLogin. The change may cut every connection, so detached.sh makes it, and a session only
# watches. They meet in the folder detached/ of the sequence's record:
#
#   job/       the job folder, until the run begins           log, shown   its output, and how many lines were printed
#   awaiting   the run waits for a new login                  answer       why that has failed, or nothing if it has not
#   status     how the run has ended                          patience     how many seconds it waits

. ./duration.sh
. ./sequence/sequence.sh

# run_confirmed TIMEOUT
run_confirmed() {
  find_sequence "$job"
  place=$sequence/detached
  [ -n "${resent:-}" ] || make_place "$1"
  unlock
  echo "cdktf-provision-session:persist $(cat "$place/patience")"
  [ "${resent:-}" != asked ] || answer_for_this_login
  start_run
  watch_run
}

make_place() {
  has setsid || fail "confirmLogin needs setsid, which the host lacks. Install util-linux."
  seconds_in "$1" >"$job/patience"
  # An earlier run may still be waiting for a login that never comes.
  (on_exit unlock && lock "$work/locks/${sequence##*/}-run")
  rm -rf "$place"
  mkdir "$place"
  mv "$job/patience" "$job/scripts/detached.sh" "$job/scripts/agent.sh" "$place"
  ! grep -q ' launch_as_root ' "$job"/*/member || true >"$place/sudo"
  true >"$place/log"
  echo 0 >"$place/shown"
  mv "$job" "$place/job"
}

# An empty answer is a yes, so a refusal that cannot be written is no answer.
answer_for_this_login() {
  if [ ! -e "$place/sudo" ] || refusal=$(lifeline= && as_root sh -c : 2>&1); then
    true >"$place/answer"
  elif printf '%s\n' "$refusal" >"$place/answer.next"; then
    mv "$place/answer.next" "$place/answer"
  fi
}

# If another is at work, this one waits for it, and takes over if that is killed.
start_run() {
  printf '%s\n' "${sudo_password:-}" | setsid sh "$place/detached.sh" "$place" >>"$place/log" 2>&1 &
  run=$!
  starts=$((${starts:-0} + 1))
}

watch_run() {
  read -r shown <"$place/shown"
  earlier=$(wc -l <"$place/log")
  position=0
  partial=
  exec 8<"$place/log"
  until [ -s "$place/status" ]; do
    kill -0 "$run" 2>/dev/null && is_running=yes || is_running=
    show_log
    if [ -e "$place/awaiting" ] && [ ! -e "$place/answer" ]; then
      leave_for_now log-in-again
    elif [ -z "$is_running" ] && [ ! -s "$place/status" ]; then
      ! (is_suspended) || leave_for_now
      [ "$starts" -lt 3 ] || fail "the run on the machine keeps being killed. The next apply undoes what it has done."
      start_run 8<&-
    fi
    sleep 0.05 2>/dev/null || sleep 1
  done
  show_log
  read -r ending <"$place/status"
  return "$ending"
}

# A word to the client is of its moment, and is not repeated.
show_log() {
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
