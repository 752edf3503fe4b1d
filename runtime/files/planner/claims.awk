# What other sets have. A claim comes from another set's manifest, or from the job's list of what the sets in this stack
# want, in which "set TAG ONLY_ON" and "entry PATH" come before lines of KIND RELATIVE DETAIL.
#
# The survey phase writes the claims that may matter to a file, as KIND PATH DETAIL ORIGIN OWED FROM. KIND is that of an
# operation or a record, or "holds" for a folder above one. FROM is "stack", "this plan" or "earlier".

# Any path to a file ends in its name.
function select_claims(    i, path) {
  for (i = 1; i <= probes; i++) is_own_name[name_of(probe_path[i])] = 1
  select_from_stack()
  while ((getline path < (SCRATCH "/manifests")) > 0) if (index(path, HOME "/") != 1) select_from_manifest(path)
  write("claims", "claims")
}

function select_from_stack(    text, field, applies, entry) {
  while ((getline text < (ENVIRON["JOB"] "/claims")) > 0) {
    if (!split(text, field, "\t")) continue
    if (field[1] == "set") applies = field[2] "" != set_tag && (field[3] == "" || field[3] "" == machine_key)
    else if (field[1] == "entry") entry = field[2]
    else if (applies && entry ~ /^\//) select_claim(field[1], joined(entry, field[2]), field[3] "\t\t\tstack")
  }
}

function select_from_manifest(path,    lines, count, i, field, owed, from, id) {
  count = load_manifest(path, lines)
  if (count == -2) line("claims", "unreadable\t" path)
  find_debts(lines, count, owed)
  from = "earlier"
  for (i = 1; i <= count; i++) if (plan_name != "" && lines[i] == "plan\t" plan_name) from = "this plan"
  for (i = 1; i <= count; i++) {
    split(lines[i], field, "\t")
    if (field[2] !~ /^\// || field[1] == "hook" || field[1] == "owe") continue
    if (field[1] != "gave") field[5] = is_owed_for(field[2], owed) ? "owed" : ""
    select_claim(field[1], field[2], field[3] "\t" field[4] "\t" field[5] "\t" from)
    # A first apply that is killed before Terraform saves its state leaves its manifest under an id that is now lost.
    if (!has_manifest && field[1] == "file" && field[2] in is_probed && "after" in owed) id = "after"
  }
  if (id != "") line("claims", "debt\t" id)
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
    else if (field[2] != "") {
      claim_text[++claims] = text
      is_claimed_as_spelled[field[1], field[2], field[1] == "block" ? field[3] : ""] = 1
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
    if (type == "holds") is_claimed_folder[at] = is_claimed_folder[leads_to[field[2]]] = 1
    else if (type == "folder" || type == "adopted" || type == "listed") is_claimed_folder[at] = 1
    else if (type == "file" || type == "link") claim_node(at, type, field[3], field[6])
    else if (type == "edit" || type == "block") is_edited_by_a_set[at] = 1
    if (field[6] == "stack") wanted_by_sibling[at] = type
    else if (type == "folder" || type == "adopted" || field[3] == "folder") is_made_by_a_set[at] = 1
    else if (field[4] == "created") created_by_a_set[at, type == "link" ? "link:" field[3] : field[3]] = 1
    if (field[5] == "owed") comes_with_debt[at] = 1
  }
}

function claim_node(at, type, detail, from) {
  is_claimed[at] = 1
  if (from != "stack") is_in_a_manifest[at] = 1
  if (detail != "") their_content[at, from] = (type == "link" ? "link:" : "") detail
}

# Two sets may share a file only if they agree about it. Where a path or a content is known only at apply, a
# disagreement shows when both have run in one plan, and is remembered for the next.
function check_agreement(path, at, wanted,    text, memory, rival) {
  if (is_dry || !(at in is_claimed)) return
  if ((at, "stack") in their_content) rival = their_content[at, "stack"]
  else if ((at, "this plan") in their_content) rival = their_content[at, "this plan"]
  else if ((at, "earlier") in their_content) {
    memory = at "\t" wanted "\t" their_content[at, "earlier"]
    while ((getline text < (HOME "/conflicts")) > 0) if (text == memory) rival = their_content[at, "earlier"]
    close(HOME "/conflicts")
  }
  if (rival == "" || rival == wanted) return
  if (memory == "") print at "\t" wanted "\t" rival >> (HOME "/conflicts")
  wrong("another set on this host gives " path " other content. Keep it in one set.")
}

# For what removes or edits a path.
function check_not_wanted_by_sibling(path, at, verb) {
  if (wanted_by_sibling[at] ~ /^(file|link|listed)$/) wrong("another set on this host installs " path ", so this one cannot " verb " it.")
}
