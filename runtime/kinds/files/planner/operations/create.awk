# Comes before the edits of a file that is made if it is missing.

function create_probe(o) {
  create_is_asked[op_path[o]] = spec_edits_are[op_entry[o]] == "private" ? "0600" : "0644"
  spell_folder(parent_of(op_path[o]))
}

function create_want(o) {
  need_folder(parent_of(op_path[o]))
}
