# From change records to the scripts that carry them out, and to the journal that undoes them.
#
# So that a power cut leaves every file whole: staged files, backups and the journal are flushed before the first
# rename, and the renames before any command runs.

function write_install(    c, action) {
  for (c = 1; c <= changes && uid == 0; c++) {
    if (change_action[c] == "make" || change_action[c] == "adjust") note_access(change_place[c], change_mode[c], change_owner[c])
  }
  for (c = 1; c <= changes; c++) {
    action = change_action[c]
    if (action == "put") write_put(c)
    else if (action == "remove") write_removal(c)
    else if (action == "make") write_new_folder(c)
    else write_adjustment(c)
    touch_folder(action == "adjust" ? change_place[c] : parent_of(change_place[c]))
  }
  for (c = changes; c >= 1; c--) write_undoing(c)
  write_flushes()
  if (manifest_unreadable) line("staging", "cp " HOME "/manifest " HOME "/manifest.unreadable")
  report_changes()
  tidy_inbox()

  # Unpacked files that go before a flush of their whole disk are never written to it.
  write("stage", "folders staging copy backup_folders backup rewrite " (disks && !has_late ? "unpacked " : "") \
    "flush chown chmod copy_folders copies prepared")
  write("swap", "remove remove_folders late_folders late_staging late_copy late_flush late_chown late_chmod confirm move emptied " \
    "folder_owners folder_modes relabel swapped")
  write("journal", "restore unstage unmake remake restore_removed restored")
  write("report", "report")
  write_hooks()
  write("tidy", "tidy")
  write_manifest()
}

# What goes below a file that is becoming a folder can be staged only once the file has gone.
function timing_in(folder) {
  return folder in is_late ? "late_" : ""
}

function write_put(c,    at, folder, late, staging, prefix, staged, source, backup) {
  at = change_place[c]
  folder = parent_of(at)
  late = timing_in(folder)
  staging = joined(folder, stage)
  if (!(folder in is_staging)) open_staging(folder, staging, late)
  prefix = within(staging)
  staged = here(staging, name_of(at))
  source = change_source[c]
  backup = change_verb[c] == "updated" ? back_up(c) : ""
  if (c in change_is_rewrite) backup = backup " " write_rewrite(c, prefix, staged, backup)
  else if (source == "") line(late "copy", prefix "ln -s -- " word(substr(change_content[c], 6)) " " staged)
  else if (name_of(source) == name_of(at)) add(late "copy", prefix "cp -P", in_work(source), " " here(staging, ""))
  else line(late "copy", prefix "cp -P " in_work(source) " " staged)
  # The owner comes first, because chown clears setuid.
  add(late "chown", prefix "chown -h " change_owner[c], staged)
  if (change_mode[c] != "") {
    add(late "chmod", prefix "chmod " change_mode[c], staged)
    staged_file[++staged_files] = staging "/" name_of(at)
  }
  add("move", prefix "mv -f", staged, prefix == "" ? " " word(joined(folder, ".")) : " ../.")
  add("relabel", "relabel", word(at))
  line("restore", "restore " word(at) " " word(change_content[c]) " " backup)
}

function open_staging(folder, staging, late) {
  is_staging[folder] = 1
  guard_like(staging, folder)
  act(late "staging", "mkdir -m 700", staging)
  act_in_order("unstage", "unstage", staging, " 2>/dev/null || :")
  act("emptied", "rmdir", staging)
  if (!late) add("prepared", "flush", word(staging))
}

# Returns where the draft is kept, by which a rollback tells the set's edit from later ones.
function write_rewrite(c, prefix, staged, backup,    at, as_read, draft) {
  at = change_place[c]
  as_read = " " content[at] " " bare_mode(at) ":" owner_of[at] " " word(change_path[c])
  draft = HOME "/undo/draft-" c
  line("rewrite", "confirm_unchanged " backup as_read)
  line("rewrite", "mv " word(change_source[c]) " " draft)
  line("rewrite", prefix "rewrite \"$work\"/" backup " " in_work(draft) " " staged)
  line("confirm", "confirm_unchanged " word(at) as_read)
  return draft
}

function bare_mode(at,    mode) {
  mode = mode_of[at]
  sub(/^0+/, "", mode)
  return mode == "" ? 0 : mode
}

function write_removal(c,    at) {
  at = change_place[c]
  if (kind[at] == "folder") return act_in_order("remove_folders", "rmdir", at)
  line("restore_removed", "restore " word(at) " removed " back_up(c))
  act("remove", "rm -f", at)
}

function write_new_folder(c,    at) {
  at = change_place[c]
  if (at in is_vacated || parent_of(at) in is_late) is_late[at] = has_late = 1
  act(timing_in(at) "folders", "mkdir", at)
  # Closed until it has its own mode.
  if (change_mode[c] != "") change_folder(timing_in(at) "staging", "chmod 700", at)
  add("relabel", "relabel", word(at))
  write_adjustment(c)
}

# With five digits, chmod clears a folder's setgid too.
function write_adjustment(c) {
  if (change_owner[c] != "") change_folder("folder_owners", "chown -h " change_owner[c], change_place[c])
  if (change_mode[c] != "") change_folder("folder_modes", "chmod 0" change_mode[c], change_place[c])
}

function change_folder(section, command, at) {
  if (is_guarded(parent_of(at))) line(section, "inside " word(at) " " command " .")
  else add(section, command, word(at))
}

function write_undoing(c,    at) {
  at = change_place[c]
  if (change_action[c] == "make") remove_if_empty("unmake", at)
  else if (change_action[c] != "put" && kind[at] == "folder") {
    line("remake", "restore_folder " word(at) " " bare_mode(at) " " owner_of[at])
  }
}

function remove_if_empty(section, at) {
  act_in_order(section, "remove_if_empty", at, " 2>/dev/null || :")
}

# Returns where the copy will be.
function back_up(c,    at, folder, backup) {
  at = change_place[c]
  folder = parent_of(at)
  if (!(folder in backups)) {
    backups[folder] = HOME "/undo/" (++backup_folders)
    add("backup_folders", "mkdir -m 700", backups[folder])
    add("prepared", "flush", backups[folder])
  }
  act("backup", "back_up " in_work(backups[folder]), at)
  backup = word(backups[folder] "/" name_of(at))
  write_copy(c, backup)
  return backup
}

function touch_folder(folder) {
  if (!(folder in is_touched)) is_touched[touched[++touched_folders] = folder] = 1
}

function write_flushes(    i, folder, is_many) {
  is_many = staged_files > 20
  for (i = 1; i <= staged_files && !is_many; i++) {
    add(timing_in(parent_of(parent_of(staged_file[i]))) "flush", "flush", word(staged_file[i]))
  }
  for (i = 1; i <= touched_folders; i++) {
    folder = touched[i]
    add("restored", "flush_restored", word(folder))
    if (folder in is_vacated && !(folder in made_by_change)) continue
    add("swapped", "flush", word(folder))
    if (is_many && !(folder in made_by_change)) flush_disk_of(folder)
  }
  add("prepared", "flush", HOME "/undo/journal " HOME "/undo/manifest " HOME "/undo/wanted " HOME "/undo " HOME " sets")
  if (uploads) line("prepared", "wait $inbox_flush")
}

function flush_disk_of(folder,    disk) {
  disk = inode_of[folder]
  sub(/\..*/, "", disk)
  if (disk in is_flushed) return
  is_flushed[disk] = ++disks
  add("flush", "flush_disks", word(folder))
  if (has_late) add("late_flush", "flush_disks", word(folder))
}
