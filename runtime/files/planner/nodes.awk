# What files and links have in common: they take a place, are recorded, and are removed when they are dropped.

function want_place(o,    at) {
  at = place[op_path[o]]
  if (at in wanted_at) wrong("destination " op_path[o] " is given twice" also_as(op_path[wanted_at[at]], op_path[o]))
  wanted_at[at] = o
  if (at in is_needed) wrong("destination " op_path[o] " is given as both a file and a folder.")
  if (at in inode_of) is_wanted_inode[inode_of[at]] = 1
  return at
}

function also_as(other, path) {
  return other == path ? "." : ": " other " is the same file."
}

function want_node(o,    path) {
  path = op_path[o]
  want_place(o)
  need_folder(parent_of(path))
}

function probe_node(o) {
  probe(op_path[o])
  is_wanted_as_spelled[op_path[o]] = 1
  spell_folder(parent_of(op_path[o]))
}

# Returns "created" or "found". A node that another set created, or gave up, counts as created.
function origin_of(o, at) {
  if (at in old_origin) familiar[entry_path[op_entry[o]]] = 1
  else if (at in comes_with_debt) inherited[entry_path[op_entry[o]]] = 1
  if (kind[at] == "absent" || at in is_vacated || (at, content[at]) in created_by_a_set) return "created"
  return at in old_origin ? old_origin[at] : "found"
}

# Whether a file or a link can go there.
function make_room(path, at) {
  if (kind[at] == "special") wrong("destination " path " is a device, pipe or socket on the host.")
  else if (kind[at] == "folder" && !remove_own_tree(path, at)) {
    wrong("destination " path " is a folder on the host. Name a file in it, or remove it.")
  } else return 1
  return 0
}

# A record of a file or a link. It stays if the set still wants something there.
function drop_node(r, installed, origin,    path, at, reason) {
  path = record_path[r]
  at = place[path]
  old_content[at] = installed
  old_origin[at] = origin
  if (at in wanted_at || kind[at] == "absent" || at in is_vacated || is_taken_over(path, at)) return
  if (at in is_claimed) {
    reason = "another set has it"
    give_up(path, at, installed, origin)
  } else if (at in is_edited_by_a_set) reason = "a set edits it"
  else if (doubt_about(parent_of(path)) != "") reason = "another user could have changed a link on the way there"
  else if (inode_of[at] in is_wanted_inode) reason = "the set has it under another name"
  else if (origin != "created") reason = "it was there before this set"
  else if (content[at] != installed) reason = "it was edited on the host"
  else if (unreadable_claims != "") {
    reason = "another set may have it, and its " unreadable_claims " cannot be read"
    record(record_text[r])
  }
  if (reason == "") remove(path, at)
  else kept[at] = "kept " path ": " reason
  if (reason != "") kept_order[++keeps] = at
}

# Another set has made it a folder, or has made a link of the folder that held it.
function is_taken_over(path, at) {
  if (kind[at] == "folder" && at in is_claimed_folder) return 1
  for (path = parent_of(path); path != "/"; path = parent_of(path)) {
    if (path in is_own_folder_as_spelled && ("link", path, "") in is_claimed_as_spelled && kind[place[path]] == "link") return 1
  }
  return 0
}

# What the set gave the node last time.
function had_at(at) {
  return at in old_content ? old_content[at] : ""
}

# Leaves word for the set that takes a node over: whether it may remove it, and whether its onChange is owed.
function give_up(path, at, installed, origin,    owed) {
  owed = is_owed_for(path, was_owed)
  if (owed || !(at in is_in_a_manifest)) record("gave\t" path "\t" installed "\t" origin "\t" (owed ? "owed" : ""))
}

function gave_recall(r) {
  fields_of_record(r)
  if (F[3] == "folder") folder_recall(r)
  else probe(record_path[r])
}

function gave_drop(r,    at) {
  at = place[record_path[r]]
  fields_of_record(r)
  if (F[3] == "folder" && doubt_about(parent_of(record_path[r])) == "") own(at, "adopted")
  else if (F[3] == "folder") return
  else if (at in is_claimed && !(at in is_in_a_manifest) && !(at in wanted_at)) record(record_text[r])
}
