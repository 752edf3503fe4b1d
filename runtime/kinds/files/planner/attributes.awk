# The mode and the owner of a file. What the user does not give is kept from the file that is there, and what is private is
# closed to others.
#
# "private" records how a file was found that others could not read. "executable" says that the local file was.
#
# fields PRIVATE_RECORD: kind path mode owner
# fields EXECUTABLE_RECORD: kind path

# Sets attribute_mode, attribute_owner, attribute_note, and attribute_is_inherited if they start from the host's file.
function choose_attributes(o, at, origin, digest,    path, given, defaulted, old_mode, old_owner, is_new) {
  path = op_path[o]
  given = octal(op_field[FILE_MODE])
  defaulted = op_field[FILE_DEFAULTED]
  attribute_note = ""
  attribute_is_inherited = may_inherit(o, at, digest, defaulted == "private" || is_closed(given))
  is_new = find_private(o, at, origin)
  if (at in attribute_private_mode && (is_new || !attribute_is_inherited || !is_closed(host_mode[at]))) {
    old_mode = attribute_private_mode[at]
    old_owner = attribute_private_owner[at]
  } else if (attribute_is_inherited) {
    # An archive's maker has given its members their modes.
    if (!(o in archive_is_member) || at in attribute_private_mode) old_mode = host_mode[at]
    old_owner = host_owner[at]
  }
  attribute_owner = old_owner == "" ? new_owner_for(op_entry[o], parent_of(at)) : owner_for(op_entry[o], old_owner)
  if (uid != 0 && user_in(attribute_owner) != uid) wrong(path " is another user's, and only root can keep it so. Set sudo: true.")
  attribute_mode = defaulted == "false" || old_mode == "" ? given : inherited_mode(at, old_mode, old_owner, given, digest)
  if (defaulted == "private") close_to_others(o, at, old_owner)
  else if (defaulted == "true" && is_closed(attribute_mode) && old_mode != "") attribute_note = "it stays private, with mode " attribute_mode
  if (defaulted != "false" && given ~ /^.7/ && !(o in archive_is_member)) record("executable\t" path)
  if (defaulted != "false" && is_from_earlier_release(at, at in node_old_origin)) record("earlier\t" path)
  if (is_closed(attribute_mode)) record_private(path, at)
}

function is_closed(mode) {
  return mode ~ /[0-3]$/
}

# Whoever could have put the file there must gain nothing by it. A user can replace what is in that user's own folder
# anyway, but is not to read a secret by that.
function may_inherit(o, at, digest, is_secret,    holder) {
  if (host_kind[at] != "file" || !exists(at)) return 0
  holder = user_in(host_owner[at])
  if (!(parent_of(at) in trust_is_open) || !is_stranger(holder)) return 1
  if (entry_owner[op_entry[o]] != "") return host_account_id["user", entry_owner[op_entry[o]]] + 0 == holder
  return holder == user_in(host_owner[parent_of(at)]) && (!is_secret || digest == host_content[at])
}

# The right to run follows the local file. New content gets no special bit that it may not be meant to have.
function inherited_mode(at, mode, owner, local_mode, digest) {
  if (owner != attribute_owner || (parent_of(at) in trust_is_open && digest != host_content[at])) mode = "0" substr(mode, 2)
  if (local_mode ~ /^.7/ && mode !~ /^.[1357]/) return with_digits(mode, "01235577")
  if (local_mode !~ /^.7/ && at in attribute_was_executable) return with_digits("0" substr(mode, 2), "00224466")
  return mode
}

# The table has what each digit from 0 to 7 becomes.
function with_digits(mode, table,    i, result) {
  for (i = 2; i <= 4; i++) result = result substr(table, substr(mode, i, 1) + 1, 1)
  return substr(mode, 1, 1) result
}

# A group keeps its access if that was meant: it is given, or the file was closed to others already.
function close_to_others(o, at, old_owner,    has_group, own) {
  if (is_from_earlier_release(at, at in node_old_origin) && old_owner != "") {
    if (!is_closed(attribute_mode)) {
      report("warning: " op_path[o] " is private, but an earlier release installed it with mode " attribute_mode ", which stays. Give a mode.")
    }
    return
  }
  has_group = entry_group[op_entry[o]] != ""
  if (attribute_mode ~ /0$/ && (!has_group || old_owner == attribute_owner)) return
  own = substr(attribute_mode, 2, 1)
  attribute_mode = "0" own (has_group ? without_writing(own) : 0) "0"
  attribute_note = "it is private or sensitive, so it has mode " attribute_mode
  if (!has_group && entry_owner[op_entry[o]] == "") attribute_note = attribute_note ". If another user must read it, give owner, group or mode"
}

# Returns whether the set has only now found a file there that others cannot read.
function find_private(o, at, origin) {
  if (origin != "found" || at in node_old_origin || host_kind[at] != "file" || !is_closed(host_mode[at])) return 0
  attribute_private_mode[at] = host_mode[at]
  attribute_private_owner[at] = host_owner[at]
  if (is_guarded(parent_of(at)) && is_stranger(user_in(host_owner[at]))) distrust_attributes(o, at)
  return 1
}

function distrust_attributes(o, at) {
  attribute_private_mode[at] = "0" substr(host_mode[at], 2, 1) without_writing(substr(host_mode[at], 3, 1)) "0"
  if (entry_owner[op_entry[o]] != "" || !(parent_of(at) in trust_is_open)) return
  if (op_field[FILE_DEFAULTED] == "true" && user_in(host_owner[at]) == user_in(host_owner[parent_of(at)])) return
  wrong(op_path[o] " is private to " shown_owner(host_owner[at]) ", who could have put it there. Give its owner.")
}

function record_private(path, at) {
  if (at in attribute_private_mode) record("private\t" path "\t" attribute_private_mode[at] "\t" attribute_private_owner[at])
}

function private_drop(r) {
  fields_of_record(r)
  attribute_private_mode[host_place[record_path[r]]] = record_field[PRIVATE_RECORD_MODE] ""
  attribute_private_owner[host_place[record_path[r]]] = record_field[PRIVATE_RECORD_OWNER]
}

function executable_drop(r) {
  attribute_was_executable[host_place[record_path[r]]] = 1
}
