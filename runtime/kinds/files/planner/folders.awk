# Folders: those that the set needs, makes, takes over from another set, and leaves.
#
# fields FOLDER_RECORD: kind path
# fields ADOPTED_RECORD: kind path

function spell_folder(path) {
  for (; !(path in folder_as_spelled); path = parent_of(path)) folder_as_spelled[path] = 1
}

# Notes the place of the nearest entry that lists it.
function list_folder(path, entry,    at, named) {
  at = host_leads_to[path]
  named = host_leads_to[entry_path[entry]]
  if (!(at in folder_is_listed) || length(named) > length(folder_is_listed[at])) folder_is_listed[at] = named
  need_folder(path)
}

function need_folder(path,    at) {
  for (; !(path in folder_is_needed_as_spelled); path = parent_of(path)) {
    folder_is_needed_as_spelled[path] = 1
    at = host_leads_to[path]
    if (at in node_wanted || host_place[path] in node_wanted) {
      wrong("destination " path " is given as both a file and a folder.")
    }
    if (!(at in folder_is_needed)) folder_is_needed[folder_needed_place[++folder_needed_count] = at] = path
    folder_is_needed[host_place[path]] = path
  }
}

# Makes a folder and those above it, for something that is to belong to "owner". Inside a folder of that user, a new
# folder is that user's too.
function make_folder(path, entry, owner,    at, parent, c) {
  at = host_leads_to[path]
  if (at in folder_made_by || (host_kind[at] == "folder" && !(at in change_vacates))) return
  if (host_kind[at] != "absent" && !(at in change_vacates)) {
    return wrong(path " must be a folder, but is not one on the host. Remove it first.")
  }
  make_folder(parent_of(path), entry, owner)
  parent = host_leads_to[parent_of(path)]
  c = folder_made_by[at] = change("make", path, at)
  if (user_in(owner) != uid && user_in(owner) == user_in(host_owner[parent])) set_attributes(c, "", owner)
  else owner = new_owner_for(0, parent)
  foresee_owner(at, owner)
  foresee_passing_on(at, group_passed_on_by(parent) != "", owner)
}

# The group that a folder with setgid gives to what is made in it, once the run is over. Otherwise "".
function group_passed_on_by(at) {
  if (at in folder_passes_on) return folder_passes_on[at]
  return at in host_mode && host_mode[at] ~ /^[2367]/ ? group_in(host_owner[at]) : ""
}

function foresee_passing_on(at, has_setgid, owner) {
  folder_passes_on[at] = has_setgid ? group_in(owner) : ""
}

function folder_recall(r) {
  probe(record_path[r])
  folder_is_own_as_spelled[record_path[r]] = 1
  # A file or a link is to take its place.
  if (record_path[r] in node_as_spelled) probe_contents(record_path[r], "unless a link")
}

function folder_drop(r) {
  if (doubt_about(parent_of(record_path[r])) != "") return
  own(host_place[record_path[r]], record_kind[r])
}

function own(at, how) {
  if (!(at in folder_own)) folder_own[folder_own_place[++folder_own_count] = at] = how
}

function adopted_recall(r) {
  folder_recall(r)
}

function adopted_drop(r) {
  folder_drop(r)
}

# Removes a folder that is in the way, if it is in a purged folder, or the set made it and is removing all that it holds.
function remove_own_tree(path, at,    n, i) {
  if (at in claim_on_folder) return 0
  if (purge_tree(path, at)) return 1
  if (!(at in folder_own) || !(path in listing_of)) return 0
  n = listing_of[path]
  for (i = 1; i <= listing_size[n]; i++) {
    if (!(listing_item[n, i] in change_vacates) && !(listing_item[n, i] in folder_own)) return 0
  }
  for (i = listing_size[n]; i >= 1; i--) {
    if (!(listing_item[n, i] in change_vacates)) remove(listing_item[n, i], listing_item[n, i], "replaced")
  }
  remove(path, at, "replaced")
  return 1
}

# A folder goes when the last set that needs it does. "adopted" is one that another set made.
function record_folders(    i, at, leaving, count) {
  for (i = 1; i <= folder_own_count; i++) {
    at = folder_own_place[i]
    if (host_kind[at] != "folder" || at in change_vacates) continue
    if (at in folder_is_needed) record(folder_own[at] "\t" at)
    else if (at in claim_on_folder) record("gave\t" at "\tfolder")
    else if (!may_be_wanted(at)) leaving[++count] = at
  }
  for (i = 1; i <= change_count; i++) if (change_action[i] == "make") record("folder\t" change_place[i])
  for (i = 1; i <= folder_needed_count; i++) {
    at = folder_needed_place[i]
    if (at in claim_made_folder && !(at in folder_own) && !(at in folder_made_by)) record("adopted\t" at)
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
    for (i = 1; i <= size[depth]; i++) {
      remove_if_empty("prune", at_depth[depth, i])
      foresee("remove " at_depth[depth, i] "/, if it is then empty")
    }
  }
}
