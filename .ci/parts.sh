# shellcheck shell=bash
# What .ci/run and .ci/soak share. Every part runs, whatever becomes of the others, and the times come last.

export CI=true
report=
failures=0

# part NAME COMMAND...
part() {
  local name=$1 began=$SECONDS result=passed
  shift
  printf '\n==> %s\n' "$name"
  "$@" || { result=FAILED && failures=$((failures + 1)); }
  add_to_report $((SECONDS - began)) "$name" "$result"
}

add_to_report() { report+=$(printf '\n%3d:%02d  %-10s %s' $(($1 / 60)) $(($1 % 60)) "$2" "$3"); }

finish() {
  add_to_report "$SECONDS" "in all" ""
  printf '%s\n' "$report"
  exit $((failures > 0))
}
