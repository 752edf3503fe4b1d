# From change records to the scripts that carry them out, and to the journal that undoes them.
#
# So that a power cut leaves every file whole, and nothing that the journal does not know of: the journal is flushed before
# the first folder is made, staged files and backups before the first rename, and the renames before any command runs.

function write_install(    c, action) {
  for (c = 1; c <= change_count && uid == 0; c++) {
    if (change_action[c] == "make" || (change_action[c] == "adjust" && host_kind[change_place[c]] == "folder")) {
      note_access(change_place[c], change_mode[c], change_owner[c])
    }
  }
  for (c = 1; c <= change_count; c++) {
    action = change_action[c]
    if (action == "put") write_put(c)
    else if (action == "remove") write_removal(c)
    else if (action == "make") write_new_folder(c)
    else if (host_kind[change_place[c]] == "file") write_file_adjustment(c)
    else write_adjustment(c)
    touch_folder(action == "adjust" && host_kind[change_place[c]] == "folder" ? change_place[c] : parent_of(change_place[c]))
  }
  for (c = change_count; c >= 1; c--) write_undoing(c)
  write_flushes()
  if (manifest_unreadable) line("staging", "cp " work_set_folder "/manifest " work_set_folder "/manifest.unreadable")
  report_changes()
  tidy_inbox()

  # Unpacked files that go before a flush of their whole disk are never written to it.
  write("staging", "journalled folders staging backup_folders backup acls copy rewrite " \
    (action_disk_count && !action_has_late ? "unpacked " : "") "flush chown chmod copy_folders copies lent prepared")
  write("swap", "remove remove_folders late_folders late_staging late_copy late_flush late_chown late_chmod " \
    "confirm move emptied file_owners file_modes folder_owners folder_modes relabel swapped")
  write("journal", "restore unstage unmake remake restore_attributes restore_removed restored")
  write("report", "report holders")
  if (job_has("confirmed")) write_places()
  write_hooks()
  write("prune", "prune")
  write("tidy", "tidy")
  write_manifest()
}

# For engine/way-in.awk.
function write_places(    c, file) {
  file = ENVIRON["ANSWERS"] "/places"
  for (c = 1; c <= change_count; c++) print "changed\t" change_path[c] "\nchanged\t" change_place[c] > file
  close(file)
}

# What goes below a file that is becoming a folder can be staged only once the file has gone.
function timing_in(folder) {
  return folder in action_is_late ? "late_" : ""
}

function write_put(c,    at, folder, late, staging, prefix, staged, source, backup) {
  at = change_place[c]
  folder = parent_of(at)
  late = timing_in(folder)
  staging = joined(folder, staging_name)
  if (!(folder in action_is_staging)) open_staging(folder, staging, late)
  prefix = within(staging)
  staged = here(staging, name_of(at))
  source = change_source[c]
  backup = change_verb[c] == "updated" ? back_up(c) : ""
  if (c in change_keeps_acl) add("acls", prefix "copy_acls " here(staging, ""), "\"$work\"/" backup)
  if (c in change_is_rewrite) backup = backup " " write_rewrite(c, prefix, staged, backup)
  else if (source == "") line(late "copy", prefix "ln -s -- " word(substr(change_content[c], 6)) " " staged)
  else if (name_of(source) == name_of(at)) add(late "copy", prefix "cp -P", in_work(source), " " here(staging, ""))
  else line(late "copy", prefix "cp -P " in_work(source) " " staged)
  # The owner comes first, because chown clears setuid. One run's files get one time, or make would rebuild some at random.
  add(late "chown", prefix "chown -h " change_owner[c], staged)
  if (change_mode[c] != "") {
    add(late "chmod", prefix "chmod " change_mode[c], staged)
    if (change_count > 1) add(late "chown", prefix "touch -c -r " in_work(work_set_folder "/undo/journal"), staged)
    action_staged_file[++action_staged_count] = staging "/" name_of(at)
  }
  add("move", prefix "mv -f", staged, prefix == "" ? " " word(joined(folder, ".")) : " ../.")
  add("relabel", "relabel", word(at))
  if (c in change_is_rewrite || change_content[c] ~ /^link:/) line("restore", restoring(at, change_content[c], backup))
  else write_restoring("restore", at, change_content[c], backup)
}

