# What other sets have. A claim comes from another set's manifest, or from the job's list of what the sets in this stack
# want. In that list, "set" and "entry" come before the wishes; "member" names each set, and "partial" one that has paths
# which could not be listed.
#
# fields MEMBER: kind tag name
# fields STACK_SET: kind tag only_on
# fields WISH: kind relative detail
# fields MANIFEST: copy writer original
#
# The survey phase writes the claims that may matter to a file. A claim begins as the record that it comes from, and its
# kind may also be "holds", for a folder above one, or "step", for a file of another kind of step.
# Its writer is the uid behind another login's manifest.
# For "gave", the digest is the plan that left a debt. For "link", it is the mark of keepLinks.
#
# fields CLAIM: kind path detail origin digest owed from writer manifest name
#
# "from" is one of:
#
#   stack      the list                               this plan  a set that has run in this apply
#   sibling    another set of this stack and state    left       one that is no longer in it, or that has no tag
#   elsewhere  a set of another state                 namesake   the same, but named like one here: it may be its past

# Any path to a file ends in its name.
function select_claims(    i, text, field) {
  for (i = 1; i <= survey_path_count; i++) claim_is_own_name[name_of(survey_path[i])] = 1
  select_from_stack()
  while ((getline text < (work_scratch "/manifests")) > 0) {
    split(text, field, "\t")
    if (field[MANIFEST_WRITER] != "") {
      select_from_manifest(field[MANIFEST_COPY], field[MANIFEST_WRITER], field[MANIFEST_ORIGINAL])
    } else if (index(text, work_set_folder "/") != 1) select_from_manifest(text, "", ENVIRON["WORK"] "/" text)
  }
  while (claim_all_matter && (getline text < (work_scratch "/files-of-steps")) > 0) line("claims", "step\t" encoded(text))
  write("claims", "claims")
}

function select_from_stack(    text, field, type, key, tag, applies, entry, path) {
  while ((getline text < (ENVIRON["JOB"] "/claims")) > 0) {
    if (!split(text, field, "\t")) continue
    type = field[WISH_KIND]
    if (type == "member") claim_member_name[field[MEMBER_TAG]] = field[MEMBER_NAME]
    else if (type == "partial") claim_is_partial[field[MEMBER_TAG]] = 1
    else if (type == "set") {
      key = field[STACK_SET_ONLY_ON] ""
      tag = field[STACK_SET_TAG] ""
      applies = tag != spec_tag && (key == "" || key == spec_key)
    } else if (type == "entry") entry = field[ENTRY_PATH]
    else if (applies && entry ~ /^\//) {
      path = joined(entry, field[WISH_RELATIVE])
      select_claim(type, path, field[WISH_DETAIL] "\t\t\t\tstack\t\t\t" claim_member_name[tag])
      claim_stack_wants[path] = type
      if (type == "archive") claim_unpacks[tag, path] = claim_unpacks[tag] = 1
      for (path = parent_of(path); !(path in claim_stack_wants); path = parent_of(path)) claim_stack_wants[path] = "holds"
    }
  }
}

