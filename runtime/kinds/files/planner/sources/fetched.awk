# Content that the host gets by itself, with a script that comes in the spec. It stays in the inbox.
#
# fields FETCHED: kind digest script

function fetched_locate(s,    digest, path) {
  digest = source_field[FETCHED_DIGEST]
  if (digest !~ /^[0-9a-f]+$/ || length(digest) != 64) return wrong("sha256 \"" digest "\" of " entry_path[entry_count] " is not 64 hexadecimal digits.")
  path = keep_in_inbox(digest)
  line("fetch", "fetch " word(spill("fetch-" s, source_field[FETCHED_SCRIPT])) " " word(path) " " digest " " word(entry_path[entry_count]))
  find_source(s, "bytes", path, digest)
}
