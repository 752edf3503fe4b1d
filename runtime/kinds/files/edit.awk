# Prints a file with one edit. edit.sh gives the settings. Every other byte stays as it is.
#
# The file is read several times, and never held. An edit drops the lines from "first" to "last", and puts "added" before
# the line "place"; or it changes single lines as they are printed.

BEGIN {
  BOM = "\357\273\277"
  SHOWN = ENVIRON["SHOWN"]
  is_ssh = SHOWN ~ /\/sshd?_config(\.d\/[^\/]*)?$/
  while ((getline text < ENVIRON["TEXT"]) > 0) wanted[++wanted_lines] = without_cr(text)
  find_blocks()
  side = ENVIRON["SIDE"]
  if (side == "" && is_for_all_sections()) side = "before"
  if (side != "") find_anchor()
  if (kind == "line") find_line()
  else if (kind == "block") find_block()
  else if (kind == "setting") find_setting()
  else if (kind == "back") find_written()
  else if (wanted_lines > 1) refuse("by, in an edit of " SHOWN ", has a line break.")
  write_result()
  exit
}

function without_cr(text) {
  return substr(text, length(text)) == "\r" ? substr(text, 1, length(text) - 1) : text ""
}

# As "fail" in common.sh does.
function refuse(message) {
  print "error: " message > "/dev/stderr"
  sub(/\.$/, "", message)
  print message > (ENVIRON["ANSWERS"] "/complaint")
  exit 1
}

# A trial has no notes, and says nothing.
function warn(message) {
  if (ENVIRON["NOTES"] != "") print "warning: " message > "/dev/stderr"
}

function rewind() {
  close(file = ENVIRON["FILE"])
  number = is_continued = 0
  next_block = 1
  in_section = is_exact = ENVIRON["SECTION"] == ""
}

# Sets number, content, ending, and the block that the line is in.
function next_line(    raw) {
  if ((getline raw < file) <= 0) return 0
  if (++number == 1 && index(raw, BOM) == 1) {
    opening = BOM
    raw = substr(raw, 4)
  }
  content = without_cr(raw)
  ending = length(content) == length(raw) ? "\n" : "\r\n"
  if (number == 1) line_end = ending
  if (number == lines && is_unended + 0) ending = substr(ending, 1, length(ending) - 1)
  if (next_block <= blocks && number > block_end[next_block]) next_block++
  block = next_block <= blocks && number >= block_begin[next_block] ? next_block : 0
  return 1
}

# Whether a file of rising line numbers has this line's.
function is_listed(list,    text) {
  while (list != "" && listed[list] + 0 < number) listed[list] = (getline text < list) > 0 ? text + 0 : lines + 1
  return list != "" && listed[list] == number
}

function find_blocks(    begin) {
  line_end = "\n"
  for (rewind(); next_line();) {
    if (index(content, " BEGIN cdktf-provision ")) begin = number
    else if (begin && index(content, " END cdktf-provision ")) {
      block_begin[++blocks] = begin
      block_end[blocks] = number
      begin = 0
    }
  }
  lines = number
  # It would count as one line, which a match would replace whole.
  if (lines == 1 && index(content, "\r")) refuse(SHOWN " has CR alone for its line ends. Save it with LF or CRLF.")
}

function is_anchor() {
  if (ENVIRON["SIDE"] != "") return is_listed(ENVIRON["ANCHORS"])
  return opens_section(content) && tolower(content) !~ /^[ \t]*(match[ \t]+all|host[ \t]+\*)[ \t]*$/
}

# Nothing goes into a block, so one that holds the anchor stands for it.
function find_anchor() {
  for (rewind(); !free_anchor && next_line();) {
    if (!is_anchor()) continue
    if (!anchor) anchor = !block ? number : side == "before" ? block_begin[block] : block_end[block]
    if (!block) free_anchor = number
  }
}

function is_on_its_side(n, of) {
  return !of || (side == "before" ? n < of : n > of)
}

function place_anew() {
  if (!anchor && side == "after") refuse("no line of " SHOWN " matches after, so its new " kind " has no place. Correct the pattern, or add the line that it looks for first.")
  place = anchor ? anchor + (side == "after") : lines + 1
}

