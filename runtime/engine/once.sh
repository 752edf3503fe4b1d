# shellcheck shell=dash
# A job with the input "key" runs on one machine of its fleet, and no run passes it until it has succeeded.

. ./engine/keys.sh

# Sets the caller's $key if the job in hand has yet to succeed anywhere. Pauses the run unless this machine is to do it.
reach_key() {
  [ -e "$job/key" ] || return 0
  read -r key <"$job/key" || return
  if is_done "$key"; then
    key=
  elif ! is_in "${key##*-}" "$policy_may_run"; then
    is_paused=yes
    return 1
  fi
}

# apply_once KEY
# An interruption leaves it "running". So does a failure that is not known to have come before the command's end.
apply_once() {
  local mark="$work/once/$1" ending=0
  mkdir -p "$work/once" && true >"$mark.running" && flush "$work/once" "$work" || return
  apply_job || ending=$?
  if [ "$ending" = 0 ]; then
    mv -f "$mark.running" "$mark.done" || return
  elif has_answer cause || ! has_answer changed; then
    rm -f "$mark.running"
  fi
  flush "$work/once"
  return "$ending"
}

# The machines that start together with this one are waiting, and its health check may need them.
pause_for_the_others() {
  [ -n "$policy_pauses" ] && [ -n "$policy_is_whole" ] || return 0
  is_paused=yes
  return 1
}
