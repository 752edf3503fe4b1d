# Makes one edit to the text on standard input. edit.sh gives the settings. Every other byte stays as it is.

BEGIN {
  BOM = "\357\273\277"
  while ((getline text < ENVIRON["TEXT"]) > 0) wanted[++wanted_lines] = without_cr(text)
}

{
  if (NR == 1 && index($0, BOM) == 1) {
    opening = BOM
    $0 = substr($0, 4)
  }
  content[NR] = without_cr($0)
  ending[NR] = content[NR] == $0 "" ? "\n" : "\r\n"
}

END {
  lines = NR
  # It would count as one line, which a match would replace whole.
  if (lines == 1 && index(content[1], "\r")) refuse(ENVIRON["SHOWN"] " has CR alone for its line ends. Save it with LF or CRLF.")
  line_end = lines ? ending[1] : "\n"
  if (is_unended + 0) ending[lines] = substr(ending[lines], 1, length(ending[lines]) - 1)
  if (kind == "line") find_line()
  else find_block()
  write_result()
}

function without_cr(text) {
  sub(/\r$/, "", text)
  return text ""
}

function refuse(message) {
  print "error: " message > "/dev/stderr"
  exit 1
}

# The line itself counts as a match, or each run would add it again.
function find_line(    i) {
  if (wanted_lines != 1) refuse("a line for " ENVIRON["SHOWN"] " is empty or has a line break. Use Edit.block.")
  added[++added_lines] = wanted[1]
  for (i = 1; i <= lines && !first; i++) if (i == ENVIRON["DETAIL"] + 0 || content[i] == wanted[1]) first = last = i
}

function find_block(    i, begin, end, marks) {
  begin = ENVIRON["COMMENT"] " BEGIN cdktf-provision " ENVIRON["DETAIL"]
  end = ENVIRON["COMMENT"] " END cdktf-provision " ENVIRON["DETAIL"]
  for (i = 1; i <= lines; i++) {
    if (content[i] == begin) first = i
    else if (content[i] == end) last = i
    else continue
    marks++
  }
  if (marks && !(marks == 2 && first && first < last)) {
    refuse("the marks of the block \"" ENVIRON["DETAIL"] "\" in " ENVIRON["SHOWN"] " are not one pair. Mend them by hand.")
  }
  if (ENVIRON["TEXT"] == "/dev/null") return
  added[++added_lines] = begin
  for (i = 1; i <= wanted_lines; i++) {
    if (wanted[i] == begin || wanted[i] == end) refuse("the block \"" ENVIRON["DETAIL"] "\" holds its own mark.")
    added[++added_lines] = wanted[i]
  }
  added[++added_lines] = end
}

function write_result(    i) {
  printf "%s", opening
  for (i = 1; i <= lines; i++) {
    if (i == first) write_added(ending[last])
    if (i < first || i > last) printf "%s%s", content[i], ending[i]
  }
  if (first || !added_lines) return
  if (is_unended + 0 && (content[lines] != "" || ending[lines] != "")) printf "%s", line_end
  write_added(line_end)
}

function write_added(last_ending,    i) {
  for (i = 1; i <= added_lines; i++) printf "%s%s", added[i], i < added_lines ? line_end : last_ending
}
