# Deciding what to install, what to remove and which commands are owed.

function group_for(entry) {
  return entry_group[entry] != "" ? entry_group[entry] : gid_named[entry_owner[entry]]
}

function chown_for(entry) {
  return "chown -h " word(uid_named[entry_owner[entry]] ":" group_for(entry))
}

# As text, because only some awks read a leading zero as octal.
function same_mode(a, b) {
  sub(/^0+/, "", a)
  sub(/^0+/, "", b)
  return a "" == b ""
}

function is_as_wanted(f,    path, entry, group) {
  path = file_path[f]
  entry = file_entry[f]
  group = decoded(group_for(entry))
  return kind[path] == "file" && digest_of[path] == digest_of[file_source[f]] &&
    same_mode(mode_of[path], file_mode[f]) && uid_of[path] + 0 == uid_named[entry_owner[entry]] + 0 &&
    (gid_of[path] "" == group || group_of[path] == group)
}

function plan_file(f,    path, entry, digest, origin) {
  path = file_path[f]
  entry = file_entry[f]
  digest = digest_of[file_source[f]]
  origin = kind[path] == "absent" || ((path in old_origin) && old_origin[path] == "created") ? "created" : "found"
  line("manifest", "file\t" path "\t" digest "\t" origin)
  if (path in old_origin) familiar[entry_path[entry]] = 1
  if (kind[path] == "file") wanted_inode[inode_of[path]] = 1
  if (kind[path] == "folder" || kind[path] == "locked") wrong("destination " path " is a folder on the host. Name a file in it, or remove it.")
  else if (kind[path] == "special") wrong("destination " path " is a device, pipe or socket on the host.")
  else if (is_as_wanted(f)) unchanged++
  else plan_install(f, path, entry, digest)
}

function plan_install(f, path, entry, digest,    folder, staging, staged) {
  folder = parent_of(path)
  staging = joined(folder, stage)
  staged = word(staging "/" name_of(path))
  if (!(folder in is_staging)) {
    is_staging[folder] = 1
    make_folder(folder)
    check_writable(folder)
    add("staging", "mkdir -m 700", word(staging))
    add("unstage", "unstage", word(staging))
    add("emptied", "rmdir", word(staging))
  }
  if (name_of(file_source[f]) == name_of(path)) add("copy", "cp", word(file_source[f]), " " word(staging))
  else line("copy", "cp " word(file_source[f]) " " staged)
  # The owner comes first, because chown clears setuid.
  add("chown", chown_for(entry), staged)
  add("chmod", "chmod " file_mode[f], staged)
  add("move", "mv -f", staged, " " word(joined(folder, ".")))
  line("restore", "restore " word(path) " " digest (kind[path] == "absent" ? "" : " " back_up(path)))
  changed[entry_path[entry]] = 1
  if (kind[path] == "absent") created++
  else updated++
  report((kind[path] == "absent" ? "created " : "updated ") path (kind[path] == "link" ? " (it was a symlink)" : ""))
}

# Returns where the copy will be.
function back_up(path,    folder) {
  folder = parent_of(path)
  if (!(folder in backups)) {
    backups[folder] = HOME "/undo/" (++backup_folders)
    add("backup_folders", "mkdir -m 700", backups[folder])
  }
  add("backup", "back_up " backups[folder], word(path))
  return word(backups[folder] "/" name_of(path))
}

function check_writable(folder) {
  if (kind[folder] == "locked") wrong("cannot write to " folder (uid == 0 ? ". Is it read-only?" : ". Set sudo: true."))
}

function make_folder(path) {
  if (kind[path] == "folder" || kind[path] == "locked") return
  if (kind[path] != "absent") return wrong(path " must be a folder, but is not one on the host. Remove it first.")
  make_folder(parent_of(path))
  check_writable(parent_of(path))
  kind[path] = "folder"
  new_folder[++new_folders] = path
  is_new[path] = 1
  add("folders", "mkdir", word(path))
}

