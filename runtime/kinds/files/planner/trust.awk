# What root may trust of a path. Another user who owns a folder, or can write to it, can change any name in it.
#
# Root follows no link that such a user could have made or changed, unless it leads to that user's own. And it acts in or
# below such a folder only from the inside: see places.sh.
#
# fields HOP: mode uid gid user

function is_stranger(user) {
  return user + 0 != 0 && user + 0 != login_uid
}

function is_writable_by_others(mode, group) {
  return mode ~ /[2367]$/ || (mode ~ /[2367].$/ && group + 0 != 0)
}

# For a folder's attributes, both as they are and as they will be.
function note_access(at, mode, owner) {
  if (is_stranger(user_in(owner)) || is_writable_by_others(mode, group_in(owner))) {
    trust_is_open[at] = 1
  }
}

function is_guarded(folder,    result) {
  if (uid != 0) return 0
  if (folder in trust_is_guarded) return trust_is_guarded[folder]
  result = trust_guards_all || folder in trust_is_open || !(folder in host_kind) ||
    (folder != "/" && is_guarded(parent_of(folder)))
  return trust_is_guarded[folder] = result
}

function guard_like(folder, other,    result) {
  result = is_guarded(other)
  trust_is_guarded[folder] = result
}

# Asks where the path leads, if it is a link.
function probe_route(path) {
  if (!(path in trust_is_routed)) trust_is_routed[trust_routed_path[++trust_route_count] = path] = 1
}

function read_routes(    i, path, start, hops) {
  for (i = 1; i <= trust_route_count; i++) {
    path = trust_routed_path[i]
    start = encoded(long_answer("routes"))
    if (start != "") {
      hops = answer("routes")
      trust_route_end[path] = encoded(long_answer("routes"))
      if (trust_route_end[path] == "") trust_route_end[path] = "/"
      judge_route(path, hops, answer("routes"))
    }
    if (host_kind[host_place[path]] != "link" || path in host_is_cut_off) delete trust_doubt[path]
    else if (start != host_leads_to[parent_of(path)] ||
      (host_leads_to[path] != host_place[path] && host_leads_to[path] != trust_route_end[path])) {
      trust_doubt[path] = path " changed while it was being looked at. Apply again."
    }
    if (path in trust_doubt) trust_doubt_count++
  }
}

function judge_route(path, hops, end_owner,    hop, count, i, folder, link, suspect) {
  count = uid == 0 ? split(hops, hop, " ") : 0
  for (i = 1; i < count; i += 2) {
    split(hop[i], folder, ":")
    split(hop[i + 1], link, ":")
    if (is_stranger(link[HOP_UID]) || is_stranger(folder[HOP_UID])) trust_guards_all = 1
    if (is_stranger(link[HOP_UID]) && link[HOP_UID] != end_owner) suspect = "the user " shown_user(link)
    else if (is_stranger(folder[HOP_UID]) && folder[HOP_UID] != end_owner) suspect = "the user " shown_user(folder)
    # In a sticky folder, only its owner and the link's can change a link.
    else if (is_writable_by_others(folder[HOP_MODE], folder[HOP_GID]) && folder[HOP_MODE] !~ /^[1357]...$/) {
      suspect = "another user"
    }
  }
  if (suspect == "") return
  trust_doubt[path] = "root does not follow the link " path ", which " suspect " could have made or changed. " \
    "Name the real path, " trust_route_end[path] ", or remove the link."
}

function shown_user(attributes) {
  return attributes[HOP_USER] == "UNKNOWN" ? attributes[HOP_UID] : attributes[HOP_USER]
}

# Why root must not go by way of this path, if it must not.
function doubt_about(path) {
  for (; trust_doubt_count && path != "/"; path = parent_of(path)) if (path in trust_doubt) return trust_doubt[path]
  return ""
}
