# A preview says what the change records would do. Its spec has digests in place of content, and may lack some entries:
# see sources/digest.awk and operations/omitted.awk.

# For an owner or a group that the host lacks, and that an earlier step of the same apply may make.
function await_account(type, name) {
  preview_awaits[type, name] = 1
}

# For what comes after the changes.
function foresee(text) {
  if (looking == "preview") line("foreseen", printable(text))
}

function write_preview(    c) {
  for (c = 1; c <= change_count; c++) {
    if (!(c in change_is_unsure)) line("preview", printable(action_of(c) remarks_on(c) awaited_by(c)))
  }
  foresee_hooks()
  # For the steps that follow the set.
  if (has_changes() || (op_count && hook_runs_any)) printf "" > (ENVIRON["ANSWERS"] "/changed")
  write("preview", "preview foreseen")
}

function action_of(c,    at, path, is_new_mode) {
  at = change_place[c]
  path = change_path[c]
  if (change_action[c] == "make") return "create " path "/"
  if (change_action[c] == "unpack") return "unpack an archive into " path "/"
  if (host_kind[at] == "folder" && change_action[c] != "put") path = path "/"
  if (change_action[c] == "remove") return (change_cause[c] == "purged" ? "purge " : "remove ") path
  if (c in change_is_rewrite) return "edit " path
  if (change_verb[c] == "created") return "create " path
  if (change_action[c] == "put" && host_content[at] != change_content[c]) return "overwrite " path
  is_new_mode = change_mode[c] != host_mode[at]
  return "change " (!is_new_mode ? "owner" : change_owner[c] == host_owner[at] ? "mode" : "mode and owner") " of " path
}

function remarks_on(c,    at, notes) {
  at = change_place[c]
  notes = comma_joined(differences(c), change_note[c])
  if (host_kind[at] != "absent" && change_action[c] != "make" && change_verb[c] != "created") {
    notes = comma_joined(maker_of(at), notes)
  }
  return notes == "" ? "" : " (" notes ")"
}

# Nothing, for what is as a set left it.
function maker_of(at) {
  if (host_kind[at] == "folder" && (at in folder_own || at in claim_made_folder)) return ""
  if ((at, host_content[at]) in claim_installed) return ""
  if (!(at in node_old_content)) return "not made by the library"
  return node_old_content[at] == host_content[at] ? "" : "edited on the host"
}

function awaited_by(c,    id, user, group) {
  if (c in change_is_rewrite && host_kind[change_place[c]] != "file") return ", after " change_path[c] " exists"
  split(change_owner[c], id, ":")
  if (("user", id[OWNER_UID]) in preview_awaits) user = "the user " id[OWNER_UID]
  if (("group", id[OWNER_GID]) in preview_awaits) group = "the group " id[OWNER_GID]
  if (user != "" && group != "") return ", after " user " and " group " exist"
  return user group == "" ? "" : ", after " user group " exists"
}

function printable(text) {
  gsub(/%[01][0-9A-F]|%7F/, "?", text)
  return decoded(text)
}
