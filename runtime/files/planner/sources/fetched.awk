# Content that the host gets by itself, with a script that comes in the spec. It stays in the inbox.
#
# fields FETCHED: kind digest script

function fetched_locate(s,    digest, path) {
  digest = source_field[FETCHED_DIGEST]
  if (digest !~ /^[0-9a-f]+$/ || length(digest) != 64) return wrong("\"" digest "\" is not a SHA-256 in lower case.")
  path = keep_in_inbox(digest)
  line("fetch", "fetch " word(spill("fetch-" s, source_field[FETCHED_SCRIPT])) " " word(path) " " digest)
  find_source(s, "bytes", path, digest)
}
