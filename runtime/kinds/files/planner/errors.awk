# Refusals. The planner goes on after one, so that a run names as many as it can.

function wrong(message) {
  if (!error_count && !looking) complain(decoded(message))
  if (!(message in error_is_reported)) print "error: " decoded(message)
  error_is_reported[message] = ++error_count
}

# For the sequence's report, as "fail" in common.sh does.
function complain(message) {
  sub(/\.$/, "", message)
  print message > (ENVIRON["ANSWERS"] "/complaint")
  close(ENVIRON["ANSWERS"] "/complaint")
}

function stop_if_wrong() {
  if (!error_count) return
  print "No file was changed."
  exit 1
}
