# Content that a resource of its own, with this address, has put in the inbox.
#
# fields UPLOAD: kind format digest address

function upload_locate(s,    digest) {
  digest = source_field[UPLOAD_DIGEST]
  # An empty file and an empty archive share this name in the inbox, and neither needs it.
  if (digest == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855") {
    find_source(s, "bytes", spill(digest, ""), digest)
  } else find_source(s, source_field[UPLOAD_FORMAT], keep_in_inbox(digest), digest, source_field[UPLOAD_ADDRESS])
}
