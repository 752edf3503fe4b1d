# Content of which a preview has only the digests. With the format "base64", each is that of the content's base64.
#
# fields DIGEST: kind format

function digest_locate(s) {
  digest_format[s] = source_field[DIGEST_FORMAT]
}

# The look that decides on a drain has the spec of the apply, with its own sources.
function is_of_base64(s) {
  return digest_format[s] == "base64" || source_format[s] == "base64"
}

function probe_digest(o) {
  if (is_of_base64(op_source[o])) line("edit", "checksum_base64 " word(op_path[o]) " base64-" o)
}

# The digest of the bytes, or "unknown" if all that is known is that the host has others.
function foreseen_digest(o, digest) {
  if (!is_of_base64(op_source[o])) return digest ""
  return checksum_of["base64-" o] == digest "" ? host_content[host_place[op_path[o]]] : "unknown"
}
