# Stands in a preview for an entry that is left out. Whatever that entry might want is not taken to be removed. With a
# reason, the preview says that it is left out.
#
# fields OMITTED: kind relative reason

function omitted_probe(o) {
  probe(op_path[o])
  probe_route(op_path[o])
  omitted_as_spelled[op_path[o]] = 1
}

function omitted_want(o,    path) {
  path = op_path[o]
  omit(host_place[path])
  omit(host_leads_to[path])
  omit(file_behind(path))
  fields_of(o)
  if (op_field[OMITTED_REASON] == "") return
  foresee(path " is not previewed, because " op_field[OMITTED_REASON])
  printf "" > (ENVIRON["ANSWERS"] "/unknown")
}

function omit(at) {
  omitted_at[at] = ++omitted_count
  for (; at != "/"; at = parent_of(at)) omitted_holds[at] = 1
}

function may_be_wanted(at) {
  if (spec_is_partial || at in omitted_holds) return 1
  for (; omitted_count && at != "/"; at = parent_of(at)) if (at in omitted_at) return 1
  return 0
}
