# Spec:      edit RELATIVE line BASE64 PATTERN_BASE64
#            edit RELATIVE block BASE64 NAME COMMENT
# Manifest:  block PATH NAME COMMENT DIGEST      line PATH DIGEST      edited PLACE
#
# The survey makes a draft of each file, with all its edits. What is left to plan is one change of content.

function edit_probe(o,    path, call) {
  path = op_path[o]
  fields_of(o)
  call = edit_call(path, op_entry[o], o) " " F[3] " " word(open_source("decode", spill("edit-" o, F[4])))
  if (F[3] == "block") {
    call = call " " word(F[5]) " " word(F[6])
    has_block[path, F[5], F[6]] = has_block_name[path, F[5]] = 1
  } else if (F[5] != "") call = call " " word(open_source("decode", spill("pattern-" o, F[5])))
  line("edit", call)
  weigh(notes_of(o) ".old")
  weigh(notes_of(o) ".new")
  is_edit_wanted[path] = 1
}

function notes_of(o) {
  return scratch_file("notes-" o)
}

function block_recall(r) {
  probe(record_path[r])
  fields_of_record(r)
  had_edit[record_path[r] " block " F[3]] = F[5] ""
}

function line_recall(r) {
  fields_of_record(r)
  had_edit[record_path[r] " line " F[3]] = "kept"
}

function edited_recall(r) {
  was_edited_by_set[record_path[r]] = 1
}

function block_release(r,    path) {
  path = record_path[r]
  fields_of_record(r)
  if ((path, F[3], F[4]) in has_block) return
  if (("block", path, F[3]) in is_claimed_as_spelled && !((path, F[3]) in has_block_name)) return
  line("edit", edit_call(path, 0, 0) " block /dev/null " word(F[3]) " " word(F[4]))
}

function edit_call(path, entry, o,    draft) {
  if (!(path in draft_of)) {
    draft_path[++drafts] = path
    draft = draft_of[path] = scratch_file("draft-" drafts)
    draft_entry[path] = entry
    probe(path)
    probe_route(path)
    line("edit", "open_for_edit " word(path) " " word(draft))
    weigh(draft)
  }
  return "edit " word(draft_of[path]) " " word(path) " " word(notes_of(o))
}

function file_behind(path) {
  return kind[place[path]] == "link" && path in route_end ? route_end[path] : place[path]
}

function edit_want(o,    path, old, new, part) {
  path = op_path[o]
  is_edited_by_a_set[place[path]] = is_edited_by_a_set[file_behind(path)] = 1
  fields_of(o)
  old = weight_of[notes_of(o) ".old"]
  new = weight_of[notes_of(o) ".new"]
  if (F[3] == "block") {
    record("block\t" path "\t" F[5] "\t" F[6] "\t" new)
    part = " block " F[5]
    if (new != "") check_agreement(place[path] part, "the block \"" F[5] "\" of " path " other content", new, old, had_edit[path part])
  } else {
    record("line\t" path "\t" new)
    part = " line " old
    if (old != new) check_agreement(place[path] part, path " a line that this one would replace", "replaced", "kept", had_edit[path part])
  }
}

function edit_prepare(o) {
  plan_drafts()
}

function block_drop(r) {
  plan_drafts()
}

function plan_drafts(    path, found) {
  while (drafts_planned < drafts) {
    path = draft_path[++drafts_planned]
    found = answer("edits")
    if (found == "file") plan_draft(path, file_behind(path))
    else if (found == "unreadable") wrong("cannot read " path ", which is to be edited. Set sudo: true.")
    else if (found == "binary") wrong(path " has NUL bytes, so it is not text that can be edited. Is it saved as UTF-16?")
    else if (path in is_edit_wanted && is_dry) line("drift", path "\tremoved")
    else if (path in is_edit_wanted) wrong(path " is to be edited, but there is no such file. Install what provides it first.")
  }
}

function plan_draft(path, at,    c) {
  kind[at] = "file"
  read_attributes(at, answer("edits"))
  content[at] = substr(answer("edits"), 1, 64)
  if (answer("edits") == "locked") is_locked[parent_of(at)] = 1
  if (at in wanted_at || at in is_draft) {
    if (path in is_edit_wanted) wrong("destination " path " is given twice.")
    return
  }
  if (!(path in is_edit_wanted) && (at in is_vacated || doubt_about(path) != "")) return
  is_draft[at] = is_edited_by_a_set[at] = 1
  if (path in is_edit_wanted) {
    check_not_wanted_by_sibling(path, at, "edit", content[at] != weight_of[draft_of[path]])
    record("edited\t" at)
  }
  if (uid != 0 && user_in(owner_of[at]) != uid) wrong("only root can edit " path " and keep its owner. Set sudo: true.")
  c = put(path, at, draft_entry[path], weight_of[draft_of[path]], draft_of[path], mode_of[at], owner_of[at])
  if (c) change_is_rewrite[c] = 1
  familiar[path] = 1
}
