# What other sets have. A claim comes from another set's manifest, or from the job's list of what the sets in this stack
# want. In that list, "set TAG ONLY_ON" and "entry PATH" come before lines of KIND RELATIVE DETAIL; "member TAG" names
# each set, and "partial TAG" one that has paths which could not be listed.
#
# The survey phase writes the claims that may matter to a file, as KIND PATH DETAIL ORIGIN DIGEST OWED FROM WRITER MANIFEST.
# KIND is that of a record, or "holds" for a folder above one. WRITER is the uid behind another login's manifest. FROM is:
#
#   stack      the list                               this plan  a set that has run in this apply
#   sibling    another set of this stack and state    left       one that is no longer in the stack, or whose manifest has no tag
#   elsewhere  a set of another state                 namesake   the same, but named like one here: it may be its past

# Any path to a file ends in its name.
function select_claims(    i, text, field) {
  for (i = 1; i <= probes; i++) is_own_name[name_of(probe_path[i])] = 1
  select_from_stack()
  while ((getline text < (SCRATCH "/manifests")) > 0) {
    split(text, field, "\t")
    if (field[2] != "" || index(text, HOME "/") != 1) select_from_manifest(field[1], field[2], field[3] == "" ? ENVIRON["WORK"] "/" text : field[3])
  }
  write("claims", "claims")
}

function select_from_stack(    text, field, applies, entry, path) {
  while ((getline text < (ENVIRON["JOB"] "/claims")) > 0) {
    if (!split(text, field, "\t")) continue
    if (field[1] == "member") is_member[field[2]] = 1
    else if (field[1] == "partial") is_partial[field[2]] = 1
    else if (field[1] == "set") applies = field[2] "" != set_tag && (field[3] == "" || field[3] "" == machine_key)
    else if (field[1] == "entry") entry = field[2]
    else if (applies && entry ~ /^\//) {
      select_claim(field[1], path = joined(entry, field[2]), field[3] "\t\t\t\tstack")
      stack_wants[path] = field[1]
      for (path = parent_of(path); !(path in stack_wants); path = parent_of(path)) stack_wants[path] = "holds"
    }
  }
}

