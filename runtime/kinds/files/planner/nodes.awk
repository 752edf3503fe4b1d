# What files and links have in common: they take a place, are recorded, and are removed when they are dropped.
#
# fields GAVE_RECORD: kind path content origin owed plan
# fields PAID_RECORD: kind path plan

function want_place(o,    at) {
  at = host_place[op_path[o]]
  if (at in node_wanted) wrong("destination " op_path[o] " is given twice" also_as(op_path[node_wanted[at]], op_path[o]))
  node_wanted[at] = o
  if (at in folder_is_needed) wrong("destination " op_path[o] " is given as both a file and a folder.")
  if (at in host_inode) node_is_wanted_inode[host_inode[at]] = 1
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
  node_as_spelled[op_path[o]] = 1
  spell_folder(parent_of(op_path[o]))
}

# Returns "created" or "found". A node that another set created, or gave up, counts as created.
function origin_of(o, at) {
  if (!(at in node_old_origin)) take_from_holder(op_path[o], at)
  if (at in node_old_origin) know_hook(entry_path[op_entry[o]])
  else take_debts(o, at)
  if (host_kind[at] == "absent" || at in change_vacates || (at, host_content[at]) in claim_created) return "created"
  return at in node_old_origin ? node_old_origin[at] : "found"
}

# The word of a debt stays until its giver runs again, so whoever takes it on says so.
function take_debts(o, at,    plans, i) {
  if (at in claim_has_debt) inherit_hook(entry_path[op_entry[o]])
  for (i = split(claim_given_debts[at], plans, " "); i >= 1; i--) {
    if ((at, plans[i]) in claim_is_paid || (at, plans[i]) in node_has_paid) continue
    inherit_hook(entry_path[op_entry[o]])
    record("paid\t" op_path[o] "\t" plans[i])
  }
}

function paid_recall(r) {
  probe(record_path[r])
}

function paid_drop(r,    at) {
  at = host_place[record_path[r]]
  fields_of_record(r)
  node_has_paid[at, record_field[PAID_RECORD_PLAN]] = 1
  if (index(claim_given_debts[at] " ", " " record_field[PAID_RECORD_PLAN] " ")) record(record_text[r])
}

# Whether a file or a link can go there.
function make_room(path, at) {
  if (host_kind[at] == "special") wrong("destination " path " is a device, pipe or socket on the host.")
  else if (host_kind[at] == "folder" && !remove_own_tree(path, at)) {
    wrong("destination " path " is a folder on the host. Name a path inside it, or move the folder away.")
  } else return 1
  return 0
}

# A record of a file or a link. It stays if the set still wants something there.
function drop_node(r, installed, origin,    path, at, reason) {
  path = record_path[r]
  at = host_place[path]
  node_old_content[at] = installed
  node_old_origin[at] = origin
  if (at in node_wanted || host_kind[at] == "absent" || at in change_vacates || is_taken_over(path, at)) return
  if (at in claim_on_node) {
    reason = leave_to_holder(path, at)
    give_up(path, at, installed, origin)
  } else if (at in claim_to_edit) reason = "a set edits it"
  else if (doubt_about(parent_of(path)) != "") reason = "another user could have changed a link on the way there"
  else if (host_inode[at] in node_is_wanted_inode) reason = "the set has it under another name"
  else if (origin != "created") reason = "it was there before this set"
  else if (host_content[at] != installed) reason = "it was edited on the host"
  else if (claim_unreadable != "") {
    reason = "another set may have it, and its " claim_unreadable " cannot be read"
    record(record_text[r])
  }
  if (reason == "") remove(path, at, "dropped")
  else node_kept[at] = "kept " path ": " reason
  if (reason != "") node_kept_place[++node_kept_count] = at
}

# Another set has made it a folder, or has made a link of the folder that held it.
function is_taken_over(path, at) {
  if (host_kind[at] == "folder" && at in claim_on_folder) return 1
  for (path = parent_of(path); path != "/"; path = parent_of(path)) {
    if (path in folder_is_own_as_spelled && ("link", path, "") in claim_as_spelled &&
      host_kind[host_place[path]] == "link") return 1
  }
  return 0
}

function forget_kept(at) {
  delete node_kept[at]
}

# What the set gave the node last time.
function had_at(at) {
  return at in node_old_content ? node_old_content[at] : ""
}

# Leaves word for the set that takes a node over: whether it may remove it, and whether its onChange is owed.
function give_up(path, at, installed, origin,    owed) {
  owed = is_owed_for(path, manifest_owes) && !(at in claim_is_fresh) ? "owed\t" spec_plan : ""
  if (owed != "" || !(at in claim_is_recorded)) record("gave\t" path "\t" installed "\t" origin "\t" owed)
}

function gave_recall(r) {
  fields_of_record(r)
  if (record_field[GAVE_RECORD_CONTENT] == "folder") folder_recall(r)
  else probe(record_path[r])
}

function gave_drop(r,    at) {
  at = host_place[record_path[r]]
  fields_of_record(r)
  if (record_field[GAVE_RECORD_CONTENT] == "folder" && doubt_about(parent_of(record_path[r])) == "") own(at, "adopted")
  else if (record_field[GAVE_RECORD_CONTENT] == "folder") return
  else if (at in claim_on_node && !(at in claim_is_recorded) && !(at in node_wanted)) record(record_text[r])
}
