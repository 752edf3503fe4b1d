# A symbolic link. "member" is the link itself in the archive, if it is there. "kept" marks one of keepLinks: see kept.awk.
#
# fields LINK: kind relative target member kept
# fields LINK_RECORD: kind path target origin kept

function link_probe(o) {
  fields_of(o)
  if (op_field[LINK_TARGET] == "" || op_field[LINK_TARGET] ~ /%00/) {
    wrong("the target of the link " op_path[o] " is empty.")
  }
  probe_node(o)
  link_as_spelled[op_path[o]] = 1
}

function link_want(o) {
  want_node(o)
  fields_of(o)
  if (op_field[LINK_KEPT] != "") bar_wanted_link(op_path[o])
}

function link_plan(o,    path, at, content, member, mark, owner) {
  path = op_path[o]
  at = host_place[path]
  if (!make_room(path, at)) return
  if (exists(at) && host_kind[at] == "file" && !(at in node_old_origin && node_old_origin[at] == "created")) {
    return wrong("the link " path " would replace a file that this set did not create. Remove the file first.")
  }
  fields_of(o)
  content = "link:" op_field[LINK_TARGET]
  member = op_field[LINK_MEMBER]
  mark = op_field[LINK_KEPT] == "" ? "" : "\tkept"
  check_agreement(at, path " other content", content, host_content[at], had_at(at))
  record("link\t" path "\t" op_field[LINK_TARGET] "\t" origin_of(o, at) mark)
  # A link's owner means nothing, so one that is there keeps it.
  owner = exists(at) && host_content[at] == content ? host_owner[at] : uid ":" gid
  put(path, at, op_entry[o], content, member == "" ? "" : joined(source_path[op_source[o]], member), "", owner)
}

function link_recall(r) {
  probe(record_path[r])
}

function link_release(r,    path) {
  path = record_path[r]
  fields_of_record(r)
  if (path in node_as_spelled || ("link", path, "") in claim_as_spelled) return
  # Whoever has made or changed it since: left in place, it would be followed.
  if (record_field[LINK_RECORD_KEPT] != "" && path in folder_as_spelled) link_gives_way[path] = 1
  if (record_field[LINK_RECORD_ORIGIN] == "created") link_leaving[path] = "link:" record_field[LINK_RECORD_TARGET]
}

function is_leaving_link(path, at) {
  if (path in link_gives_way) return host_kind[at] == "link"
  return path in link_leaving && host_content[at] == link_leaving[path]
}

function link_drop(r,    path, at) {
  path = record_path[r]
  at = host_place[path]
  fields_of_record(r)
  if (record_field[LINK_RECORD_KEPT] != "" && !(at in node_wanted)) bar_present_link(path, at)
  drop_node(r, "link:" record_field[LINK_RECORD_TARGET], record_field[LINK_RECORD_ORIGIN])
  if (path in link_gives_way && host_kind[at] == "link" && exists(at)) remove(path, at, "dropped")
}
