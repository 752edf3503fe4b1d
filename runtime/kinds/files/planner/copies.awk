# Which old files outlast the commit: those that were edited on the host, and those that were there before the set.
#
# Releases before 0.4 committed a change before its hooks ran. While those are owed, their record "replaced" says what the
# change took the place of, so that a revert can put that back.
#
# fields REPLACED_RECORD: kind path copy digest mode owner replacement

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
    } else if ((at, host_content[at]) in claim_installed || (change_action[c] == "remove" && !is_first_removal(c))) continue
    if (host_size[at] > room && change_cause[c] == "purged") {
      return wrong("the first purge of a folder keeps copies, and " change_path[c] " is past the limit of 100 MiB for one apply. Exclude what is to stay, and remove the rest by hand.")
    }
    if (host_size[at] > room) add_note(c, "no copy is kept, past the limit of 100 MiB for one apply")
    else {
      copy_kind[c] = "found"
      room -= host_size[at]
    }
  }
}

# A manifest that only holds debts, or that came with the machine's image, does not count.
function is_first_removal(c) {
  return manifest_machine != spec_machine || (change_cause[c] == "purged" && is_first_purge(change_place[c]))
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

function is_unsettled(r) {
  return "after" in manifest_owes || is_owed_for(record_path[r], manifest_owes)
}

function replaced_recall(r) {
  if (!is_unsettled(r)) return
  fields_of_record(r)
  probe(record_path[r])
  take_checksum(record_field[REPLACED_RECORD_COPY])
}

function replaced_drop(r,    path, at, copy, digest, c) {
  if (!is_unsettled(r) || spec_is_partial) return
  path = record_path[r]
  at = host_place[path]
  if (at in node_wanted || path in edit_draft_of || path in omitted_as_spelled) return record(record_text[r])
  fields_of_record(r)
  copy = record_field[REPLACED_RECORD_COPY]
  digest = record_field[REPLACED_RECORD_DIGEST] ""
  if (at in claim_on_node || at in claim_to_edit || checksum_of[copy] != digest) return
  if (host_content[at] != record_field[REPLACED_RECORD_REPLACEMENT] "" && host_content[at] != had_at(at)) return
  if (host_content[at] == "") return
  c = put(path, at, 0, digest, copy, record_field[REPLACED_RECORD_MODE], record_field[REPLACED_RECORD_OWNER])
  if (c) add_note(c, "back as it was before the change that failed")
  forget_kept(at)
}
