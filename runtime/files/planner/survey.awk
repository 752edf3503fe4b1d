# Surveying the host. Both phases list the same paths in the same order, so the answers need no names.
#
# One file may have many paths. Its "place" is the one without links among its folders, and facts are kept by place.

function probe(path) {
  if (path in is_probed) return
  if (path != "/") probe_folder(parent_of(path))
  is_probed[probe_path[++probes] = path] = 1
}

function probe_folder(path) {
  probe(path)
  if (uid == 0) probe_route(path)
}

function probe_accounts(entry) {
  probe_account("user", entry_owner[entry])
  probe_account("group", entry_group[entry])
}

function probe_account(type, name) {
  if (name == "" || (type, name) in account_id) return
  account_type[++accounts] = type
  account_name[accounts] = name
  account_id[type, name] = ""
}

function write_survey(    i) {
  for (i = 1; i <= probes; i++) add("survey", "survey", word(probe_path[i]))
  for (i = 1; i <= routes; i++) add("survey", "follow", word(routed_path[i]))
  write_listings()
  for (i = 1; i <= accounts; i++) line("survey", "look_up_" account_type[i] " " word(account_name[i]))
  # Archives are unpacked, and sources weighed, while the host is surveyed.
  line("beside", "{ :")
  for (i = 1; i <= weighed; i++) add("weigh", weighed_path[i] in in_use ? "weigh_uploads" : "weigh", word(weighed_path[i]))
  line("weigh", "} & weighing=$!")
  line("survey", "wait $weighing")
  flush_inbox()
  write("survey", "inbox decode edit beside unpack weigh survey")
}

function answer(file,    text) {
  if ((getline text < (SCRATCH "/" file)) > 0) return text ""
  wrong("the survey of the host is incomplete. Is the disk full?")
  stop_if_wrong()
}

function long_answer(file,    text) {
  for (text = answer(file); text !~ /\/\/$/; text = text "\n" answer(file)) continue
  return substr(text, 1, length(text) - 2)
}

function read_survey(    i) {
  for (i = 1; i <= probes; i++) read_path(probe_path[i])
  read_routes()
  for (i = 1; i <= listings; i++) read_listing(i)
  for (i = 1; i <= accounts; i++) read_account(account_type[i], account_name[i])
  read_weights()
}

# Sets place[path], and leads_to[path] for what is below it.
function read_path(path,    at, found, parent) {
  parent = parent_of(path)
  at = leads_to[path] = place[path] = path == "/" ? "/" : joined(leads_to[parent], name_of(path))
  found = answer("kinds")
  if (found == "linked") leads_to[path] = encoded(long_answer("kinds"))
  read_facts(at, found == "linked" ? "link" : found)
  if (found == "linked") read_facts(leads_to[path], answer("kinds"))
  # A link that is about to go leads nowhere.
  if (parent in is_cut_off || (path in leaving_link && content[at] == leaving_link[path])) {
    is_cut_off[path] = 1
    leads_to[path] = at
    if (parent in is_cut_off) kind[at] = "absent"
  }
}

# kind is "absent", "folder", "file", "link" or "special". content is a file's digest, or "link:" and a target.
function read_facts(at, found,    size, text) {
  kind[at] = found == "locked" ? "folder" : found == "unreadable" ? "file" : found
  if (found == "locked") is_locked[at] = 1
  if (found == "absent") return
  size = read_attributes(at, answer("attributes"))
  if (found == "link") {
    for (text = answer("targets"); length(text) < size; text = text "\n" answer("targets")) continue
    content[at] = "link:" encoded(text)
  } else if (found == "file") {
    # For a name with a newline in it, GNU starts the line with a backslash and BusyBox takes several lines.
    do {
      text = answer("digests")
      sub(/^\\/, "", text)
    } while (!match(text, /^[0-9a-f]+  /) || RLENGTH != 66)
    content[at] = substr(text, 1, 64)
  }
}

# Returns the size.
function read_attributes(at, text,    field) {
  split(text, field, ":")
  note_attributes(at, field[1], field[2] ":" field[3], field[5])
  inode_of[at] = "inode " field[4]
  if (field[6] != "UNKNOWN") name_for["user", field[2]] = field[6]
  if (field[7] != "UNKNOWN") name_for["group", field[3]] = field[7]
  return field[5] + 0
}

function note_attributes(at, mode, owner, size) {
  mode_of[at] = octal(mode)
  owner_of[at] = owner
  size_of[at] = size + 0
  if (uid == 0 && kind[at] != "file") note_access(at, mode, owner)
}

function read_account(type, name,    field) {
  split(answer("accounts"), field, ":")
  if (field[1] == "" && name !~ /^[0-9]+$/) wrong("the host has no " type " \"" name "\". Create it first.")
  account_id[type, name] = field[1] == "" ? name : field[1]
  if (field[1] != "") name_for[type, field[1]] = name
  if (type == "group") return
  primary_group[name] = field[2] == "" ? gid : field[2]
  if (uid != 0 && account_id[type, name] != uid) wrong("only root can give files to \"" name "\". Set sudo: true.")
}

# The UID:GID that an entry asks for. What it does not say comes from "otherwise", or else is the installer's.
function owner_for(entry, otherwise,    id, owner, group) {
  split(otherwise == "" ? uid ":" gid : otherwise, id, ":")
  owner = entry_owner[entry]
  group = entry_group[entry]
  if (owner != "") id[1] = account_id["user", owner]
  if (group != "") id[2] = account_id["group", group]
  else if (owner != "") id[2] = primary_group[owner]
  return id[1] ":" id[2]
}

function user_in(owner) {
  return substr(owner, 1, index(owner, ":") - 1) + 0
}

function shown_owner(owner,    id) {
  split(owner, id, ":")
  if (("user", id[1]) in name_for) id[1] = name_for["user", id[1]]
  if (("group", id[2]) in name_for) id[2] = name_for["group", id[2]]
  return id[1] ":" id[2]
}
