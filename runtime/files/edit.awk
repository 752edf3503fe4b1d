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
  if (added_lines) warn_of_scope()
  write_result()
  if (ENVIRON["NOTES"] != "") write_notes()
}

function without_cr(text) {
  sub(/\r$/, "", text)
  return text ""
}

function refuse(message) {
  print "error: " message > "/dev/stderr"
  exit 1
}

function warn(message) {
  print "warning: " message > "/dev/stderr"
}

# The line itself counts as a match, or each run would add it again. The lines of a block are that block's alone.
function find_line(    i, text, is_match, in_block) {
  if (wanted_lines != 1) refuse("a line for " ENVIRON["SHOWN"] " is empty or has a line break. Use Edit.block.")
  added[++added_lines] = wanted[1]
  while (ENVIRON["DETAIL"] != "" && (getline text < ENVIRON["DETAIL"]) > 0) is_match[substr(text, 1, index(text, ":") - 1)] = 1
  find_blocks(in_block)
  for (i = 1; i <= lines; i++) {
    if (i in in_block || !(i in is_match || content[i] == wanted[1])) continue
    if (!first) first = last = i
    else if (content[i] != wanted[1] && content[i] !~ /^[ \t]*[#;]/) {
      return warn("line " i " of " ENVIRON["SHOWN"] " matches replacing too, and stays. It may overrule line " first ".")
    }
  }
}

function find_blocks(in_block,    i, begin) {
  for (i = 1; i <= lines; i++) {
    if (index(content[i], " BEGIN cdktf-provision ")) begin = i
    else if (begin && index(content[i], " END cdktf-provision ")) {
      while (begin <= i) in_block[begin++] = 1
      begin = 0
    }
  }
}

# In OpenSSH's files a section has no end, so all that is appended joins the last one.
function warn_of_scope(    i, section) {
  if (ENVIRON["SHOWN"] !~ /\/sshd?_config(\.d\/[^\/]*)?$/ || wanted[1] ~ /^[ \t]/ || opens_section(wanted[1])) return
  for (i = 1; i <= (first ? first - 1 : lines); i++) if (opens_section(content[i])) section = i
  if (!section || tolower(content[section]) ~ /^[ \t]*(match[ \t]+all|host[ \t]+\*)[ \t]*$/) return
  warn("an edit of " ENVIRON["SHOWN"] " is inside the section that begins at line " section ", and holds only there. For all, use a drop-in file.")
}

function opens_section(text) {
  return tolower(text) ~ /^[ \t]*(match|host)[ \t=]/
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

function write_notes(    i, old, new) {
  old = ENVIRON["NOTES"] ".old"
  new = ENVIRON["NOTES"] ".new"
  printf "" > old
  printf "" > new
  for (i = first; first && i <= last; i++) print content[i] > old
  for (i = 1; i <= added_lines; i++) print added[i] > new
}
