# The inbox holds content that is not sent with each run, for as long as the set's spec refers to it.

# Returns its path.
function keep_in_inbox(digest,    path) {
  path = "inbox/" set_id "-" digest
  if (!(path in inbox_keeps)) inbox_keeps[inbox_path[++inbox_count] = path] = 1
  return path
}

# Terraform will not send these again. The disk works on them while they are being checked.
function flush_inbox(    i, words) {
  for (i = 1; i <= inbox_count && inbox_count <= 20; i++) words = words " " word(inbox_path[i])
  if (inbox_count) line("inbox", (inbox_count > 20 ? "flush_disks" : "flush" words) " inbox & inbox_flush=$!")
}

function tidy_inbox(    path) {
  while ((getline path < (work_scratch "/uploads")) > 0) {
    if (!(path in inbox_keeps) && path !~ /\*$/) add("tidy", "rm -f", word(path))
  }
}
