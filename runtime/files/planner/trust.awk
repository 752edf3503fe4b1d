# What root may trust of a path. Another user who owns a folder, or can write to it, can change any name in it.
#
# Root follows no link that such a user could have made or changed, unless it leads to that user's own. And it acts in or
# below such a folder only from the inside: see places.sh.

function is_stranger(user) {
  return user + 0 != 0 && user + 0 != login_uid
}

function is_writable_by_others(mode, group) {
  return mode ~ /[2367]$/ || (mode ~ /[2367].$/ && group + 0 != 0)
}

# For a folder's attributes, both as they are and as they will be.
function note_access(at, mode, owner) {
  if (is_stranger(user_in(owner)) || is_writable_by_others(mode, substr(owner, index(owner, ":") + 1))) is_open[at] = 1
}

function is_guarded(folder,    result) {
  if (uid != 0) return 0
  if (folder in guard_of) return guard_of[folder]
  result = guards_all || folder in is_open || !(folder in kind) || (folder != "/" && is_guarded(parent_of(folder)))
  return guard_of[folder] = result
}

function guard_like(folder, other,    result) {
  result = is_guarded(other)
  guard_of[folder] = result
}

# Asks where the path leads, if it is a link.
function probe_route(path) {
  if (!(path in is_routed)) is_routed[routed_path[++routes] = path] = 1
}

function read_routes(    i, path, start, hops) {
  for (i = 1; i <= routes; i++) {
    path = routed_path[i]
    start = encoded(long_answer("routes"))
    if (start != "") {
      hops = answer("routes")
      route_end[path] = encoded(long_answer("routes"))
      if (route_end[path] == "") route_end[path] = "/"
      judge_route(path, hops, answer("routes"))
    }
    if (kind[place[path]] != "link" || path in is_cut_off) delete doubt[path]
    else if (start != leads_to[parent_of(path)] || (leads_to[path] != place[path] && leads_to[path] != route_end[path])) {
      doubt[path] = path " changed while it was being looked at. Apply again."
    }
    if (path in doubt) doubts++
  }
}

function judge_route(path, hops, end_owner,    hop, count, i, folder, link, suspect) {
  count = uid == 0 ? split(hops, hop, " ") : 0
  for (i = 1; i < count; i += 2) {
    split(hop[i], folder, ":")
    split(hop[i + 1], link, ":")
    if (is_stranger(link[2]) || is_stranger(folder[2])) guards_all = 1
    if (is_stranger(link[2]) && link[2] != end_owner) suspect = "the user " shown_user(link)
    else if (is_stranger(folder[2]) && folder[2] != end_owner) suspect = "the user " shown_user(folder)
    # In a sticky folder, only its owner and the link's can change a link.
    else if (is_writable_by_others(folder[1], folder[3]) && folder[1] !~ /^[1357]...$/) suspect = "another user"
  }
  if (suspect == "") return
  doubt[path] = "root does not follow the link " path ", which " suspect " could have made or changed. Name the real path, " \
    route_end[path] ", or remove the link."
}

function shown_user(attributes) {
  return attributes[4] == "UNKNOWN" ? attributes[2] : attributes[4]
}

# Why root must not go by way of this path, if it must not.
function doubt_about(path) {
  for (; doubts && path != "/"; path = parent_of(path)) if (path in doubt) return doubt[path]
  return ""
}
