# A file, a link or an empty folder that must not be there.

function absent_probe(o) {
  probe_contents(op_path[o], "unless a link")
}

function absent_want(o) {
  want_place(o)
}

function absent_finish(o,    path, at, n, i) {
  path = op_path[o]
  at = host_place[path]
  check_not_wanted_by_sibling(path, at, "remove", exists(at))
  if (!exists(at)) return count_unchanged()
  if (host_kind[at] == "special") {
    return wrong(path " is a device, pipe or socket on the host, which absent does not remove.")
  }
  n = listing_of[path]
  for (i = 1; host_kind[at] == "folder" && i <= listing_size[n]; i++) {
    if (exists(listing_item[n, i])) {
      return wrong(path " is a folder that is not empty, which absent does not remove. Use purge.")
    }
  }
  remove(path, at, "absent")
}
