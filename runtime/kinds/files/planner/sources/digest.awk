# Content of which a preview has only the digests. With the format "base64", each is that of the content's base64.
#
# fields DIGEST: kind format

function digest_locate(s) {
  digest_format[s] = source_field[DIGEST_FORMAT]
}

function probe_digest(o) {
  if (digest_format[op_source[o]] == "base64") line("edit", "checksum_base64 " word(op_path[o]) " base64-" o)
}

# The digest of the bytes, or "unknown" if all that is known is that the host has others.
function foreseen_digest(o, digest) {
  if (digest_format[op_source[o]] != "base64") return digest ""
  return checksum_of["base64-" o] == digest "" ? host_content[host_place[op_path[o]]] : "unknown"
}
