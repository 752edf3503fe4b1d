# The part of edit.awk that knows how OpenSSH reads its files.

# In OpenSSH's files a section has no end, so what is appended would join the last one. That is meant only for an indented
# line, or one that follows an edit which has begun a section.
function is_for_all_sections(    i, sign, text) {
  if (!is_ssh || (kind != "line" && kind != "block")) return 0
  for (i = 1; i < wanted_lines && wanted[i] ~ /^[ \t]*(#|$)/; i++) continue
  sign = ENVIRON["FILE"] ".in-section"
  if (kind == "line" && opens_section(wanted[i])) printf "" > sign
  return wanted[i] !~ /^[ \t]/ && !opens_section(wanted[i]) && (kind == "block" || (getline text < sign) < 0)
}

function opens_section(text) {
  return tolower(text) ~ /^[ \t]*(match|host)[ \t=]/
}

# sshd takes a keyword's first value, also from a file that it includes. A few keywords add up.
function refuse_if_overruled(text, at,    ours, theirs, other, reader) {
  if (SHOWN !~ /\/sshd_config$/ || text ~ /^[ \t#]/) return
  ours = as_sshd_reads(text)
  if (ours ~ /^(match|include|port|listenaddress|host(key|certificate)|(allow|deny)(users|groups)|acceptenv|subsystem) /) return
  for (rewind(); next_line() && number < at;) {
    if (opens_section(content)) return
    if (theirs != "") continue
    if (has_same_keyword(content, ours)) theirs = "line " number "\t" content
    else if (as_sshd_reads(content) ~ /^include [-a-z0-9_.\/* ]+$/) {
      reader = "cd /etc/ssh 2>/dev/null; grep -H -- '' " substr(trimmed(content), length("include ") + 1) " 2>/dev/null"
      while ((reader | getline other) > 0) {
        if (opens_section(substr(other, index(other, ":") + 1))) break
        if (theirs == "" && sub(/:/, "\t", other) && has_same_keyword(substr(other, index(other, "\t") + 1), ours)) theirs = other
      }
      close(reader)
    }
  }
  if (theirs == "" || as_sshd_reads(substr(theirs, index(theirs, "\t") + 1)) == ours) return
  refuse("sshd would not take " substr(text, 1, index(ours, " ") - 1) " from this edit of " SHOWN ", since it first reads another value in " substr(theirs, 1, index(theirs, "\t") - 1) ". Give replacing for a line, remove a file in an earlier step, or use a drop-in file whose name comes first.")
}

function as_sshd_reads(text) {
  gsub(/[ \t\r=]+/, " ", text)
  return tolower(trimmed(text))
}

function has_same_keyword(text, ours) {
  return index(as_sshd_reads(text), substr(ours, 1, index(ours " ", " "))) == 1
}
