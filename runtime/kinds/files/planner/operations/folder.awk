# A folder. "forced" is "true" if one that the set did not make gets the attributes too, and "private" if
# the local folder is closed to others.
# Its record is "listed". folders.awk writes the records of those that the set may remove.
#
# fields FOLDER: kind relative mode forced private

function folder_probe(o) {
  fields_of(o)
  if (op_field[FOLDER_MODE] != "") check_mode(op_field[FOLDER_MODE], op_path[o])
  probe_folder(op_path[o])
  spell_folder(op_path[o])
  probe_accounts(op_entry[o])
}

function folder_want(o) {
  list_folder(op_path[o], op_entry[o])
}

function folder_prepare(o,    path, at, entry, mode, owner, c) {
  path = op_path[o]
  at = host_leads_to[path]
  entry = op_entry[o]
  fields_of(o)
  mode = op_field[FOLDER_MODE] == "" ? "" : octal(op_field[FOLDER_MODE])
  record("listed\t" path)
  make_folder(path, entry, owner_for(entry))
  if (at in folder_made_by) {
    c = folder_made_by[at]
    owner = new_owner_for(entry, parent_of(at))
    if (mode == "" && op_field[FOLDER_PRIVATE] != "") mode = (group_passed_on_by(at) == "" ? 0 : 2) (entry_group[entry] == "" ? 700 : 750)
    set_attributes(c, mode, owner)
    foresee_owner(at, owner)
    touch_entry(entry)
    if (op_field[FOLDER_FORCED] == "true") report_as(c, "created")
  } else if (host_kind[at] == "folder" && ((at in folder_own && folder_own[at] == "folder") || op_field[FOLDER_FORCED] == "true")) {
    if (mode == "") mode = host_mode[at]
    owner = owner_for(entry, host_owner[at])
    adjust(path, at, entry, mode, owner)
  } else return
  foresee_passing_on(at, mode == "" ? group_passed_on_by(at) != "" : mode ~ /^[2367]/, owner)
}
