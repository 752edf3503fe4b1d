# Paths, shell words and errors.

function decoded(text,    pieces, count, i, result) {
  count = split(text, pieces, "%")
  result = pieces[1]
  for (i = 2; i <= count; i++) result = result BYTE[substr(pieces[i], 1, 2)] substr(pieces[i], 3)
  return result
}

function word(text) {
  gsub(/%27|'/, "%27%5C%27%27", text)
  return "'" decoded(text) "'"
}

function parent_of(path) {
  sub(/\/[^\/]*$/, "", path)
  return path == "" ? "/" : path
}

function name_of(path) {
  sub(/.*\//, "", path)
  return path
}

function joined(folder, name) {
  return name == "" ? folder : (folder == "/" ? "" : folder) "/" name
}

function wrong(message) {
  if (!(message in reported)) print "error: " decoded(message)
  reported[message] = mistakes = 1
}

function stop_if_wrong() {
  if (!mistakes) return
  print "No file was changed."
  exit 1
}
