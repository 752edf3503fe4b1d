# Content in the spec itself.
#
# fields INLINE: kind format digest data

function inline_locate(s,    digest) {
  digest = source_field[INLINE_DIGEST]
  find_source(s, source_field[INLINE_FORMAT], spill(digest, source_field[INLINE_DATA]), digest)
}
