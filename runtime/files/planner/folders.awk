# Folders: those that the set needs, makes, takes over from another set, and leaves.

function spell_folder(path) {
  for (; !(path in is_folder_as_spelled); path = parent_of(path)) is_folder_as_spelled[path] = 1
}

function need_folder(path,    at) {
  for (; !(path in is_needed_as_spelled); path = parent_of(path)) {
    is_needed_as_spelled[path] = 1
    at = leads_to[path]
    if (at in wanted_at || place[path] in wanted_at) wrong("destination " path " is given as both a file and a folder.")
    if (!(at in is_needed)) is_needed[needed_place[++needs] = at] = path
    is_needed[place[path]] = path
  }
}

# Makes a folder and those above it, for something that is to belong to "owner". Inside a folder of that user, a new
# folder is that user's too.
function make_folder(path, entry, owner,    at, parent, c) {
  at = leads_to[path]
  if (at in made_by_change || (kind[at] == "folder" && !(at in is_vacated))) return
  if (kind[at] != "absent" && !(at in is_vacated)) return wrong(path " must be a folder, but is not one on the host. Remove it first.")
  make_folder(parent_of(path), entry, owner)
  parent = leads_to[parent_of(path)]
  c = made_by_change[at] = change("make", path, at)
  if (user_in(owner) != uid && user_in(owner) == user_in(owner_of[parent])) change_owner[c] = owner
  owner_of[at] = c in change_owner ? owner : uid ":" gid
}

function folder_recall(r) {
  probe(record_path[r])
  is_own_folder_as_spelled[record_path[r]] = 1
  # A file or a link is to take its place.
  if (record_path[r] in is_wanted_as_spelled) probe_contents(record_path[r], "unless a link")
}

function folder_drop(r) {
  if (doubt_about(parent_of(record_path[r])) != "") return
  own(place[record_path[r]], record_kind[r])
}

function own(at, how) {
  if (!(at in own_folder)) own_folder[own_folder_order[++own_folders] = at] = how
}

function adopted_recall(r) {
  folder_recall(r)
}

function adopted_drop(r) {
  folder_drop(r)
}

# Removes a folder that is in the way, if the set made it and is removing all that it holds.
function remove_own_tree(path, at,    n, i) {
  if (!(at in own_folder) || !(path in listing_of) || at in is_claimed_folder) return 0
  n = listing_of[path]
  for (i = 1; i <= listing_size[n]; i++) if (!(listed[n, i] in is_vacated) && !(listed[n, i] in own_folder)) return 0
  for (i = listing_size[n]; i >= 1; i--) if (!(listed[n, i] in is_vacated)) remove(listed[n, i], listed[n, i], "quietly")
  remove(path, at, "quietly")
  return 1
}

# A folder goes when the last set that needs it does. "adopted" is one that another set made.
function record_folders(    i, at, leaving, count) {
  for (i = 1; i <= own_folders; i++) {
    at = own_folder_order[i]
    if (kind[at] != "folder" || at in is_vacated) continue
    if (at in is_needed) record(own_folder[at] "\t" at)
    else if (at in is_claimed_folder) record("gave\t" at "\tfolder")
    else leaving[++count] = at
  }
  for (i = 1; i <= changes; i++) if (change_action[i] == "make") record("folder\t" change_place[i])
  for (i = 1; i <= needs; i++) {
    at = needed_place[i]
    if (at in is_made_by_a_set && !(at in own_folder) && !(at in made_by_change)) record("adopted\t" at)
  }
  remove_deepest_first(leaving, count)
}

function remove_deepest_first(folders, count,    i, depth, deepest, parts, at_depth, size) {
  for (i = 1; i <= count; i++) {
    depth = split(folders[i], parts, "/")
    at_depth[depth, ++size[depth]] = folders[i]
    if (depth > deepest) deepest = depth
  }
  for (depth = deepest; depth > 0; depth--) {
    for (i = 1; i <= size[depth]; i++) remove_if_empty("tidy", at_depth[depth, i])
  }
}