# Folders that were there before the set keep their owner.
function plan_folder(d,    path) {
  path = folder_path[d]
  make_folder(path)
  if (path in is_new) {
    add("chown", chown_for(folder_entry[path]), word(path))
    changed[entry_path[folder_entry[path]]] = 1
  } else if (path in created_folder) add("tidy", chown_for(folder_entry[path]), word(path))
}

function plan_removal(path,    reason) {
  if (kind[path] == "absent") return
  if (path in claimed) reason = "another set has it"
  else if (kind[path] == "file" && inode_of[path] in wanted_inode) reason = "the set has it under another name"
  else if (old_origin[path] != "created") reason = "it was there before this set"
  else if (digest_of[path] != old_digest[path]) reason = "it was edited on the host"
  else if (unreadable_claims != "") {
    reason = "another set may have it, and its " unreadable_claims " cannot be read"
    line("manifest", "file\t" path "\t" old_digest[path] "\tcreated")
  }
  if (reason != "") return report("kept " path ": " reason)
  line("restore", "restore " word(path) " removed " back_up(path))
  add("remove", "rm -f", word(path))
  report("removed " path)
  removed++
  for (; path != "/"; path = parent_of(path)) if (path in folder_entry) changed[path] = 1
}

function plan_folder_removal(    i) {
  for (i = 1; i <= old_folders; i++) {
    if ((old_folder[i] in needed) && !(old_folder[i] in is_new)) line("manifest", "folder\t" old_folder[i])
  }
  for (i = 1; i <= new_folders; i++) line("manifest", "folder\t" new_folder[i])
  for (i = new_folders; i >= 1; i--) add("unmake", "remove_if_empty", word(new_folder[i]))
  for (i = old_folders; i >= 1; i--) if (!(old_folder[i] in needed)) add("tidy", "remove_if_empty", word(old_folder[i]))
}

function is_owed(id,    is_whole_set) {
  # Without a record of this machine, nobody knows what is owed.
  if (has_manifest ? old_machine != machine : returning || manifest_unreadable) return 1
  is_whole_set = id == "after" || id == "validate"
  if (is_whole_set ? created + updated + removed + new_folders > 0 : id in changed) return 1
  if (!has_manifest) return id == "validate" || id in inherited
  if (!(id in old_hook)) return is_whole_set || id in familiar
  return old_hook[id] != hook_digest[id] || (was_owed[id] && !(old_hook[id] in settled))
}

function plan_commands(    i, id, digest, owed, queued) {
  # An onChange with the same commands as afterFiles runs once, last.
  if (("after" in hook_digest) && is_owed("after")) queued[hook_digest["after"]] = 1
  for (i = 1; i <= hooks; i++) {
    id = hook_id[i]
    digest = hook_digest[id]
    owed = is_owed(id)
    line("manifest", "hook\t" id "\t" digest "\t" (owed && id != "validate" ? "owed" : "done"))
    if (!owed) continue
    if (id == "validate") line("validate", "validate " digest)
    else if (id == "after") line("after", "settle afterFiles " digest)
    else if (!(digest in queued)) {
      queued[digest] = 1
      line("onchange", "settle " word("onChange of " id) " " digest)
    }
  }
}

function write_install(    path) {
  if (manifest_unreadable) {
    line("staging", "cp " HOME "/manifest " HOME "/manifest.unreadable")
    report("warning: the set's manifest is damaged or from a newer release. Nothing is removed, and every command runs.")
  }
  report(sprintf("%d created, %d updated, %d removed, %d unchanged", created, updated, removed, unchanged))
  while ((getline path < (SCRATCH "/uploads")) > 0) if (!(path in in_use)) add("tidy", "rm -f", word(path))
  line("manifest", "machine\t" machine)
  line("header", HEADER)
  line("count", "count\t" section_size["manifest"])

  write("stage", "folders staging copy chown chmod backup_folders backup")
  write("swap", "remove move emptied")
  write("report", "report")
  write("validate", "validate")
  write("tidy", "tidy")
  write("commands", "onchange after")
  write("undo/journal", "restore unstage unmake")
  write("undo/manifest", "header manifest count")
}
