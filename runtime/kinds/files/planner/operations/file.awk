# A regular file. "defaulted" is "true" if the user gave no mode. An origin is "created" or "found".
# "private" records how a file was found that others could not read.
#
# fields FILE: kind relative mode digest member defaulted if_missing
# fields FILE_RECORD: kind path digest origin
# fields PRIVATE_RECORD: kind path mode owner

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

function file_plan(o,    path, at, digest, origin, mode, owner, is_private, c) {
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
  is_private = stays_private(o, at, origin)
  mode = is_private && op_field[FILE_DEFAULTED] == "true" ? file_private_mode[at] : octal(op_field[FILE_MODE])
  owner = owner_for(op_entry[o], is_private ? file_private_owner[at] : "")
  if (uid != 0 && user_in(owner) != uid) wrong(path " is private to another user. Set sudo: true.")
  check_agreement(at, path " other content", digest, host_content[at], had_at(at))
  if (looking != "drift" && digest != host_content[at] && has_users_keys(at)) {
    wrong(path " holds the keys of a RemoteUser, which this would drop. Give them all as its authorizedKeys.")
  }
  record("file\t" path "\t" digest "\t" origin)
  c = put(path, at, op_entry[o], digest, file_source[o], mode, owner)
  if (c && mode != octal(op_field[FILE_MODE])) add_note(c, "it stays private, with mode " mode)
}

# One that the set wrote stays on record as it was written, so that it is removed only if nobody has changed it.
function leave_as_it_is(path, at, origin) {
  if (had_at(at) ~ /^[0-9a-f]+$/) record("file\t" path "\t" had_at(at) "\t" origin)
  else record("edited\t" at)
  if (at in file_private_mode) record("private\t" path "\t" file_private_mode[at] "\t" file_private_owner[at])
  count_unchanged()
}

function stays_private(o, at, origin,    path) {
  path = op_path[o]
  if (origin == "found" && !(at in node_old_origin) && host_kind[at] == "file" && host_mode[at] ~ /[0-3]$/) {
    file_private_mode[at] = host_mode[at]
    file_private_owner[at] = host_owner[at]
    if (is_guarded(parent_of(at)) && is_stranger(user_in(host_owner[at]))) distrust_attributes(o, at)
  }
  if (at in file_private_mode) record("private\t" path "\t" file_private_mode[at] "\t" file_private_owner[at])
  return at in file_private_mode
}

# Whoever put the file there must gain nothing by it. A user can replace what is in that user's own folder anyway.
function distrust_attributes(o, at,    group) {
  group = substr(host_mode[at], 3, 1) + 0
  file_private_mode[at] = "0" substr(host_mode[at], 2, 1) (group % 4 >= 2 ? group - 2 : group) "0"
  if (entry_owner[op_entry[o]] != "") return
  if (op_field[FILE_DEFAULTED] == "true" && user_in(host_owner[at]) == user_in(host_owner[parent_of(at)])) return
  wrong(op_path[o] " is private to " shown_owner(host_owner[at]) ", who could have put it there. Give its owner.")
}

function file_recall(r) {
  probe(record_path[r])
}

function file_drop(r) {
  fields_of_record(r)
  drop_node(r, record_field[FILE_RECORD_DIGEST] "", record_field[FILE_RECORD_ORIGIN])
}

function private_drop(r) {
  fields_of_record(r)
  file_private_mode[host_place[record_path[r]]] = record_field[PRIVATE_RECORD_MODE] ""
  file_private_owner[host_place[record_path[r]]] = record_field[PRIVATE_RECORD_OWNER]
}
