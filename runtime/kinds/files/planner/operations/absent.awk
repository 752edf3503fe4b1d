# A file, a link or an empty folder that must not be there. With the reach "tree", a folder is first emptied as by purge.
#
# fields ABSENT: kind relative reach

function absent_probe(o) {
  fields_of(o)
  if (op_field[ABSENT_REACH] != "tree") return probe_contents(op_path[o], "unless a link")
  absent_listing[o] = probe_tree(op_path[o])
  need_all_claims()
}

function absent_want(o,    at) {
  at = want_place(o)
  if (o in absent_listing) check_reach("recursive", op_path[o], at)
}

function absent_finish(o,    path, at, n, i) {
  path = op_path[o]
  at = host_place[path]
  check_not_wanted_by_sibling(path, at, "remove", exists(at))
  if (!exists(at)) return count_unchanged()
  if (host_kind[at] == "special") {
    return wrong(path " is a device, pipe or socket on the host, which absent does not remove.")
  }
  if (o in absent_listing && host_kind[at] == "folder") {
    read_mounts()
    if (is_foreign(at)) return wrong(path " is a mount point or the library's own, which absent does not remove.")
    if (empty_folder(path, absent_listing[o], "", "absent") && !(at in claim_on_folder)) return remove(path, at, "absent")
    return report("kept " path ": " (purge_held == "" ? "another set may need it" : "it holds " purge_held))
  }
  n = path in listing_of ? listing_of[path] : 0
  for (i = 1; host_kind[at] == "folder" && i <= listing_size[n]; i++) {
    if (exists(listing_item[n, i])) {
      return wrong(path " is a folder that is not empty, which absent does not remove. Use purge, or recursive.")
    }
  }
  remove(path, at, "absent")
}
