# Comes before the edits of a file that is made if it is missing.
#
# fields CREATE: kind relative private

function create_probe(o) {
  fields_of(o)
  create_is_asked[op_path[o]] = op_field[CREATE_PRIVATE] == "private" ? "0600" : "0644"
  spell_folder(parent_of(op_path[o]))
}

function create_want(o) {
  need_folder(parent_of(op_path[o]))
}
