# An entry is a path that the user named. The lines that follow it in the spec belong to it.
#
# fields ENTRY: kind path owner group

function read_entry(field) {
  entry_path[++entry_count] = field[ENTRY_PATH]
  entry_owner[entry_count] = field[ENTRY_OWNER]
  entry_group[entry_count] = field[ENTRY_GROUP]
}

function probe_accounts(entry) {
  probe_account("user", entry_owner[entry])
  probe_account("group", entry_group[entry])
}

# The UID:GID that an entry asks for. What it does not say comes from "otherwise", or else is the installer's. A group that
# was the old owner's own goes with that owner.
function owner_for(entry, otherwise,    id, owner, group) {
  split(otherwise == "" ? uid ":" gid : otherwise, id, ":")
  owner = entry_owner[entry]
  group = entry_group[entry]
  if (owner != "" && (otherwise == "" || host_account_id["user", owner] != id[OWNER_UID] && has_own_group(otherwise))) {
    id[OWNER_GID] = host_primary_group[owner]
  }
  if (owner != "") id[OWNER_UID] = host_account_id["user", owner]
  if (group != "") id[OWNER_GID] = host_account_id["group", group]
  return id[OWNER_UID] ":" id[OWNER_GID]
}

function has_own_group(owner,    names) {
  split(shown_owner(owner), names, ":")
  return names[OWNER_UID] == names[OWNER_GID]
}

# The same for something new in this folder.
function new_owner_for(entry, folder,    group) {
  group = entry_group[entry] == "" ? group_passed_on_by(folder) : ""
  return group == "" ? owner_for(entry) : substr(owner_for(entry), 1, index(owner_for(entry), ":")) group
}
