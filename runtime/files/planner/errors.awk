# Refusals. The planner goes on after one, so that a run names as many as it can.

function wrong(message) {
  if (!(message in error_is_reported)) print "error: " decoded(message)
  error_is_reported[message] = ++error_count
}

function stop_if_wrong() {
  if (!error_count) return
  print "No file was changed."
  exit 1
}
