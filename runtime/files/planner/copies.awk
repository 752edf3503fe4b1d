# Which old files outlast the commit: those that were edited on the host, and those that were there before the set.

function plan_copies(    c, at, room) {
  room = 100 * 1024 * 1024
  for (c = 1; c <= changes; c++) {
    at = change_place[c]
    if (change_action[c] != "remove" && change_verb[c] != "updated") continue
    if ((kind[at] != "file" && kind[at] != "link") || (change_action[c] == "put" && content[at] == change_content[c])) continue
    if (c in change_is_rewrite) {
      if (at in was_edited_by_set || !(change_path[c] in is_edit_wanted)) continue
    } else if (at in old_content) {
      if (content[at] != "" && content[at] != old_content[at]) copy_kind[c] = "edited"
      continue
    } else if ((at, content[at]) in installed_by_a_set || (change_action[c] == "remove" && !is_first_apply())) continue
    if (size_of[at] > room) change_note[c] = listing(change_note[c], "no copy is kept, past the limit of 100 MiB for one apply")
    else {
      copy_kind[c] = "found"
      room -= size_of[at]
    }
  }
}

# A manifest that only holds debts, or that came with the machine's image, does not count.
function is_first_apply() {
  return old_machine != machine
}

function write_copy(c, backup,    folder) {
  if (!(c in copy_kind)) return
  folder = word(HOME "/undo/" copy_kind[c] parent_of(change_place[c]))
  if (!(folder in has_copies)) add("copy_folders", "make_private_folders", folder)
  if (!copy_folders++) line("prepared", "flush_disks " HOME)
  has_copies[folder] = 1
  add("copies", "back_up " folder, backup)
  # Only the commit puts it there.
  add("tidy", "printf '%s\\n'", word("saved " change_path[c] " (it was " (copy_kind[c] == "edited" ? "edited on the host" : "there before this set") \
    "; that version is in " encoded(ENVIRON["WORK"]) "/" HOME "/" copy_kind[c] "/" started change_place[c] ")"))
}
