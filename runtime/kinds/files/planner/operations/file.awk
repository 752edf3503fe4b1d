# A regular file. "defaulted" is "false" if the user gave a mode, "private" if the content is, and otherwise "true". An
# origin is "created" or "found". ../attributes.awk works out its mode and its owner.
#
# fields FILE: kind relative mode digest member defaulted if_missing
# fields FILE_RECORD: kind path digest origin

function file_probe(o) {
  fields_of(o)
  check_mode(op_field[FILE_MODE], op_path[o])
  probe_node(o)
  probe_accounts(op_entry[o])
  if (looking == "preview" && !(o in archive_is_member)) probe_digest(o)
  else if (!looking) file_source[o] = content_of(o, op_field[FILE_DIGEST], op_field[FILE_MEMBER])
}

function file_want(o) {
  want_node(o)
}

function file_plan(o,    path, at, digest, origin, c) {
  path = op_path[o]
  at = host_place[path]
  if (!make_room(path, at)) return
  fields_of(o)
  if (looking == "preview" && !(o in archive_is_member)) digest = foreseen_digest(o, op_field[FILE_DIGEST])
  else digest = looking ? had_at(at) : checksum_of[file_source[o]]
  origin = origin_of(o, at)
  if (op_field[FILE_IF_MISSING] != "" && exists(at) && !(had_at(at) ~ /^link:/ && had_at(at) == host_content[at])) {
    return leave_as_it_is(path, at, origin)
  }
  choose_attributes(o, at, origin, digest)
  check_agreement(at, path " other content", digest, host_content[at], had_at(at))
  if (looking != "drift" && digest != host_content[at] && has_users_keys(at)) {
    wrong(path " holds the keys of a RemoteUser, which this would drop. Give them all as its authorizedKeys.")
  }
  record("file\t" path "\t" digest "\t" origin)
  c = put(path, at, op_entry[o], digest, file_source[o], attribute_mode, attribute_owner)
  if (c && attribute_note != "" && change_mode[c] == attribute_mode) add_note(c, attribute_note)
  if (c && attribute_is_inherited) keep_acl(c)
}

# One that the set wrote stays on record as it was written, so that it is removed only if nobody has changed it.
function leave_as_it_is(path, at, origin) {
  if (had_at(at) ~ /^[0-9a-f]+$/) record("file\t" path "\t" had_at(at) "\t" origin)
  else record("edited\t" at)
  record_private(path, at)
  count_unchanged()
}

function file_recall(r) {
  probe(record_path[r])
}

function file_drop(r) {
  fields_of_record(r)
  drop_node(r, record_field[FILE_RECORD_DIGEST] "", record_field[FILE_RECORD_ORIGIN])
}
