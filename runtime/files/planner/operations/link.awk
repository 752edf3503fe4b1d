# Spec:      link RELATIVE TARGET MEMBER      MEMBER is the link itself in the archive, if it is there
# Manifest:  link PATH TARGET created|found

function link_probe(o) {
  fields_of(o)
  if (F[3] == "" || F[3] ~ /%00/) wrong("the target of the link " op_path[o] " is empty.")
  probe_node(o)
  is_link_as_spelled[op_path[o]] = 1
}

function link_want(o) {
  want_node(o)
}

function link_plan(o,    path, at, owner) {
  path = op_path[o]
  at = place[path]
  if (!make_room(path, at)) return
  if (exists(at) && kind[at] == "file" && !(at in old_origin && old_origin[at] == "created")) {
    return wrong("the link " path " would replace a file that this set did not create. Remove the file first.")
  }
  fields_of(o)
  check_agreement(at, path " other content", "link:" F[3], content[at], had_at(at))
  record("link\t" path "\t" F[3] "\t" origin_of(o, at))
  # A link's owner means nothing, so one that is there keeps it.
  owner = exists(at) && content[at] == "link:" F[3] ? owner_of[at] : uid ":" gid
  put(path, at, op_entry[o], "link:" F[3], F[4] == "" ? "" : joined(source_path[op_source[o]], F[4]), "", owner)
}

function link_recall(r) {
  probe(record_path[r])
}

function link_release(r,    path) {
  path = record_path[r]
  fields_of_record(r)
  if (F[4] == "created" && !(path in is_wanted_as_spelled) && !(("link", path, "") in is_claimed_as_spelled)) {
    leaving_link[path] = "link:" F[3]
  }
}

function link_drop(r) {
  fields_of_record(r)
  drop_node(r, "link:" F[3], F[4])
}