function restoring(at, installed, backup) {
  return "restore " word(at) " " word(installed) " " backup
}

# A batch takes only names that sha256sum prints as they are.
function write_restoring(section, at, installed, backup,    folder) {
  if (name_of(at) ~ /%(0A|0D|5C)/) return line(section, restoring(at, installed, backup))
  folder = parent_of(at)
  add(section, "restore_files " word(folder) " " word(backup == "" ? "" : action_backup_of[folder]), word(installed) " " word(name_of(at)))
}

function open_staging(folder, staging, late) {
  action_is_staging[folder] = 1
  guard_like(staging, folder)
  act(late "staging", "mkdir -m 700", staging)
  act_in_order("unstage", "unstage", staging, " 2>/dev/null || :")
  act("emptied", "rmdir", staging)
  if (!late) add("prepared", "flush", word(staging))
}

# Returns where the draft is kept, by which a rollback tells the set's edit from later ones.
function write_rewrite(c, prefix, staged, backup,    at, as_read, draft) {
  at = change_place[c]
  as_read = " " host_content[at] " " bare_mode(at) ":" host_owner[at] " " word(change_path[c])
  draft = work_set_folder "/undo/draft-" c
  line("rewrite", "confirm_unchanged " backup as_read)
  line("rewrite", "mv " word(change_source[c]) " " draft)
  line("rewrite", prefix "rewrite \"$work\"/" backup " " in_work(draft) " " staged)
  line("confirm", "confirm_unchanged " word(at) as_read)
  return draft
}

function bare_mode(at,    mode) {
  mode = host_mode[at]
  sub(/^0+/, "", mode)
  return mode == "" ? 0 : mode
}

function write_removal(c,    at) {
  at = change_place[c]
  if (host_kind[at] == "folder") return act_in_order("remove_folders", "rmdir", at)
  write_restoring("restore_removed", at, "removed", back_up(c))
  act("remove", "rm -f", at)
}

function write_new_folder(c,    at) {
  at = change_place[c]
  if (at in change_vacates || parent_of(at) in action_is_late) action_is_late[at] = action_has_late = 1
  act(timing_in(at) "folders", "mkdir", at)
  # Closed until it has its own mode.
  if (change_mode[c] != "") change_folder(timing_in(at) "staging", "chmod 700", at)
  add("relabel", "relabel", word(at))
  write_adjustment(c)
}

# With five digits, chmod clears a folder's setgid too.
function write_adjustment(c) {
  if (change_owner[c] != "") change_folder("folder_owners", "set_owner " change_owner[c], change_place[c])
  if (change_mode[c] != "") change_folder("folder_modes", "set_mode 0" change_mode[c], change_place[c])
}

# In place: the file may be large, or open.
function write_file_adjustment(c,    at, folder, setter, as_it_was) {
  at = change_place[c]
  folder = parent_of(at)
  setter = is_guarded(folder) ? "chmod_files" : "set_mode"
  if (change_owner[c] != host_owner[at]) act_unless_gone("file_owners", "set_owner " change_owner[c], at)
  if (change_mode[c] != host_mode[at] || change_mode[c] !~ /^0/) act_unless_gone("file_modes", setter " " change_mode[c], at)
  as_it_was = word(folder) " " host_mode[at] " " host_owner[at] " " setter
  if (is_lent(c)) write_loan(at, as_it_was)
  else add("restore_attributes", "restore_attributes " as_it_was " ''", word("./" name_of(at)))
  if (!(disk_of(folder) in action_is_adjusted)) add("swapped", "flush_disks", word(folder))
  action_is_adjusted[disk_of(folder)] = 1
}

function act_unless_gone(section, head, at,    folder) {
  folder = parent_of(at)
  add(section, (is_guarded(folder) ? "inside_unless_gone " word(folder) " " : "") head, here(folder, name_of(at)))
}

