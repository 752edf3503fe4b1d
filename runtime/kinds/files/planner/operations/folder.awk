# A folder. "forced" is "true" if one that the set did not make gets the attributes too.
# Its record is "listed". folders.awk writes the records of those that the set may remove.
#
# fields FOLDER: kind relative mode forced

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

function folder_prepare(o,    path, at, entry, mode, c) {
  path = op_path[o]
  at = host_leads_to[path]
  entry = op_entry[o]
  fields_of(o)
  mode = op_field[FOLDER_MODE] == "" ? "" : octal(op_field[FOLDER_MODE])
  record("listed\t" path)
  make_folder(path, entry, owner_for(entry))
  if (at in folder_made_by) {
    c = folder_made_by[at]
    set_attributes(c, mode, owner_for(entry))
    foresee_owner(at, owner_for(entry))
    touch_entry(entry)
    if (op_field[FOLDER_FORCED] == "true") report_as(c, "created")
  } else if (host_kind[at] == "folder") {
    if (mode == "") mode = host_mode[at]
    if (at in folder_own && folder_own[at] == "folder") adjust(path, at, entry, mode, owner_for(entry))
    else if (op_field[FOLDER_FORCED] == "true") adjust(path, at, entry, mode, owner_for(entry, host_owner[at]))
  }
}
