# The mode and owner of what is there. What the set itself writes gets them on its way in, from put and adjust. All else
# is adjusted last, once it is known what stays. The reach is "tree" or "path".
#
# fields PERMISSIONS: kind relative reach mode folder_mode

function permissions_probe(o,    path) {
  path = op_path[o]
  fields_of(o)
  if (op_field[PERMISSIONS_MODE] != "") check_mode(op_field[PERMISSIONS_MODE], path)
  if (op_field[PERMISSIONS_FOLDER_MODE] != "") check_mode(op_field[PERMISSIONS_FOLDER_MODE], path)
  probe(path)
  probe_accounts(op_entry[o])
  permission_op[++permission_count] = o
  if (op_field[PERMISSIONS_REACH] != "tree") return
  permission_listing[o] = probe_tree(path)
  need_all_claims()
}

function permissions_want(o,    path, at) {
  path = op_path[o]
  at = host_place[path]
  if (at in permission_at) wrong("the permissions of " path " are given twice.")
  permission_at[at] = o
  if (o in permission_listing) check_reach("recursive", path, at)
  fields_of(o)
  record("permissions\t" path "\t" op_field[PERMISSIONS_REACH])
}

# The operation that decides about a place, if any: the nearest one. A tree spares what others have, and what the set
# itself names further down.
function permissions_for(at,    above) {
  if (!permission_count) return 0
  if (at in permission_at && !(permission_at[at] in permission_listing)) return permission_at[at]
  if (is_another_sets(at) || (!(at in permission_at) && is_another_steps(at))) return 0
  for (above = at; above != "/"; above = parent_of(above)) {
    if (above in permission_at && permission_at[above] in permission_listing) {
      return length(named_as(at)) > length(above) ? 0 : permission_at[above]
    }
    if (above in claim_reach && (above == at || claim_reach[above] == "tree")) return 0
  }
  return 0
}

function is_another_sets(at) {
  return at in claim_on_node || at in claim_is_listed
}

# The place of the entry by which the set installs something, if it does.
function named_as(at,    o) {
  if (!(at in node_wanted)) return at in folder_is_listed ? folder_is_listed[at] : ""
  o = node_wanted[at]
  return op_path[o] == entry_path[op_entry[o]] ? at : host_leads_to[entry_path[op_entry[o]]]
}

function permitted_mode(at, type, mode) {
  return mode_by(permissions_for(at), type, mode)
}

function mode_by(o, type, mode,    field) {
  if (mode == "" || !o) return mode
  split(op_text[o], field, "\t")
  if (type == "folder" && field[PERMISSIONS_FOLDER_MODE] != "") return octal(field[PERMISSIONS_FOLDER_MODE])
  if (field[PERMISSIONS_MODE] == "") return mode
  mode = octal(field[PERMISSIONS_MODE])
  if (type != "folder" || !(o in permission_listing)) return mode
  return "0" searchable(substr(mode, 2, 1)) searchable(substr(mode, 3, 1)) searchable(substr(mode, 4, 1))
}

function searchable(digit) {
  return digit == 4 || digit == 6 ? digit + 1 : digit
}

function permitted_owner(at, owner) {
  return owner_by(permissions_for(at), owner)
}

function owner_by(o, owner,    id) {
  if (!o) return owner
  split(owner, id, ":")
  if (entry_owner[op_entry[o]] != "") id[OWNER_UID] = host_account_id["user", entry_owner[op_entry[o]]]
  if (entry_group[op_entry[o]] != "") id[OWNER_GID] = host_account_id["group", entry_group[op_entry[o]]]
  return id[OWNER_UID] ":" id[OWNER_GID]
}

function plan_permissions(    i, c, at) {
  for (c = 1; c <= change_count && permission_count; c++) {
    at = change_place[c]
    if (change_action[c] != "make" || !permissions_for(at)) continue
    set_attributes(c, permitted_mode(at, "folder", change_mode[c] == "" ? "0755" : change_mode[c]), permitted_owner(at, host_owner[at]))
  }
  for (i = 1; i <= permission_count; i++) plan_permissions_of(permission_op[i])
}

function plan_permissions_of(o,    path, root, n, i, at, spared, count) {
  path = op_path[o]
  root = host_place[path]
  if (root in folder_made_by || (root in change_is_planned && host_kind[root] != "folder")) return
  if (!exists(root)) {
    if (looking == "drift") line("drift", path "\tremoved")
    else if (looking == "preview") foresee("set the permissions of " path ", after it exists")
    else wrong(path " is to get permissions, but is not there. Install what provides it first.")
  } else if (host_kind[root] == "link") wrong("permissions follow no link, and " path " is one. Name what it leads to.")
  else if (host_kind[root] == "special") wrong(path " is a device, pipe or socket, whose permissions a set does not change.")
  else if (is_another_sets(root) && is_unlike(o, root) && (o in permission_listing || !(root in change_is_planned))) {
    leave_to_installer(path)
  } else permit(o, path, root)
  if (!(o in permission_listing)) return
  if (claim_unreadable != "") return report("did not go below " path ": another set's " claim_unreadable " cannot be read")
  read_mounts()
  n = permission_listing[o]
  for (i = 1; i <= listing_size[n]; i++) {
    at = listing_item[n, i]
    if (host_kind[at] !~ /^(file|folder)$/ || !exists(at) || is_foreign(at)) continue
    if (permissions_for(at)) permit(o, path substr(at, length(root) + 1), at)
    else if (!is_unlike(o, at)) continue
    else if (is_another_sets(root) && is_another_sets(at)) leave_to_installer(path)
    else if (!count++) spared = path substr(at, length(root) + 1)
  }
  if (count) report("spared " spared (count > 1 ? " and " (count - 1) " more" : "") ": a set or another step gives the mode and owner")
}

function is_unlike(o, at) {
  return mode_by(o, host_kind[at], host_mode[at]) != host_mode[at] || owner_by(o, host_owner[at]) != host_owner[at]
}

function leave_to_installer(path) {
  wrong("another set on this host installs " path ". Give its mode and owner there.")
}

# As with chown, a program that changes hands loses setuid and setgid.
function permit(o, path, at,    mode, c) {
  if (at in change_is_planned || permissions_for(at) != o) return
  mode = host_mode[at]
  if (host_kind[at] == "file" && permitted_owner(at, host_owner[at]) != host_owner[at]) mode = "0" substr(mode, 2)
  c = adjust(path, at, op_entry[o], mode, host_owner[at])
  if (!c) count_unchanged()
  else if (at in host_links && is_guarded(parent_of(at)) && !is_stranger(user_in(host_owner[at]))) {
    wrong(path " is a hard link, which another user could have made. Remove it, or make it a copy.")
  }
}