# The line itself counts as a match, or each run would add it again. A live line comes before a comment, and must be the only
# one in its part of the file. The lines of a block are that block's alone.
function find_line(    is_same, part, its_part, commented, beyond) {
  if (wanted_lines != 1) refuse("a line for " SHOWN " is empty or has a line break. Use Edit.block.")
  added[++added_lines] = wanted[1]
  for (rewind(); next_line();) {
    if (is_ssh ? opens_section(content) : content ~ /^[ \t]*(\[.*\]|<.*>|[}].*|[^#;]*[{])[ \t]*$/) part = number
    is_same = content == wanted[1]
    if (block || !(is_same || is_listed(ENVIRON["DETAIL"]))) continue
    if (!is_on_its_side(number, anchor) && !(number == anchor && (is_same || ENVIRON["SIDE"] == "before"))) {
      if (!beyond && !is_same && !is_ssh && !part && content !~ /^[ \t]*[#;]/) beyond = number
    } else if (!is_same && content ~ /^[ \t]*[#;]/) {
      if (!commented) commented = number
    } else if (!first) {
      first = number
      its_part = part
      former = content
    } else if (part == its_part && !(is_same && former == content)) {
      refuse("lines " first " and " number " of " SHOWN " both match replacing, so one would stay and might overrule the other. Narrow the pattern, or put an Edit.removeLines first.")
    }
  }
  if (!first) first = commented
  if (first) place = last = first
  else place_anew()
  refuse_if_overruled(wanted[1], place)
  if (beyond) warn("line " beyond " of " SHOWN " matches replacing too, on the other side, and stays.")
}

# Only a line that is still as the set wrote it goes. A header that came with it goes too, unless its section has more.
function find_written(    header, is_alone, next_header) {
  getline former < ENVIRON["DETAIL"]
  for (rewind(); next_line() && !next_header;) {
    follow_sections()
    if (first && is_header) next_header = number
    else if (!first && !block && content == wanted[1] && (in_section || ENVIRON["COMMENT"] == "line")) first = last = number
    else if (is_header) is_alone = header = number
    else if (!is_comment) is_alone = 0
  }
  if (first && former ~ /^=/) added[++added_lines] = substr(former, 2)
  if (added_lines) place = first
  if (first && former == "+" && is_alone && header == first - 1) first = header
}

function find_block(    i, begin, end, marks) {
  begin = ENVIRON["COMMENT"] " BEGIN cdktf-provision " ENVIRON["DETAIL"]
  end = ENVIRON["COMMENT"] " END cdktf-provision " ENVIRON["DETAIL"]
  for (rewind(); next_line();) {
    if (content == begin) first = number
    else if (content == end) last = number
    else continue
    marks++
  }
  if (marks && !(marks == 2 && first && first < last)) {
    refuse("the marks of the block \"" ENVIRON["DETAIL"] "\" in " SHOWN " are not one pair. Mend them by hand.")
  }
  if (ENVIRON["TEXT"] == "/dev/null") return
  added[++added_lines] = begin
  for (i = 1; i <= wanted_lines; i++) {
    if (wanted[i] == begin || wanted[i] == end) refuse("the block \"" ENVIRON["DETAIL"] "\" holds its own mark.")
    added[++added_lines] = wanted[i]
  }
  added[++added_lines] = end
  # Two blocks that each held the other's anchor would change places for ever.
  if (first) anchor = free_anchor
  if (first && is_on_its_side(first, anchor)) place = first
  else place_anew()
}

function trimmed(text) {
  gsub(/^[ \t]+|[ \t]+$/, "", text)
  return text ""
}

function write_result(    i, is_open) {
  note("old", "")
  printf "%s", opening
  for (rewind(); next_line();) {
    if (number == place && place != first) write_added(line_end)
    if (number >= first && number <= last) {
      note("old", content "\n")
      if (kind == "line" && content != wanted[1]) note_made("=" content, wanted[1])
      if (number == last && place == first) write_added(ending)
    } else if (keeps_line()) {
      printf "%s%s", content, ending
      is_open = number == lines && is_unended + 0 && content ending != ""
    }
  }
  if (place > lines && is_open) printf "%s", line_end
  if (place > lines) write_added(line_end)
  note("new", kind == "setting" ? trimmed(wanted[1]) "\n" : "")
  for (i = 1; i <= added_lines && kind != "setting"; i++) note("new", added[i] "\n")
  if (added_lines && !first && (kind == "line" || kind == "setting")) note_made(added_lines > 1 ? "+" : "", added[added_lines])
}

# For planner/made.awk.
function note_made(replaced, written) {
  if (!made++) note("made", replaced "\n" written "\n")
}

# May change the content. For "replace", DETAIL holds each line as it is to be.
function keeps_line(    next_content) {
  if (kind == "remove" && !block && is_listed(ENVIRON["DETAIL"])) return note_lost()
  if (kind == "replace") {
    # sed prints nothing for an empty last line without an end.
    if ((getline next_content < ENVIRON["DETAIL"]) <= 0 && ending ~ /\n/) refuse("cannot replace in " SHOWN ". Is the disk full?")
  } else if (kind == "setting" && is_our_setting()) {
    if (!settings_seen++) note("old", value "\n")
    next_content = indent ENVIRON["DETAIL"] gap
    if (value == trimmed(wanted[1]) && index(content, indent ENVIRON["DETAIL"]) == 1) return 1
    next_content = next_content wanted[1]
  } else return 1
  if (block || next_content "" == content) return 1
  if (kind == "setting") note_made("=" content, next_content)
  note_lost()
  content = next_content
  return 1
}

function write_added(last_ending,    i) {
  for (i = 1; i <= added_lines; i++) printf "%s%s", added[i], i < added_lines ? line_end : last_ending
}

function note(name, text) {
  if (ENVIRON["NOTES"] != "") printf "%s", text > (ENVIRON["NOTES"] "." name)
}

# A file for each, since other sets name the lines that they keep by their digests.
function note_lost() {
  if (++lost > 1000) return 0
  note("lost-" lost, content "\n")
  close(ENVIRON["NOTES"] ".lost-" lost)
  return 0
}

. ./kinds/files/edit-setting.awk
. ./kinds/files/edit-ssh.awk
