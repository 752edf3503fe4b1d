# Change records: all that an operation can do to the host. Staging, the journal, the report and drift are made from them.
#
#   action    "put" a file or a link, "remove" one or an empty folder, "make" a folder, or "adjust" one's attributes
#   path      as the user wrote it            place     where it really is
#   content   as in the survey                source    the file to copy; a link without one is made from its content
#   mode, owner                               verb      what the report calls it, if it is reported

function change(action, path, at,    reason) {
  reason = doubts ? doubt_about(path in place && at != place[path] ? path : parent_of(path)) : ""
  if (reason != "") wrong(reason)
  change_action[++changes] = action
  change_path[changes] = path
  change_place[changes] = at
  if (action != "adjust") check_writable(parent_of(at))
  return changes
}

function check_writable(folder) {
  if (folder in is_locked) wrong("cannot write to " folder (uid == 0 ? ". Is it read-only?" : ". Set sudo: true."))
}

function exists(at) {
  return kind[at] != "absent" && !(at in is_vacated)
}

# Returns the change, or nothing if the host is as wanted.
function put(path, at, entry, wanted, source, mode, owner,    c) {
  if (exists(at) && content[at] == wanted && (mode == "" || mode_of[at] == mode) && owner_of[at] == owner) {
    unchanged++
    return 0
  }
  make_folder(parent_of(path), entry, owner)
  c = change("put", path, at)
  change_content[c] = wanted
  change_source[c] = source
  change_mode[c] = mode
  change_owner[c] = owner
  change_verb[c] = exists(at) ? "updated" : "created"
  if (exists(at)) check_restorable(path, at)
  changed[entry_path[entry]] = 1
  return c
}

function remove(path, at, quietly,    c) {
  c = change("remove", path, at)
  if (!quietly) change_verb[c] = "removed"
  check_restorable(path, at)
  is_vacated[at] = 1
  for (; path != "/"; path = parent_of(path)) changed[path] = 1
}

function adjust(path, at, entry, mode, owner,    c) {
  if (mode_of[at] == mode && owner_of[at] == owner) return
  if (uid != 0 && user_in(owner_of[at]) != uid) wrong("only root can change " path ", which is another user's. Set sudo: true.")
  c = change("adjust", path, at)
  change_mode[c] = mode
  change_owner[c] = owner
  change_verb[c] = "updated"
  changed[entry_path[entry]] = 1
}

# Only root could give a copy back to its owner.
function check_restorable(path, at) {
  if (uid != 0 && user_in(owner_of[at]) != uid && ("validate" in hook_digest || "health" in hook_digest)) {
    wrong(path " is another user's, and could not be put back as it is if a check failed. Set sudo: true.")
  }
}

# What differs, beyond the content.
function differences(c,    at, notes) {
  at = change_place[c]
  if (change_verb[c] != "updated") return ""
  if (kind[at] == "link" && change_content[c] !~ /^link:/) return "it was a symlink"
  if (change_mode[c] != "" && change_mode[c] != mode_of[at]) notes = "mode " mode_of[at] " -> " change_mode[c]
  if (change_owner[c] != owner_of[at]) {
    notes = listing(notes, "owner " shown_owner(owner_of[at]) " -> " shown_owner(change_owner[c]))
  }
  return notes
}

function listing(first, second) {
  return first (first != "" && second != "" ? ", " : "") second
}

function report_changes(    c, count, i, reported_change) {
  for (c = 1; c <= changes; c++) {
    if (change_verb[c] == "removed") reported_change[++count["lines"]] = c
    count[change_verb[c]]++
    if (change_verb[c] == "" || change_verb[c] == "removed") continue
    report_change(c)
  }
  for (i = 1; i <= count["lines"]; i++) report_change(reported_change[i])
  for (i = 1; i <= keeps; i++) if (!(kept_order[i] in is_vacated)) report(kept[kept_order[i]])
  if (manifest_unreadable) {
    report("warning: the set's manifest is damaged or from a newer release. Nothing is removed, and every command runs.")
  }
  report(sprintf("%d created, %d updated, %d removed, %d unchanged", count["created"], count["updated"], count["removed"], unchanged))
}

function report_change(c,    notes) {
  notes = listing(differences(c), change_note[c])
  report(change_verb[c] " " change_path[c] (notes == "" ? "" : " (" notes ")"))
}

# A line for each path that differs, with the path still encoded.
function write_drift(    c, notes) {
  for (c = 1; c <= changes; c++) {
    notes = differences(c)
    if (change_action[c] == "remove") notes = "should not be there"
    else if (change_verb[c] != "updated") notes = "removed"
    else if (change_action[c] == "put" && content[change_place[c]] != change_content[c]) notes = listing("edited", notes)
    line("drift", change_path[c] "\t" notes)
  }
  write("drift", "drift")
}
