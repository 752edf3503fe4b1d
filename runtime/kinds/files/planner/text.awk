# Paths and shell words.

function make_byte_tables(    i) {
  for (i = 1; i < 256; i++) text_code[text_byte[sprintf("%02X", i)] = sprintf("%c", i)] = sprintf("%%%02X", i)
}

function decoded(text,    pieces, count, i, result) {
  count = split(text, pieces, "%")
  result = pieces[1]
  for (i = 2; i <= count; i++) result = result text_byte[substr(pieces[i], 1, 2)] substr(pieces[i], 3)
  return result
}

function encoded(text,    result) {
  while (match(text, "[^A-Za-z0-9_.~/-]")) {
    result = result substr(text, 1, RSTART - 1) text_code[substr(text, RSTART, 1)]
    text = substr(text, RSTART + 1)
  }
  return result text
}

function is_utf8(text) {
  if (index(text, "%")) gsub(/(%[CD].|%E.%[89AB].|%F[0-4]%[89AB].%[89AB].)%[89AB]./, "", text)
  return text !~ /%[89A-F]/
}

function word(text) {
  if (!index(text, "%") && !index(text, "'")) return "'" text "'"
  gsub(/%27|'/, "%27%5C%27%27", text)
  return "'" decoded(text) "'"
}

# By length, because mawk takes twenty times as long to match the end of a path.
function parent_of(path) {
  path = substr(path, 1, length(path) - length(name_of(path)) - 1)
  return path == "" ? "/" : path
}

function name_of(path) {
  sub(/.*\//, "", path)
  return path
}

function joined(folder, name) {
  return name == "" ? folder : (folder == "/" ? "" : folder) "/" name
}

# As text, because only some awks read a leading zero as octal.
function octal(mode) {
  mode = "0000" mode
  return substr(mode, length(mode) - 3)
}

function comma_joined(first, second) {
  return first (first != "" && second != "" ? ", " : "") second
}
