# Turns lines of PATH and DIFFERENCE into a report. Reports are numbered, so that the same drift twice is a change twice.

BEGIN {
  for (i = 1; i < 256; i++) BYTE[sprintf("%02X", i)] = sprintf("%c", i)
  while ((getline text < ENVIRON["STORED"]) > 0) stored = stored escaped(text) "\\n"
}

NF == 2 && ++found <= 500 { report = report escaped(decoded($1 ": " $2)) "\\n" }

END {
  if (found > 500) report = report "and " (found - 500) " more\\n"
  print found ? "report " (substr(stored, 8) + 1) "\\n" report : stored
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
