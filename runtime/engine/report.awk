# Prints lines as the inside of a JSON string. A line of PATH, a tab and a text is percent-encoded.
#
# With STORED, they are drift. If there is none, that gives the report which the last run stored, so that Terraform sees no
# change. Reports are numbered, so that the same drift twice is a change twice.

BEGIN {
  FS = "\t"
  for (i = 1; i < 256; i++) BYTE[sprintf("%02X", i)] = sprintf("%c", i)
  while (ENVIRON["STORED"] != "" && (getline text < ENVIRON["STORED"]) > 0) stored = stored escaped(text) "\\n"
}

NF && ++found <= 500 { report = report escaped(ENVIRON["PREFIX"] (NF == 2 ? decoded($1 ": " $2) : $0)) "\\n" }

END {
  if (found > 500) report = report escaped(ENVIRON["PREFIX"]) "and " (found - 500) " more\\n"
  if (ENVIRON["STORED"] == "") printf "%s", report
  else printf "%s", found ? "report " (substr(stored, 8) + 1) "\\n" report : stored
}

function decoded(text,    pieces, count, i, result) {
  count = split(text, pieces, "%")
  result = pieces[1]
  for (i = 2; i <= count; i++) result = result BYTE[substr(pieces[i], 1, 2)] substr(pieces[i], 3)
  return result
}

function escaped(text,    i, character, result) {
  for (i = 1; i <= length(text); i++) {
    character = substr(text, i, 1)
    result = result (character == "\\" || character == "\"" ? "\\" character : character < " " ? "?" : character)
  }
  return result
}