# Whether the change lets a user write to the file who could not before.
function is_lent(c,    at, user, group) {
  at = change_place[c]
  user = user_in(change_owner[c])
  group = group_in(change_owner[c])
  if (user != user_in(host_owner[at]) && is_stranger(user)) return 1
  if (change_mode[c] ~ /[2367]$/ && host_mode[at] !~ /[2367]$/) return 1
  return change_mode[c] ~ /[2367].$/ && (host_mode[at] !~ /[2367].$/ || host_owner[at] !~ ":" group "$")
}

# The contents are noted in short lists, so that an undo never searches a long one.
function write_loan(at, as_it_was,    list) {
  if (action_loans[as_it_was]++ % 100 == 0) {
    action_loan_list[as_it_was] = "lent-" ++action_loan_list_count
    add("prepared", "flush", work_set_folder "/undo/" action_loan_list[as_it_was])
  }
  list = action_loan_list[as_it_was]
  add("lent", "inside_unless_gone " word(parent_of(at)) " note_contents " list " " host_mode[at], word("./" name_of(at)))
  add("restore_attributes", "restore_attributes " as_it_was " " list, word("./" name_of(at)))
}

function change_folder(section, command, at) {
  if (is_guarded(parent_of(at))) line(section, "inside_unless_gone " word(at) " " command " .")
  else add(section, command, word(at))
}

function write_undoing(c,    at) {
  at = change_place[c]
  if (change_action[c] == "make") remove_if_empty("unmake", at)
  else if (change_action[c] != "put" && host_kind[at] == "folder") {
    line("remake", "restore_folder " word(at) " " bare_mode(at) " " host_owner[at])
  }
}

function remove_if_empty(section, at) {
  act_in_order(section, "remove_if_empty", at, " 2>/dev/null || :")
}

# Returns where the copy will be.
function back_up(c,    at, folder, backup) {
  at = change_place[c]
  folder = parent_of(at)
  if (!(folder in action_backup_of)) {
    action_backup_of[folder] = work_set_folder "/undo/" (++action_backup_count)
    add("backup_folders", "mkdir -m 700", action_backup_of[folder])
    add("prepared", "flush", action_backup_of[folder])
  }
  act("backup", "back_up " in_work(action_backup_of[folder]), at)
  backup = word(action_backup_of[folder] "/" name_of(at))
  write_copy(c, backup)
  return backup
}

function touch_folder(folder) {
  if (!(folder in action_is_touched)) action_is_touched[action_touched[++action_touched_count] = folder] = 1
}

function write_flushes(    i, folder, is_many, undo) {
  is_many = action_staged_count > 20
  for (i = 1; i <= action_staged_count && !is_many; i++) {
    add(timing_in(parent_of(parent_of(action_staged_file[i]))) "flush", "flush", word(action_staged_file[i]))
  }
  for (i = 1; i <= action_touched_count; i++) {
    folder = action_touched[i]
    add("restored", "flush_restored", word(folder))
    if (folder in change_vacates && !(folder in folder_made_by)) continue
    add("swapped", "flush", word(folder))
    if (is_many && !(folder in folder_made_by)) flush_disk_of(folder)
  }
  undo = work_set_folder "/undo"
  add(change_count ? "journalled" : "prepared", "flush", undo "/journal " undo " " work_set_folder " sets")
  add("prepared", "flush", undo "/manifest " undo "/wanted " undo)
  if (inbox_count) line("prepared", "wait $inbox_flush")
}

# What only a listing has seen is on the disk of the folder that was listed.
function disk_of(folder,    disk) {
  while (!(folder in host_inode) && folder != "/") folder = parent_of(folder)
  disk = host_inode[folder]
  sub(/\..*/, "", disk)
  return disk
}

function flush_disk_of(folder,    disk) {
  disk = disk_of(folder)
  if (disk in action_is_flushed) return
  action_is_flushed[disk] = ++action_disk_count
  add("flush", "flush_disks", word(folder))
  if (action_has_late) add("late_flush", "flush_disks", word(folder))
}
