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
  if (ENVIRON["SIDE"] != "") find_anchor()
  if (kind == "line") find_line()
  else if (kind == "block") find_block()
  else if (kind == "setting") find_setting()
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

# Nothing goes into a block, so one that holds the anchor stands for it.
function find_anchor() {
  for (rewind(); !free_anchor && next_line();) {
    if (!is_listed(ENVIRON["ANCHORS"])) continue
    if (!anchor) anchor = !block ? number : ENVIRON["SIDE"] == "before" ? block_begin[block] : block_end[block]
    if (!block) free_anchor = number
  }
}

function is_on_its_side(n, of) {
  return !of || (ENVIRON["SIDE"] == "before" ? n < of : n > of)
}

function place_anew() {
  if (!anchor && ENVIRON["SIDE"] == "after") refuse("no line of " SHOWN " matches after, so its new " kind " has no place. Correct the pattern, or add the line that it looks for first.")
  place = anchor ? anchor + (ENVIRON["SIDE"] == "after") : lines + 1
}

# The line itself counts as a match, or each run would add it again. The lines of a block are that block's alone.
function find_line(    is_same, counts, other) {
  if (wanted_lines != 1) refuse("a line for " SHOWN " is empty or has a line break. Use Edit.block.")
  added[++added_lines] = wanted[1]
  for (rewind(); next_line();) {
    is_same = content == wanted[1]
    if (block || !(is_same || is_listed(ENVIRON["DETAIL"]))) continue
    counts = is_on_its_side(number, anchor) || (number == anchor && (is_same || ENVIRON["SIDE"] == "before"))
    if (counts && !first) place = first = last = number
    else if (!other && !is_same && content !~ /^[ \t]*[#;]/ && (counts || !is_ssh)) other = number
  }
  if (!first) place_anew()
  if (other) warn("line " other " of " SHOWN " matches replacing too, and stays. It may overrule line " place ".")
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

function opens_section(text) {
  return tolower(text) ~ /^[ \t]*(match|host)[ \t=]/
}

# What is known of a section is kept apart by whether its header has the very case that was asked for.
function find_setting(    has_header, is_set, hint, tail, spacing, first_header, elsewhere) {
  if (wanted_lines > 1 || ENVIRON["DETAIL"] ~ /^$|\n/) refuse("a setting for " SHOWN " has no key, or a line break.")
  mark = is_ssh ? "=" : trimmed(ENVIRON["COMMENT"])
  for (rewind(); next_line();) {
    if (is_our_setting()) {
      if (is_continued) refuse("the value at line " number " of " SHOWN " goes on in the next line. Use Edit.replace.")
      if (block && value != trimmed(wanted[1])) refuse("a block gives " ENVIRON["DETAIL"] " another value, at line " number " of " SHOWN ".")
      is_set[is_exact] = 1
    }
    if (is_header && !first_header) first_header = block ? block_begin[block] : number
    if (in_section) has_header[is_exact] = 1
    if (in_section && !is_continued && (block ? number == block_end[block] : !is_comment)) tail[is_exact] = number + 1
    if (match(content, /^[ \t#;]*/) && has_key(substr(content, RLENGTH + 1))) {
      if (!in_section) elsewhere = number
      else if (is_comment && !block && !hint[is_exact]) hint[is_exact] = number + 1
    }
    if (spacing == "" && mark != "" && match(content, /^[ \t]*[A-Za-z0-9_.-]+/)) {
      if (has_value(substr(content, RLENGTH + 1)) && value != "") spacing = gap
    }
  }
  is_exact = 1 in has_header || !(0 in has_header)
  if (is_set[is_exact]) return
  if (!is_exact) warn(SHOWN " has the section " ENVIRON["SECTION"] " only in another case, which is taken for it.")
  place = hint[is_exact] ? hint[is_exact] : first_header ? tail[is_exact] : 0
  if (!place && ENVIRON["SECTION"] != "") added[++added_lines] = is_ssh ? ENVIRON["SECTION"] : "[" ENVIRON["SECTION"] "]"
  else if (!place) place = first_header
  if (!place) place = lines + 1
  if (elsewhere && ENVIRON["SECTION"] == "" && !is_ssh) {
    warn("line " elsewhere " of " SHOWN " has " ENVIRON["DETAIL"] " in a section. If that is the one, give section.")
  }
  if (spacing == "" || ENVIRON["COMMENT"] != mark) spacing = ENVIRON["COMMENT"]
  added[++added_lines] = ENVIRON["DETAIL"] spacing wanted[1]
}

# Must see each line in turn. In OpenSSH's files, Match and Host begin a section.
function is_our_setting(    is_continuation, name) {
  is_continuation = is_continued
  is_comment = content ~ /^[ \t]*([#;]|$)/
  is_continued = !is_comment && substr(content, length(content)) == "\\"
  is_header = !is_continuation && (is_ssh ? opens_section(content) : content ~ /^[ \t]*\[.*\][ \t]*([#;].*)?$/)
  if (!is_header) return in_section && !is_continuation && !is_comment && has_key(content)
  name = content
  gsub(/^[ \t]*\[|\][ \t]*([#;].*)?$/, "", name)
  in_section = ENVIRON["SECTION"] != "" && tolower(trimmed(name)) == tolower(ENVIRON["SECTION"])
  is_exact = trimmed(name) == ENVIRON["SECTION"] ""
  return 0
}

# Sets indent, gap and value. Outside sections, a file may be for a shell, to which case matters.
function has_key(text,    key, found) {
  key = ENVIRON["DETAIL"] ""
  match(text, /^[ \t]*(export[ \t]+)?/)
  indent = substr(text, 1, RLENGTH)
  found = substr(text, RLENGTH + 1, length(key))
  if (found != key && !((is_ssh || ENVIRON["SECTION"] != "") && tolower(found) == tolower(key))) return 0
  return has_value(substr(text, length(indent key) + 1))
}

function has_value(text,    size) {
  match(text, /^[ \t]*/)
  size = RLENGTH
  if (mark != "" && substr(text, size + 1, length(mark)) == mark) {
    match(substr(text, size + length(mark) + 1), /^[ \t]*/)
    size += length(mark) + RLENGTH
  } else if ((mark != "" && !is_ssh) || (!size && text != "")) return 0
  gap = size ? substr(text, 1, size) : " "
  value = trimmed(substr(text, size + 1))
  if (value == "" && gap ~ /^[ \t].*[^ \t]$/) gap = gap " "
  return 1
}

function trimmed(text) {
  gsub(/^[ \t]+|[ \t]+$/, "", text)
  return text ""
}

function write_result(    i, section, is_open) {
  note("old", "")
  printf "%s", opening
  for (rewind(); next_line();) {
    if (is_ssh && number < place && opens_section(content)) {
      section = tolower(content) ~ /^[ \t]*(match[ \t]+all|host[ \t]+\*)[ \t]*$/ ? 0 : number
    }
    if (number == place && place != first) write_added(line_end)
    if (number >= first && number <= last) {
      note("old", content "\n")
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
  # In OpenSSH's files a section has no end, so all that is appended joins the last one.
  if (!section || kind == "setting" || wanted[1] ~ /^[ \t]/ || opens_section(wanted[1]) || ENVIRON["SIDE"] == "after") return
  warn("an edit of " SHOWN " is inside the section that begins at line " section ", and holds only there. For all, give before, or use a drop-in file.")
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
