# Spec:      folder RELATIVE MODE FORCED      FORCED is "true" if a folder that the set did not make gets the attributes too
# Manifest:  listed PATH                      folders.awk writes the records of those that the set may remove

function folder_probe(o) {
  fields_of(o)
  if (F[3] != "") check_mode(F[3], op_path[o])
  probe_folder(op_path[o])
  spell_folder(op_path[o])
  probe_accounts(op_entry[o])
}

function folder_want(o) {
  need_folder(op_path[o])
}

function folder_prepare(o,    path, at, entry, mode, c) {
  path = op_path[o]
  at = leads_to[path]
  entry = op_entry[o]
  fields_of(o)
  mode = F[3] == "" ? "" : octal(F[3])
  record("listed\t" path)
  make_folder(path, entry, owner_for(entry))
  if (at in made_by_change) {
    c = made_by_change[at]
    change_mode[c] = mode
    change_owner[c] = owner_of[at] = owner_for(entry)
    changed[entry_path[entry]] = 1
    if (F[4] == "true") change_verb[c] = "created"
  } else if (kind[at] == "folder") {
    if (at in own_folder && own_folder[at] == "folder") adjust(path, at, entry, mode == "" ? mode_of[at] : mode, owner_for(entry))
    else if (F[4] == "true") adjust(path, at, entry, mode == "" ? mode_of[at] : mode, owner_for(entry, owner_of[at]))
  }
}
