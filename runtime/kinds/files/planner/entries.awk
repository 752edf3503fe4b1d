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

# The UID:GID that an entry asks for. What it does not say comes from "otherwise", or else is the installer's.
function owner_for(entry, otherwise,    id, owner, group) {
  split(otherwise == "" ? uid ":" gid : otherwise, id, ":")
  owner = entry_owner[entry]
  group = entry_group[entry]
  if (owner != "") id[OWNER_UID] = host_account_id["user", owner]
  if (group != "") id[OWNER_GID] = host_account_id["group", group]
  else if (owner != "") id[OWNER_GID] = host_primary_group[owner]
  return id[OWNER_UID] ":" id[OWNER_GID]
}