function select_from_manifest(path, writer, original,    lines, count, i, field, owed, from, about, is_leaving, rest, debt) {
  count = load_manifest(path, lines)
  if (count == -2 && writer == "") line("claims", "unreadable\t" path)
  find_debts(lines, count, owed)
  from = relation_to(lines, count, about)
  rest = "\t" from "\t" writer "\t" encoded(original)
  is_leaving = from == "sibling" || (writer == "0" && from == "namesake" && about["tag"] != set_tag)
  if (about["tag"] in is_partial) is_leaving = 0
  for (i = 1; i <= count; i++) {
    split(lines[i], field, "\t")
    if (field[2] !~ /^\// || field[1] == "hook" || field[1] == "owe") continue
    if ((is_leaving || (field[1] == "gave" && writer + 0 == 0)) && take_over(field)) continue
    if (field[1] == "gave") select_claim("gave", field[2], field[3] "\t" field[4] "\t\t" field[5] rest)
    else select_claim(field[1], field[2], field[3] "\t" field[4] "\t" field[5] "\t" (is_owed_for(field[2], owed) ? "owed" : "") rest)
    # A first apply that is killed before Terraform saves its state leaves its manifest under an id that is now lost.
    if (!has_manifest && writer == "" && field[1] == "file" && field[2] in is_probed && "after" in owed) debt = "after"
  }
  if (debt != "") line("claims", "debt\t" debt)
  if (count >= 0 && writer == "" && about["tag"] == "") select_old_edits(parent_of("/" path) "/wanted")
}

function relation_to(lines, count, about,    i, field, is_ours, is_now) {
  for (i = 1; i <= count; i++) {
    if (lines[i] !~ /^(plan|tag|state)\t/) continue
    split(lines[i], field, "\t")
    if (field[1] == "tag") about["tag"] = field[2] ""
    else if (field[1] == "state") is_ours = is_ours || field[2] in is_own_state
    else is_now = plan_name != "" && field[2] "" == plan_name
  }
  if (is_now) return "this plan"
  if (about["tag"] == "") return "left"
  if (is_ours) return about["tag"] in is_member && about["tag"] != set_tag ? "sibling" : "left"
  return about["tag"] in is_member || about["tag"] == set_tag ? "namesake" : "elsewhere"
}

# A manifest of release 0.2 does not name the files in which its set keeps lines. Its last spec does.
function select_old_edits(spec,    text, field, entry) {
  spec = substr(spec, 2)
  while ((getline text < spec) > 0) {
    split(text, field, "\t")
    if (field[1] == "entry") entry = field[2]
    else if (field[1] == "edit") select_claim("edited", entry, "\t\t\t\tleft")
  }
  close(spec)
}

# What another set is about to drop becomes this one's own, if it is in the way. Which set runs first then makes no difference.
function take_over(field,    type, path, above) {
  type = field[1]
  path = field[2]
  if (type == "gave") type = field[3] == "folder" ? "adopted" : field[3] ~ /^link:/ ? "link" : "file"
  if (path in stack_wants || type !~ /^(file|link|folder|adopted|listed)$/) return 0
  if (type == "file" || type == "link") {
    if (field[4] != "created" || path in is_recorded) return 0
    above = parent_of(path)
    if (path in is_folder_as_spelled || (type == "file" && path in is_link_as_spelled)) above = ""
  } else above = path
  while (above != "" && above != "/" && !(above in is_wanted_as_spelled)) above = parent_of(above)
  if (above == "/") return 0
  line("claims", "take\t" type "\t" path "\t" substr(field[3], field[1] == "gave" && type == "link" ? 6 : 1) "\t" field[4])
  return 1
}

function is_owed_for(path, owed) {
  for (; path != "/"; path = parent_of(path)) if (path in owed) return 1
  return 0
}

function select_claim(type, path, rest) {
  if (needs_all_claims || name_of(path) in is_own_name) line("claims", type "\t" path "\t" rest)
  if (type == "gave" || type == "absent" || type == "purge") return
  for (path = parent_of(path); !(path in is_held); path = parent_of(path)) {
    is_held[path] = 1
    if (needs_all_claims || name_of(path) in is_own_name) line("claims", "holds\t" path)
  }
}

function probe_claims(    text, field) {
  while ((getline text < (SCRATCH "/claims")) > 0) {
    split(text, field, "\t")
    if (field[1] == "unreadable") unreadable_claims = field[2]
    else if (field[1] == "debt") inherited[field[2]] = 1
    else if (field[1] == "take") dispatch("recall", field[2], add_record(substr(text, 6)))
    else if (field[2] != "") {
      claim_text[++claims] = text
      if (field[8] + 0 == 0) is_claimed_as_spelled[field[1], field[2], field[1] == "block" ? field[3] : ""] = 1
      probe(field[1] == "holds" ? field[2] : parent_of(field[2]))
    }
  }
  for_records("release")
}

function place_claims(    c, field, type, at) {
  for (c = 1; c <= claims; c++) {
    split(claim_text[c], field, "\t")
    type = field[1]
    at = joined(leads_to[parent_of(field[2])], name_of(field[2]))
    # An ordinary user's word counts only for sparing that user's own.
    if (field[8] + 0 != 0 && !(at in owner_of && user_in(owner_of[at]) == field[8])) continue
    if (type == "holds") is_claimed_folder[at] = is_claimed_folder[leads_to[field[2]]] = 1
    else if (type == "folder" || type == "adopted" || type == "listed") is_claimed_folder[at] = 1
    else if (type == "file" || type == "link") is_claimed[at] = 1
    else if (type == "edited" || type == "line" || type == "block") is_edited_by_a_set[at] = 1
    if (field[8] + 0 == 0) believe_claim(type, at, field)
  }
}

function believe_claim(type, at, field,    node) {
  node = (type == "link" && field[3] != "" ? "link:" : "") field[3]
  if (type == "file" || type == "link") add_rival(at, node, field[7], field[9])
  else if (type == "edited" || type == "line" || type == "block") add_rival(at, "edited", field[7], field[9])
  if (type == "line" && field[3] != "") add_rival(at " line " field[3], "kept", field[7], field[9])
  if (type == "block") add_rival(at " block " field[3], field[5], field[7], field[9])
  if (field[6] == "owed") comes_with_debt[at] = 1
  if (field[7] == "stack") return wanted_by_sibling[at] = type
  if (type == "folder" || type == "adopted" || field[3] == "folder") is_made_by_a_set[at] = 1
  if (type == "file" || type == "link") is_in_a_manifest[at] = 1
  if (field[4] == "created") created_by_a_set[at, node] = 1
  if (field[4] == "created" || field[4] == "found") installed_by_a_set[at, node] = 1
}
