# A part of a file. The survey makes a draft of each file, with all its edits. What is left to plan is one change of
# content. The form is "line", "block", "remove", "replace" or "setting". A text, a pattern or an anchor is in base64, and
# a side is "before" or "after". A removal and a replacement have the fields of a line.
#
# fields EDIT: kind relative form text
# fields LINE: kind relative form text pattern side anchor
# fields BLOCK: kind relative form text name comment side anchor
# fields SETTING: kind relative form text key separator section name
# fields LINE_RECORD: kind path digest
# fields BLOCK_RECORD: kind path name comment digest
# fields SETTING_RECORD: kind path name unused digest
# fields EDITED_RECORD: kind place

function edit_probe(o,    path, form, side, anchor, words) {
  path = op_path[o]
  fields_of(o)
  form = op_field[EDIT_FORM]
  if (form == "block") {
    side = op_field[BLOCK_SIDE]
    anchor = op_field[BLOCK_ANCHOR]
    words = word(op_field[BLOCK_NAME]) " " word(op_field[BLOCK_COMMENT])
    edit_has_block[path, op_field[BLOCK_NAME], op_field[BLOCK_COMMENT]] = edit_has_block_name[path, op_field[BLOCK_NAME]] = 1
  } else if (form == "setting") {
    words = word(op_field[SETTING_KEY]) " " word(op_field[SETTING_SEPARATOR]) " " word(op_field[SETTING_SECTION])
  } else {
    side = op_field[LINE_SIDE]
    anchor = op_field[LINE_ANCHOR]
    if (form != "line" || op_field[LINE_PATTERN] != "") words = decoded_file("pattern-" o, op_field[LINE_PATTERN])
  }
  edit_words[o] = word(side) " " (side == "" ? "''" : decoded_file("anchor-" o, anchor)) " " form " " \
    decoded_file("edit-" o, op_field[EDIT_TEXT]) " " words
  if (form == "line" || form == "setting") edit_is_spelled[path, spelling_of(form)] = 1
  line("edit", edit_call(path, op_entry[o], o) " " edit_words[o])
  take_checksum(notes_of(o) ".old")
  take_checksum(notes_of(o) ".new")
  edit_is_wanted[path] = 1
  if (side != "" || (form != "line" && form != "block")) edit_needs_trial[path] = 1
}

# The edits of a file follow each other in the spec. Plain lines and blocks settle by their nature.
function write_trials(    o, path, draft) {
  for (o = 1; o <= op_count; o++) {
    path = op_path[o]
    if (op_kind[o] != "edit" || !(path in edit_needs_trial)) continue
    draft = edit_draft_of[path]
    if (!((o - 1) in edit_words) || op_path[o - 1] != path) line("trials", "begin_trial " word(draft) " " word(path))
    line("trials", "edit " word(draft ".trial") " " word(path) " '' " edit_words[o])
    if (!((o + 1) in edit_words) || op_path[o + 1] != path) line("trials", "end_trial " word(draft) " " word(path))
  }
}

function decoded_file(name, base64) {
  return word(open_source("decode", spill(name, base64)))
}

function notes_of(o) {
  return scratch_file("notes-" o)
}

function block_recall(r) {
  probe(record_path[r])
  fields_of_record(r)
  edit_had[record_path[r] " block " record_field[BLOCK_RECORD_NAME]] = record_field[BLOCK_RECORD_DIGEST] ""
}

function setting_recall(r) {
  fields_of_record(r)
  edit_had[record_path[r] " setting " record_field[SETTING_RECORD_NAME]] = record_field[SETTING_RECORD_DIGEST] ""
}

function line_recall(r) {
  fields_of_record(r)
  edit_had[record_path[r] " line " record_field[LINE_RECORD_DIGEST]] = "kept"
}

function edited_recall(r) {
  edit_was_made[record_path[r]] = 1
}

function block_release(r,    path, name, comment) {
  path = record_path[r]
  fields_of_record(r)
  name = record_field[BLOCK_RECORD_NAME]
  comment = record_field[BLOCK_RECORD_COMMENT]
  if ((path, name, comment) in edit_has_block || spec_is_partial || path in omitted_as_spelled) return
  if (("block", path, name) in claim_as_spelled && !((path, name) in edit_has_block_name)) return
  line("edit", edit_call(path, 0, 0) " '' '' block /dev/null " word(name) " " word(comment))
}

function edit_call(path, entry, o,    draft) {
  if (!(path in edit_draft_of)) {
    edit_draft_path[++edit_draft_count] = path
    draft = edit_draft_of[path] = scratch_file("draft-" edit_draft_count)
    edit_draft_entry[path] = entry
    probe(path)
    probe_route(path)
    line("open", "open_for_edit " word(path) " " word(draft) (path in create_is_asked ? " create" : ""))
    take_checksum(draft)
  }
  return "edit " word(edit_draft_of[path]) " " word(path) " " word(notes_of(o))
}

function file_behind(path) {
  return host_kind[host_place[path]] == "link" && path in trust_route_end ? trust_route_end[path] : host_place[path]
}

