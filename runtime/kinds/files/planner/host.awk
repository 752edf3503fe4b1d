# What the survey found on the host.
#
# One file may have many paths. Its "place" is the one without links among its folders, and facts are kept by place.
#
# fields STAT: mode uid gid inode size links user group
# fields ACCOUNT: id primary_group
# fields OWNER: uid gid

function read_survey(    i) {
  for (i = 1; i <= survey_path_count; i++) read_path(survey_path[i])
  read_routes()
  for (i = 1; i <= listing_count; i++) read_listing(i)
  for (i = 1; i <= survey_account_count; i++) read_account(survey_account_type[i], survey_account_name[i])
  read_checksums()
}

# Sets host_place[path], and host_leads_to[path] for what is below it.
function read_path(path,    at, found, parent) {
  parent = parent_of(path)
  at = host_leads_to[path] = host_place[path] = path == "/" ? "/" : joined(host_leads_to[parent], name_of(path))
  found = answer("kinds")
  if (found == "linked") host_leads_to[path] = encoded(long_answer("kinds"))
  read_facts(at, found == "linked" ? "link" : found)
  if (found == "linked") read_facts(host_leads_to[path], answer("kinds"))
  # A link that is about to go leads nowhere.
  if (parent in host_is_cut_off || is_leaving_link(path, at)) {
    host_is_cut_off[path] = 1
    host_leads_to[path] = at
    if (parent in host_is_cut_off) host_kind[at] = "absent"
  }
}

# A kind is "absent", "folder", "file", "link" or "special". A content is a file's digest, or "link:" and a target.
function read_facts(at, found,    size, text) {
  host_kind[at] = found == "locked" ? "folder" : found == "unreadable" ? "file" : found
  if (found == "locked") host_is_locked[at] = 1
  if (found == "absent") return
  size = read_attributes(at, answer("attributes"))
  if (found == "link") {
    host_content[at] = "link:" encoded(sized_answer("targets", size))
  } else if (found == "file") {
    # For a name with a newline in it, GNU starts the line with a backslash and BusyBox takes several lines.
    do {
      text = answer("digests")
      sub(/^\\/, "", text)
    } while (!match(text, /^[0-9a-f]+  /) || RLENGTH != 66)
    host_content[at] = substr(text, 1, 64)
  }
}

# Returns the size.
function read_attributes(at, text,    field) {
  split(text, field, ":")
  note_attributes(at, field[STAT_MODE], field[STAT_UID] ":" field[STAT_GID], field[STAT_SIZE], field[STAT_LINKS])
  host_inode[at] = "inode " field[STAT_INODE]
  if (field[STAT_USER] != "UNKNOWN") host_name_for["user", field[STAT_UID]] = field[STAT_USER]
  if (field[STAT_GROUP] != "UNKNOWN") host_name_for["group", field[STAT_GID]] = field[STAT_GROUP]
  return field[STAT_SIZE] + 0
}

function note_attributes(at, mode, owner, size, links) {
  if (links + 0 > 1 && host_kind[at] == "file") host_links[at] = links + 0
  host_mode[at] = octal(mode)
  host_owner[at] = owner
  host_size[at] = size + 0
  if (uid == 0 && host_kind[at] != "file") note_access(at, mode, owner)
}

# For what only a listing has seen.
function note_listed(at, type, mode, owner, size, links) {
  host_kind[at] = type
  note_attributes(at, mode, owner, size, links)
}

# For a file as it was when its draft was made.
function read_drafted(at) {
  host_kind[at] = "file"
  read_attributes(at, answer("edits"))
  host_content[at] = substr(answer("edits"), 1, 64)
  if (answer("edits") == "locked") host_is_locked[parent_of(at)] = 1
}

# For a folder that is yet to be made.
function foresee_owner(at, owner) {
  host_owner[at] = owner
}

function read_account(type, name,    field) {
  split(answer("accounts"), field, ":")
  if (field[ACCOUNT_ID] == "" && name !~ /^[0-9]+$/) {
    if (looking != "preview") {
      wrong("the host has no " type " \"" name "\". Create it first" \
        (job_has("in-sequence") ? ": write the member that makes it earlier in the sequence." : "."))
    }
    await_account(type, name)
    field[ACCOUNT_PRIMARY_GROUP] = name
  }
  host_account_id[type, name] = field[ACCOUNT_ID] == "" ? name : field[ACCOUNT_ID]
  if (field[ACCOUNT_ID] != "") host_name_for[type, field[ACCOUNT_ID]] = name
  if (type == "group") return
  host_primary_group[name] = field[ACCOUNT_PRIMARY_GROUP] == "" ? gid : field[ACCOUNT_PRIMARY_GROUP]
  if (uid != 0 && host_account_id[type, name] != uid) wrong("only root can give files to \"" name "\". Set sudo: true.")
}

function user_in(owner) {
  return substr(owner, 1, index(owner, ":") - 1) + 0
}

function group_in(owner) {
  return substr(owner, index(owner, ":") + 1)
}

function shown_owner(owner,    id) {
  split(owner, id, ":")
  if (("user", id[OWNER_UID]) in host_name_for) id[OWNER_UID] = host_name_for["user", id[OWNER_UID]]
  if (("group", id[OWNER_GID]) in host_name_for) id[OWNER_GID] = host_name_for["group", id[OWNER_GID]]
  return id[OWNER_UID] ":" id[OWNER_GID]
}