function select_from_manifest(file, writer, original,
    lines, count, i, field, type, path, details, owed, from, about, is_leaving, rest, debt) {
  count = load_manifest(file, lines)
  if (count == -2 && writer == "") line("claims", "unreadable\t" file)
  find_debts(lines, count, owed)
  from = relation_to(lines, count, about)
  rest = "\t" from "\t" writer "\t" encoded(original) "\t" about["name"]
  is_leaving = from == "sibling" || (writer == "0" && from == "namesake" && about["tag"] != spec_tag)
  if (about["tag"] in claim_is_partial) is_leaving = 0
  for (i = 1; i <= count; i++) {
    split(lines[i], field, "\t")
    type = field[CLAIM_KIND]
    path = field[CLAIM_PATH]
    if (path !~ /^\// || type ~ /^(hook|owe|earlier|executable)$/) continue
    if (from == "sibling" && (type == "file" || type == "link") && is_unpacked_by(about["tag"], path)) {
      select_claim(type, path, field[CLAIM_DETAIL] "\t\t" field[CLAIM_DIGEST] "\t\tstack\t\t\t" about["name"])
    } else if ((is_leaving || (type == "gave" && writer + 0 == 0)) && take_over(field)) continue
    details = field[CLAIM_DETAIL] "\t" field[CLAIM_ORIGIN] "\t"
    if (type == "gave") select_claim(type, path, details field[GAVE_RECORD_PLAN] "\t" field[GAVE_RECORD_OWED] rest)
    else select_claim(type, path, details field[CLAIM_DIGEST] "\t" (is_owed_for(path, owed) ? "owed" : "") rest)
    # A first apply that is killed before Terraform saves its state leaves its manifest under an id that is now lost.
    if (!manifest_exists && writer == "" && type == "file" && path in survey_has_path && "after" in owed) debt = "after"
  }
  if (debt != "") line("claims", "debt\t" debt)
  if (count >= 0 && writer == "" && about["tag"] == "") select_old_edits(parent_of("/" file) "/wanted")
}

# The list cannot name an archive's members. What its set has in that folder counts as still wanted.
function is_unpacked_by(tag, path) {
  for (; tag in claim_unpacks && path != "/"; path = parent_of(path)) if ((tag, path) in claim_unpacks) return 1
  return 0
}

function relation_to(lines, count, about,    i, field, is_ours, is_now) {
  for (i = 1; i <= count; i++) {
    if (lines[i] !~ /^(plan|tag|name|state)\t/) continue
    split(lines[i], field, "\t")
    if (field[FACT_KIND] ~ /^(tag|name)$/) about[field[FACT_KIND]] = field[FACT_VALUE] ""
    else if (field[FACT_KIND] == "state") is_ours = is_ours || field[FACT_VALUE] in manifest_has_state
    else is_now = spec_plan != "" && field[FACT_VALUE] "" == spec_plan
  }
  if (is_now) return "this plan"
  if (about["tag"] == "") return "left"
  if (is_ours) return about["tag"] in claim_member_name && about["tag"] != spec_tag ? "sibling" : "left"
  return about["tag"] in claim_member_name || about["tag"] == spec_tag ? "namesake" : "elsewhere"
}

# A manifest of release 0.2 does not name the files in which its set keeps lines. Its last spec does.
function select_old_edits(spec,    text, field, entry) {
  spec = substr(spec, 2)
  while ((getline text < spec) > 0) {
    split(text, field, "\t")
    if (field[SPEC_KIND] == "entry") entry = field[ENTRY_PATH]
    else if (field[SPEC_KIND] == "edit") select_claim("edited", entry, "\t\t\t\tleft")
  }
  close(spec)
}

# What another set is about to drop becomes this one's own, if it is in the way.
# Which set runs first then makes no difference.
function take_over(field,    type, path, detail, above) {
  type = field[CLAIM_KIND]
  path = field[CLAIM_PATH]
  detail = field[CLAIM_DETAIL]
  if (type == "gave") type = detail == "folder" ? "adopted" : sub(/^link:/, "", detail) ? "link" : "file"
  if (path in claim_stack_wants || type !~ /^(file|link|folder|adopted|listed)$/) return 0
  if (type == "file" || type == "link") {
    if (field[CLAIM_ORIGIN] != "created" || path in record_has_node) return 0
    above = parent_of(path)
    if (path in folder_as_spelled || (type == "file" && path in link_as_spelled)) above = ""
  } else above = path
  while (above != "" && above != "/" && !(above in node_as_spelled)) above = parent_of(above)
  if (above == "/") return 0
  line("claims", "take\t" type "\t" path "\t" detail "\t" field[CLAIM_ORIGIN])
  return 1
}

function need_all_claims() {
  claim_all_matter = 1
}

# The set's own edits count as claims too.
function claim_for_edit(at) {
  claim_to_edit[at] = 1
}

function is_owed_for(path, owed) {
  for (; path != "/"; path = parent_of(path)) if (path in owed) return 1
  return 0
}

function select_claim(type, path, rest) {
  if (claim_all_matter || name_of(path) in claim_is_own_name) line("claims", type "\t" path "\t" rest)
  if (type == "gave" || type == "made" || type == "paid" || type == "absent" || type == "purge") return
  for (path = parent_of(path); !(path in claim_is_held); path = parent_of(path)) {
    claim_is_held[path] = 1
    if (claim_all_matter || name_of(path) in claim_is_own_name) line("claims", "holds\t" path)
  }
}

function probe_claims(    text, field, type) {
  while ((getline text < (work_scratch "/claims")) > 0) {
    split(text, field, "\t")
    type = field[CLAIM_KIND]
    if (type == "unreadable") claim_unreadable = field[FACT_VALUE]
    else if (type == "debt") inherit_hook(field[FACT_VALUE])
    else if (type == "take") dispatch("recall", field[FACT_VALUE], add_record(substr(text, 6)))
    else if (field[CLAIM_PATH] != "") {
      claim_text[++claim_count] = text
      if (field[CLAIM_WRITER] + 0 == 0) {
        claim_as_spelled[type, field[CLAIM_PATH], type ~ /^(block|line|setting)$/ ? field[CLAIM_DETAIL] : ""] = 1
      }
      probe(type == "holds" ? field[CLAIM_PATH] : parent_of(field[CLAIM_PATH]))
    }
  }
  for_records("release")
}

function place_claims(    c, field, type, at) {
  for (c = 1; c <= claim_count; c++) {
    split(claim_text[c], field, "\t")
    type = field[CLAIM_KIND]
    at = joined(host_leads_to[parent_of(field[CLAIM_PATH])], name_of(field[CLAIM_PATH]))
    # What a login has written without sudo counts only for sparing that login's own.
    if (field[CLAIM_WRITER] + 0 != 0 && !(at in host_owner && user_in(host_owner[at]) == field[CLAIM_WRITER])) continue
    if (type == "holds") claim_on_folder[at] = claim_on_folder[host_leads_to[field[CLAIM_PATH]]] = 1
    else if (type == "folder" || type == "adopted" || type == "listed") claim_on_folder[at] = 1
    else if (type == "file" || type == "link") claim_on_node[at] = 1
    else if (type == "step") claim_of_step[at] = 1
    else if (type ~ /^(edited|line|block|setting)$/) claim_to_edit[at] = 1
    if (field[CLAIM_WRITER] != "" && type != "holds") claim_of_login[at] = field[CLAIM_MANIFEST]
    if (field[CLAIM_WRITER] + 0 == 0) believe_claim(type, at, field)
  }
}

function believe_claim(type, at, field,    detail, node) {
  detail = field[CLAIM_DETAIL]
  if (type == "made") claim_former_of[at, field[CLAIM_DIGEST]] = field[CLAIM_ORIGIN]
  if (type == "made") return claim_made[at, detail] = field[CLAIM_ORIGIN] "\t" field[CLAIM_DIGEST]
  node = (type == "link" && detail != "" ? "link:" : "") detail
  if (type == "file" || type == "link") add_rival(at, node, field)
  else if (type ~ /^(edited|line|block|setting)$/) add_rival(at, "edited", field)
  if (type == "line" && detail != "") add_rival(at " line " detail, "kept", field)
  if (type == "permissions") return claim_reach[at] = detail
  if (type == "listed") claim_is_listed[at] = 1
  if (type == "link" && field[CLAIM_DIGEST] != "") bar_present_link(field[CLAIM_PATH], at)
  if (type == "block" || type == "setting") add_rival(at " " type " " detail, field[CLAIM_DIGEST], field)
  if (type == "paid") return claim_is_paid[at, detail] = 1
  if (type == "gave" && field[CLAIM_DIGEST] != "") claim_given_debts[at] = claim_given_debts[at] " " field[CLAIM_DIGEST]
  else if (field[CLAIM_OWED] == "owed") claim_has_debt[at] = 1
  if ((type == "file" || type == "link") && field[CLAIM_FROM] == "this plan") claim_is_fresh[at] = 1
  if (type == "file" || type == "link") note_holder(at, field)
  if (field[CLAIM_FROM] == "stack") return claim_of_sibling[at] = type
  if (type == "folder" || type == "adopted" || detail == "folder") claim_made_folder[at] = 1
  if (type == "file" || type == "link") claim_is_recorded[at] = 1
  if (field[CLAIM_ORIGIN] == "created") claim_created[at, node] = 1
  if (field[CLAIM_ORIGIN] == "created" || field[CLAIM_ORIGIN] == "found") claim_installed[at, node] = 1
}