function edit_want(o,    path, old, new, part, subject, n) {
  path = op_path[o]
  claim_for_edit(host_place[path])
  claim_for_edit(file_behind(path))
  fields_of(o)
  old = checksum_of[notes_of(o) ".old"]
  new = checksum_of[notes_of(o) ".new"]
  if (op_field[EDIT_FORM] == "block") {
    record("block\t" path "\t" op_field[BLOCK_NAME] "\t" op_field[BLOCK_COMMENT] "\t" new)
    part = " block " op_field[BLOCK_NAME]
    subject = "the block \"" op_field[BLOCK_NAME] "\" of " path " other content"
    if (new != "") check_agreement(host_place[path] part, subject, new, old, edit_had[path part])
  } else if (op_field[EDIT_FORM] == "setting") {
    record("setting\t" path "\t" op_field[SETTING_NAME] "\t\t" new)
    record_made(o, "setting " op_field[SETTING_NAME], op_field[SETTING_SECTION])
    part = " setting " op_field[SETTING_NAME]
    subject = op_field[SETTING_KEY] " in " path " another value"
    if (new != "") check_agreement(host_place[path] part, subject, new, old, edit_had[path part])
  } else if (op_field[EDIT_FORM] == "line") {
    record("line\t" path "\t" new)
    record_made(o, "line " new, "")
    if (old != new) check_line_is_free(path, old)
  }
  for (n = 1; (notes_of(o) ".lost-" n) in checksum_of; n++) check_line_is_free(path, checksum_of[notes_of(o) ".lost-" n])
}

function check_line_is_free(path, digest) {
  check_agreement(host_place[path] " line " digest, path " a line that this one would replace", "replaced", "kept",
    edit_had[path " line " digest])
}

function edit_prepare(o) {
  plan_drafts()
}

function block_drop(r) {
  plan_drafts()
}

function plan_drafts(    path, found) {
  while (edit_drafts_planned < edit_draft_count) {
    path = edit_draft_path[++edit_drafts_planned]
    found = answer("edits")
    if (path in edit_is_wanted && is_unpacked(file_behind(path))) refuse_edit_of_member(path, found)
    else if (found == "file") plan_draft(path, file_behind(path))
    else if (found == "new") plan_new_file(path, host_place[path])
    else if (found == "unreadable") wrong("cannot read " path ", which is to be edited. Set sudo: true.")
    else if (found == "binary") wrong(path " has NUL bytes, so it is not text that can be edited. Is it saved as UTF-16?")
    else if (path in edit_is_wanted && looking == "drift") line("drift", path "\tremoved")
    else if (path in edit_is_wanted && looking == "preview") await_file(path)
    else if (path in edit_is_wanted) {
      wrong(path " is to be edited, but there is no such file. Install what provides it first.")
    }
  }
}

function is_unpacked(at) {
  return at in node_wanted && node_wanted[at] in archive_is_member
}

function refuse_edit_of_member(path, found) {
  if (found == "file") read_drafted(file_behind(path))
  wrong(path " comes from an archive. " instead_of_editing())
}

function instead_of_editing() {
  return "No set can edit what a set installs or unpacks. Give the whole file in files, and leave it out of any archive with exclude."
}

function plan_new_file(path, at,    draft, c) {
  if (at in node_wanted || at in edit_is_draft || at in folder_is_needed) return wrong("destination " path " is given twice.")
  edit_is_draft[at] = 1
  check_not_wanted_by_sibling(path, at, "edit", 1)
  record("edited\t" at)
  draft = edit_draft_of[path]
  c = put(path, at, edit_draft_entry[path], checksum_of[draft], draft, create_is_asked[path], new_owner_for(0, parent_of(at)))
  if (c && is_closed(change_mode[c])) add_note(c, "an edit is private or sensitive, so it has mode 0600. If another user must read it, give permissions")
}

# An earlier step of the same apply may provide it.
function await_file(path) {
  mark_as_rewrite(change("put", path, host_place[path]))
  touch_entry(edit_draft_entry[path])
}

function plan_draft(path, at,    draft, c) {
  draft = edit_draft_of[path]
  read_drafted(at)
  if (at in node_wanted || at in edit_is_draft) {
    if (path in edit_is_wanted) wrong("destination " path " is given twice.")
    return
  }
  if (!(path in edit_is_wanted) && (at in change_vacates || doubt_about(path) != "")) return
  edit_is_draft[at] = 1
  claim_for_edit(at)
  if (path in edit_is_wanted) {
    check_not_wanted_by_sibling(path, at, "edit", host_content[at] != checksum_of[draft])
    record("edited\t" at)
  }
  if (uid != 0 && user_in(host_owner[at]) != uid) wrong("only root can edit " path " and keep its owner. Set sudo: true.")
  if (spec_edits_are[edit_draft_entry[path]] == "private" && host_content[at] != checksum_of[draft]) refuse_open_file(path, at)
  c = put(path, at, edit_draft_entry[path], checksum_of[draft], draft, host_mode[at], host_owner[at])
  if (c) mark_as_rewrite(c)
  know_hook(path)
}

# To close it unasked could break what reads it, as with /etc/hosts.
function refuse_open_file(path, at,    above) {
  if (is_closed(host_mode[at]) || permitted_mode(at, "file", "none") != "none") return
  for (above = parent_of(at); above != "/"; above = parent_of(above)) if (host_mode[above] ~ /[0246]$/) return
  wrong("an edit of " path " is private or sensitive, and every user can read that file. Give it permissions with a mode: \"0600\", or \"" host_mode[at] "\" if that is right.")
}
