# The SHA-256 of the files that an install reads from. Nothing is used before it has been checked.

function take_checksum(path) {
  if (!(path in checksum_is_taken)) checksum_is_taken[checksum_path[++checksum_count] = path] = 1
}

# "sender" is the address of the resource that would send it again, if there is one.
function expect(path, digest, sender) {
  take_checksum(path)
  checksum_expected[path] = digest ""
  if (sender != "") checksum_sender[path] = sender
}

function write_checksums(    i, path) {
  for (i = 1; i <= checksum_count; i++) {
    path = checksum_path[i]
    add("checksums", path in inbox_keeps ? "checksum_large" : is_utf8(path) ? "checksum" : "checksum_singly", word(path))
  }
}

# A file that is missing has no line, so these are read by name.
function read_checksums(    text, digest, is_escaped, name, before) {
  while ((getline text < (work_scratch "/sources.digests")) > 0) {
    is_escaped = sub(/^\\/, "", text)
    if (match(text, /^[0-9a-f]+  /) && RLENGTH == 66) {
      digest = substr(text, 1, 64)
      name = is_escaped ? unescaped(substr(text, 67)) : substr(text, 67)
    } else {
      # BusyBox does not escape a newline, so the name goes on here.
      checksum_of[encoded(name)] = before
      name = name "\n" text
    }
    before = checksum_of[encoded(name)]
    checksum_of[encoded(name)] = digest
  }
}

function unescaped(text,    result, at, letter) {
  while ((at = index(text, "\\"))) {
    letter = substr(text, at + 1, 1)
    result = result substr(text, 1, at - 1) (letter == "n" ? "\n" : letter == "r" ? "\r" : letter)
    text = substr(text, at + 2)
  }
  return result text
}

function check_checksums(    i, path, options, named) {
  for (i = 1; i <= checksum_count; i++) {
    path = checksum_path[i]
    if (!(path in checksum_expected) || checksum_of[path] == checksum_expected[path]) continue
    checksum_failures++
    if (!(path in checksum_sender)) wrong("the files did not arrive whole. Is the disk full?")
    else if (!(checksum_sender[path] in named)) {
      named[checksum_sender[path]] = 1
      options = options " -replace=" encoded(word(checksum_sender[path]))
    }
  }
  if (options == "") return
  wrong("an upload is missing from the work folder, or damaged. To send it again, run:\nterraform apply" options)
}
