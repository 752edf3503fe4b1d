# Where content comes from: an upload in the inbox, the spec itself, or the job's archive. Its format is "bytes",
# "base64" or "tar". Everything is checked against its digest before it is used.

function read_upload(format, digest, address,    path) {
  # An empty file and an empty archive share this name in the inbox, and neither needs it.
  if (digest == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855") return read_inline("bytes", digest, "")
  path = "inbox/" set_id "-" digest
  if (!(path in in_use)) in_use[upload_path[++uploads] = path] = 1
  add_source(format, path, digest, address)
}

function read_inline(format, digest, data) {
  if (format == "tar") add_source(format, encoded(ENVIRON["JOB"] "/archive"))
  else add_source(format, spill(digest, data), digest)
}

function add_source(format, path, digest, address) {
  source_format[++sources] = format
  source_address[sources] = address
  if (format != "tar") expect(path, digest, address)
  if (format == "bytes") source_path[sources] = path
  else if ((format, path) in opened) source_path[sources] = opened[format, path]
  else source_path[sources] = opened[format, path] = open_source(format == "tar" ? "unpack" : "decode", path)
}

function open_source(how, path,    target) {
  target = scratch_file((++opened_sources) ".out")
  line(how, how " " word(path) " " word(target))
  if (how == "unpack") add("unpacked", "rm -rf", word(target))
  return target
}

function scratch_file(name) {
  return encoded(SCRATCH) "/sources/" name
}

# Moves data out of the spec, into a file.
function spill(name, data,    path) {
  path = scratch_file(name)
  if (phase == "survey" && !(path in spilled)) {
    printf "%s", data > decoded(path)
    close(decoded(path))
  }
  spilled[path] = 1
  return path
}

# The file that holds an operation's content.
function content_of(o, digest, member,    s, path) {
  s = op_source[o]
  path = joined(source_path[s], member)
  if (source_format[s] == "tar") expect(path, digest, source_address[s])
  else weigh(path)
  return path
}

function expect(path, digest, address) {
  weigh(path)
  expected[path] = digest ""
  if (address != "") uploader[path] = address
}

function weigh(path) {
  if (!(path in is_weighed)) is_weighed[weighed_path[++weighed] = path] = 1
}

# A file that is missing has no line, so these are read by name.
function read_weights(    text, digest, is_escaped, name, before) {
  while ((getline text < (SCRATCH "/sources.digests")) > 0) {
    is_escaped = sub(/^\\/, "", text)
    if (match(text, /^[0-9a-f]+  /) && RLENGTH == 66) {
      digest = substr(text, 1, 64)
      name = is_escaped ? unescaped(substr(text, 67)) : substr(text, 67)
    } else {
      # BusyBox does not escape a newline, so the name goes on here.
      weight_of[encoded(name)] = before
      name = name "\n" text
    }
    before = weight_of[encoded(name)]
    weight_of[encoded(name)] = digest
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

function check_sources(    i, path, cure, named) {
  for (i = 1; i <= weighed; i++) {
    path = weighed_path[i]
    if (!(path in expected) || weight_of[path] == expected[path]) continue
    if (!(path in uploader)) wrong("the files did not arrive whole. Is the disk full?")
    else if (!(uploader[path] in named)) {
      named[uploader[path]] = 1
      cure = cure " -replace=" word(uploader[path])
    }
  }
  if (cure == "") return
  print "error: an upload is missing from the work folder, or damaged. To send it again, run:"
  print "terraform apply" cure
  mistakes = 1
}

# Terraform will not send these again. The disk works on them while they are being checked.
function flush_inbox(    i, words) {
  for (i = 1; i <= uploads && uploads <= 20; i++) words = words " " word(upload_path[i])
  if (uploads) line("inbox", (uploads > 20 ? "flush_disks" : "flush" words) " inbox & inbox_flush=$!")
}

function tidy_inbox(    path) {
  while ((getline path < (SCRATCH "/uploads")) > 0) if (!(path in in_use) && path !~ /\*$/) add("tidy", "rm -f", word(path))
}
