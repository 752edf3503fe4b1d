# Where content comes from. A source's line in the spec holds for the operations that follow it.

function read_source(type, text) {
  split(text, source_field, "\t")
  dispatch("locate", type, ++source_count)
}

# Says which file a source is. Its format is "bytes", "base64", or "tar", whose members have digests of their own.
function find_source(s, format, path, digest, sender) {
  source_format[s] = format
  source_sender[s] = sender
  if (format != "tar") expect(path, digest, sender)
  if (format == "bytes") source_path[s] = path
  else if ((format, path) in source_opened) source_path[s] = source_opened[format, path]
  else source_path[s] = source_opened[format, path] = open_source(format == "tar" ? "unpack" : "decode", path)
}

# The operations that follow find their content in a folder.
function add_folder_source(path) {
  source_path[++source_count] = path
}

function open_source(how, path,    target) {
  target = scratch_file((++source_opened_count) ".out")
  line(how, how " " word(path) " " word(target))
  if (how == "unpack") add("unpacked", "rm -rf", word(target))
  return target
}

# Moves data out of the spec, into a file.
function spill(name, data,    path) {
  path = scratch_file(name)
  if (phase != "install" && !(path in source_spilled)) {
    printf "%s", data > decoded(path)
    close(decoded(path))
  }
  source_spilled[path] = 1
  return path
}

# The file that holds an operation's content.
function content_of(o, digest, member,    s, path) {
  s = op_source[o]
  path = joined(source_path[s], member)
  if (source_format[s] == "tar") expect(path, digest, source_sender[s])
  else take_checksum(path)
  return path
}
