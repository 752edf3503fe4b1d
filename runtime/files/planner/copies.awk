# Which old files outlast the commit: those that were edited on the host, and those that were there before the set.

function plan_copies(    c, at, room) {
  room = 100 * 1024 * 1024
  for (c = 1; c <= change_count; c++) {
    at = change_place[c]
    if (change_action[c] != "remove" && change_verb[c] != "updated") continue
    if (host_kind[at] != "file" && host_kind[at] != "link") continue
    if (change_action[c] == "put" && host_content[at] == change_content[c]) continue
    if (c in change_is_rewrite) {
      if (at in edit_was_made || !(change_path[c] in edit_is_wanted)) continue
    } else if (at in node_old_content) {
      if (host_content[at] != "" && host_content[at] != node_old_content[at]) copy_kind[c] = "edited"
      continue
    } else if ((at, host_content[at]) in claim_installed || (change_action[c] == "remove" && !is_first_apply())) continue
    if (host_size[at] > room) add_note(c, "no copy is kept, past the limit of 100 MiB for one apply")
    else {
      copy_kind[c] = "found"
      room -= host_size[at]
    }
  }
}

# A manifest that only holds debts, or that came with the machine's image, does not count.
function is_first_apply() {
  return manifest_machine != spec_machine
}

function write_copy(c, backup,    folder, copy, reason) {
  if (!(c in copy_kind)) return
  folder = word(work_set_folder "/undo/" copy_kind[c] parent_of(change_place[c]))
  if (!(folder in copy_has_folder)) add("copy_folders", "make_private_folders", folder)
  if (!copy_count++) line("prepared", "flush_disks " work_set_folder)
  copy_has_folder[folder] = 1
  add("copies", "back_up " folder, backup)
  # Only the commit puts it there.
  copy = encoded(ENVIRON["WORK"]) "/" work_set_folder "/" copy_kind[c] "/" started change_place[c]
  reason = copy_kind[c] == "edited" ? "edited on the host" : "there before this set"
  add("tidy", "printf '%s\\n'", word("saved " change_path[c] " (it was " reason "; that version is in " copy ")"))
}
