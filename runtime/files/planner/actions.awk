# From change records to the scripts that carry them out, and to the journal that undoes them.
#
# So that a power cut leaves every file whole: staged files, backups and the journal are flushed before the first
# rename, and the renames before any command runs.

function write_install(    c, action) {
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
  write("stage", "folders staging copy rewrite " (disks && !has_late ? "unpacked " : "") "flush chown chmod backup_folders backup copies prepared")
  write("swap", "remove remove_folders late_folders late_staging late_copy late_flush late_chown late_chmod move emptied " \
    "folder_owners folder_modes relabel swapped")
  write("journal", "restore unstage unmake remake restore_removed restored")
  write("report", "report")
  write("tidy", "tidy")
  write_hooks()
  write_manifest()
}

# What goes below a file that is becoming a folder can be staged only once the file has gone.
function timing_in(folder) {
  return folder in is_late ? "late_" : ""
}

function write_put(c,    at, folder, late, staging, staged, source) {
  at = change_place[c]
  folder = parent_of(at)
  late = timing_in(folder)
  staging = joined(folder, stage)
  staged = word(staging "/" name_of(at))
  source = change_source[c]
  if (!(folder in is_staging)) {
    is_staging[folder] = 1
    add(late "staging", "mkdir -m 700", word(staging))
    add("unstage", "unstage", word(staging))
    add("emptied", "rmdir", word(staging))
    if (!late) add("prepared", "flush", word(staging))
  }
  if (c in change_is_rewrite) {
    # By way of a copy, which has the file's ACLs and other attributes.
    line("rewrite", "cp -a " word(at) " " staged "; chmod u+w " staged "; cat " word(source) " >" staged)
  } else if (source == "") line(late "copy", "ln -s -- " word(substr(change_content[c], 6)) " " staged)
  else if (name_of(source) == name_of(at)) add(late "copy", "cp -P", word(source), " " word(staging))
  else line(late "copy", "cp -P " word(source) " " staged)
  # The owner comes first, because chown clears setuid.
  add(late "chown", "chown -h " change_owner[c], staged)
  if (change_mode[c] != "") {
    add(late "chmod", "chmod " change_mode[c], staged)
    staged_file[++staged_files] = staging "/" name_of(at)
  }
  add("move", "mv -f", staged, " " word(joined(folder, ".")))
  add("relabel", "relabel", word(at))
  line("restore", "restore " word(at) " " word(change_content[c]) (change_verb[c] == "updated" ? " " back_up(at) : ""))
  if (was_edited(c)) keep_copy(at)
}

function write_removal(c,    at) {
  at = change_place[c]
  if (kind[at] == "folder") return add("remove_folders", "rmdir", word(at))
  line("restore_removed", "restore " word(at) " removed " back_up(at))
  add("remove", "rm -f", word(at))
}

function write_new_folder(c,    at) {
  at = change_place[c]
  if (at in is_vacated || parent_of(at) in is_late) is_late[at] = has_late = 1
  add(timing_in(at) "folders", "mkdir", word(at))
  # Closed until it has its own mode.
  if (change_mode[c] != "") add(timing_in(at) "staging", "chmod 700", word(at))
  add("relabel", "relabel", word(at))
  write_adjustment(c)
}

# With five digits, chmod clears a folder's setgid too.
function write_adjustment(c) {
  if (change_owner[c] != "") add("folder_owners", "chown -h " change_owner[c], word(change_place[c]))
  if (change_mode[c] != "") add("folder_modes", "chmod 0" change_mode[c], word(change_place[c]))
}

function write_undoing(c,    at, mode) {
  at = change_place[c]
  if (change_action[c] == "make") add("unmake", "remove_if_empty", word(at))
  else if (change_action[c] != "put" && kind[at] == "folder") {
    mode = mode_of[at]
    sub(/^0+/, "", mode)
    line("remake", "restore_folder " word(at) " " (mode == "" ? 0 : mode) " " owner_of[at])
  }
}

# Returns where the copy will be.
function back_up(at,    folder) {
  folder = parent_of(at)
  if (!(folder in backups)) {
    backups[folder] = HOME "/undo/" (++backup_folders)
    add("backup_folders", "mkdir -m 700", backups[folder])
    add("prepared", "flush", backups[folder])
  }
  add("backup", "back_up " backups[folder], word(at))
  return word(backups[folder] "/" name_of(at))
}

function keep_copy(at,    folder) {
  folder = word(HOME "/undo/edited" parent_of(at))
  if (!(folder in has_copies)) line("copies", "(umask 077; mkdir -p " folder ")")
  has_copies[folder] = 1
  add("copies", "cp", word(at), " " folder)
  add("prepared", "flush", word(HOME "/undo/edited" at))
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
