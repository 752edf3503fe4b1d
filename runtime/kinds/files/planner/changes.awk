# Change records: all that an operation can do to the host. Staging, the journal, the report and drift are made from them.
#
#   action    "put" a file or a link, "remove" one or an empty folder, "make" a folder, or "adjust" a mode and an owner.
#             Only a preview has "unpack", for an archive whose members it does not know
#   path      as the user wrote it            place     where it really is
#   content   as in the survey                source    the file to copy; a link without one is made from its content
#   mode, owner                               verb      what the report calls it, if it is reported

function change(action, path, at,    reason) {
  reason = trust_doubt_count ? doubt_about(path in host_place && at != host_place[path] ? path : parent_of(path)) : ""
  if (reason != "") wrong(reason)
  change_action[++change_count] = action
  change_path[change_count] = path
  change_place[change_count] = at
  if (action != "adjust" && action != "unpack") check_writable(parent_of(at))
  return change_count
}

# A preview that lacks some entries is unsure of some removals, and does not count them.
function has_changes() {
  return change_count > change_unsure_count + 0
}

function check_writable(folder) {
  if (folder in host_is_locked) wrong("cannot write to " folder (uid == 0 ? ". Check whether its disk is read-only." : ". Set sudo: true."))
}

function exists(at) {
  return host_kind[at] != "absent" && !(at in change_vacates)
}

# Returns the change, or nothing if the host is as wanted.
function put(path, at, entry, wanted, source, mode, owner,    c) {
  if (permission_count && mode != "") {
    change_is_planned[at] = 1
    mode = permitted_mode(at, "file", mode)
    owner = permitted_owner(at, owner)
  }
  if (exists(at) && host_content[at] == wanted && (mode == "" || host_mode[at] == mode) && host_owner[at] == owner) {
    count_unchanged()
    return 0
  }
  make_folder(parent_of(path), entry, owner)
  c = change("put", path, at)
  change_content[c] = wanted
  change_source[c] = source
  set_attributes(c, mode, owner)
  change_verb[c] = exists(at) ? "updated" : "created"
  if (exists(at)) check_restorable(path, at)
  touch_entry(entry)
  return c
}

# The cause is "dropped", "purged", "absent", or "replaced" for a folder that gives way to a file.
function remove(path, at, cause,    c) {
  c = change("remove", path, at)
  change_cause[c] = cause
  if (cause != "replaced") change_verb[c] = "removed"
  change_vacates[at] = 1
  if (cause ~ /dropped|purged/ && may_be_wanted(at)) return change_is_unsure[c] = ++change_unsure_count
  check_restorable(path, at)
  for (; path != "/"; path = parent_of(path)) change_touches[path] = 1
}

function adjust(path, at, entry, mode, owner,    c) {
  change_is_planned[at] = 1
  mode = permitted_mode(at, host_kind[at], mode)
  owner = permitted_owner(at, owner)
  if (host_mode[at] == mode && host_owner[at] == owner) return 0
  if (uid != 0 && user_in(host_owner[at]) != uid) {
    wrong("only root can change " path ", which is another user's. Set sudo: true.")
  }
  c = change("adjust", path, at)
  set_attributes(c, mode, owner)
  change_verb[c] = "updated"
  touch_entry(entry)
  return c
}

function set_attributes(c, mode, owner) {
  change_mode[c] = mode
  change_owner[c] = owner
}

function report_as(c, verb) {
  change_verb[c] = verb
}

function add_note(c, note) {
  change_note[c] = comma_joined(change_note[c], note)
}

# The new content is the old file with edits, and replaces it only if that has not changed since it was read.
function mark_as_rewrite(c) {
  change_is_rewrite[c] = 1
}

function keep_acl(c) {
  change_keeps_acl[c] = 1
}

function touch_entry(entry) {
  change_touches[entry_path[entry]] = 1
}

function count_unchanged() {
  change_unchanged++
}

# Only root could give a copy back to its owner.
function check_restorable(path, at) {
  if (uid != 0 && user_in(host_owner[at]) != uid && has_anything_to_fail()) {
    wrong(path " is another user's, and could not be put back as it is if a check or a hook failed. Set sudo: true.")
  }
}

# What differs, beyond the content.
function differences(c,    at, notes) {
  at = change_place[c]
  if (change_verb[c] != "updated") return ""
  if (host_kind[at] == "link" && change_content[c] !~ /^link:/) return "it was a symlink"
  if (change_mode[c] != "" && change_mode[c] != host_mode[at]) notes = "mode " host_mode[at] " -> " change_mode[c]
  if (change_owner[c] != host_owner[at]) {
    notes = comma_joined(notes, "owner " shown_owner(host_owner[at]) " -> " shown_owner(change_owner[c]))
  }
  return notes
}

function report_changes(    c, count, i, place, reported_change) {
  for (c = 1; c <= change_count; c++) {
    if (change_verb[c] == "removed") reported_change[++count["lines"]] = c
    count[change_verb[c]]++
    if (change_verb[c] == "" || change_verb[c] == "removed") continue
    report_change(c)
  }
  for (i = 1; i <= count["lines"]; i++) report_change(reported_change[i])
  for (i = 1; i <= node_kept_count; i++) {
    place = node_kept_place[i]
    if (place in node_kept && !(place in change_vacates)) report(node_kept[place])
  }
  if (manifest_unreadable) {
    report("warning: the set's manifest is damaged or from a newer release. Nothing is removed, and every command runs.")
  }
  report(sprintf("%d created, %d updated, %d removed, %d unchanged",
    count["created"], count["updated"], count["removed"], change_unchanged))
}

function report_change(c,    notes) {
  notes = comma_joined(differences(c), change_note[c])
  report(change_verb[c] " " change_path[c] (notes == "" ? "" : " (" notes ")"))
}

# A line for each path that differs, with the path still encoded.
function write_drift(    c, notes) {
  for (c = 1; c <= change_count; c++) {
    notes = differences(c)
    if (change_action[c] == "remove") notes = "should not be there"
    else if (change_verb[c] != "updated") notes = "removed"
    else if (change_action[c] == "put" && host_content[change_place[c]] != change_content[c]) {
      notes = comma_joined("edited", notes)
    }
    line("drift", change_path[c] "\t" notes)
  }
  write("drift", "drift")
}
