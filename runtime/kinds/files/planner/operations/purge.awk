# Removes from a folder what no set wants. Each of its last fields is a rule, which listing.awk reads.
#
# fields PURGE: kind relative rules

function purge_probe(o) {
  probe_contents(op_path[o], "", rules_of(o, PURGE_RULES))
  need_all_claims()
}

function rules_of(o, first,    count, i, rules) {
  count = fields_of(o)
  for (i = first; i <= count; i++) rules = rules " " op_field[i]
  return rules
}

function purge_want(o) {
  check_reach("purge", op_path[o], host_leads_to[op_path[o]])
  purge_of[host_leads_to[op_path[o]]] = o
}

# The purge that reaches a place, if any.
function purge_above(at) {
  while (at != "/") if ((at = parent_of(at)) in purge_of) return purge_of[at]
  return 0
}

# Whether the set has not yet purged the folder above this place, going by its last spec.
function is_first_purge(at,    file, text, field, entry) {
  file = work_set_folder "/wanted"
  while (!purge_has_read && (getline text < file) > 0) {
    split(text, field, "\t")
    if (field[SPEC_KIND] == "entry") entry = field[ENTRY_PATH]
    else if (field[SPEC_KIND] == "purge") purge_was_asked[entry] = 1
  }
  if (!purge_has_read++) close(file)
  return !(op_path[purge_above(at)] in purge_was_asked)
}

# Purges a folder that is in the way of a file or a link, unless anything in it is to be spared.
function purge_tree(path, at,    o, n, i, item, rules, doomed, count) {
  o = purge_above(at)
  if (!o || claim_unreadable != "") return 0
  read_mounts()
  read_rules(rules_of(o, PURGE_RULES), rules)
  n = listing_of[op_path[o]]
  for (i = 1; i <= listing_size[n]; i++) {
    item = listing_item[n, i]
    if (index(item "/", at "/") != 1 || item in change_vacates) continue
    if (is_off_limits(item, substr(item, length(host_leads_to[op_path[o]]) + 2), host_kind[item], rules)) return 0
    if (item != at && sort_to_spare(item, 0) != "") return 0
    if (item != at) doomed[++count] = item
  }
  for (i = count; i >= 1; i--) remove(path substr(doomed[i], length(at) + 1), doomed[i], doomed[i] in folder_own ? "replaced" : "purged")
  remove(path, at, "replaced")
  return 1
}

# For all that acts on a whole tree.
function check_reach(prop, path, at) {
  if (at ~ /^\/[^\/]*$/ || at ~ /^\/(usr|usr\/local|var)\/(bin|sbin|lib|lib64|libexec|share|include|local|log|run)$/) {
    wrong(prop " is refused for " path ", which is the system folder " at ".")
  } else if (at != host_place[path]) {
    wrong(prop " follows no link, and " path " is one. Name the folder itself: " at)
  } else if (index(encoded(ENVIRON["WORK"]), at "/") == 1) {
    wrong(prop " is refused for " path ", which holds the login folder's files.")
  }
}

function purge_finish(o) {
  empty_folder(op_path[o], listing_of[op_path[o]], rules_of(o, PURGE_RULES), "purged")
}

# Returns whether nothing stays in it. purge_held then names one thing of each sort that does.
function empty_folder(path, n, rule_words, cause,    root, i, at, rules, is_spared, stays, sort, is_named) {
  root = host_leads_to[path]
  purge_held = ""
  if (claim_unreadable != "") return report("did not purge " path ": another set's " claim_unreadable " cannot be read")
  read_mounts()
  read_rules(rule_words, rules)
  for (i = 1; i <= listing_size[n]; i++) {
    at = listing_item[n, i]
    if (is_off_limits(at, substr(at, length(root) + 2), host_kind[at], rules)) is_spared[at] = 1
  }
  for (i = listing_size[n]; i >= 1; i--) {
    at = listing_item[n, i]
    if (at in change_vacates && !(at in node_wanted) && !(at in folder_is_needed)) continue
    sort = at in stays ? "" : sort_to_spare(at, at in is_spared)
    if (sort != "" && !is_named[sort]++) purge_held = comma_joined(purge_held, sort " (" path substr(at, length(root) + 1) ")")
    if (sort == "what a set has" && at in claim_of_login && !(at in node_wanted) && !(at in folder_is_needed)) {
      report("spared " path substr(at, length(root) + 1) ": another login's set has it, going by " claim_of_login[at])
    }
    if (at in stays || sort != "") stays[parent_of(at)] = 1
    else remove(path substr(at, length(root) + 1), at, cause)
  }
  return !(root in stays)
}

function sort_to_spare(at, is_spared) {
  if (is_spared) return at in listing_is_mount ? "a mount" : is_foreign(at) ? "the library's own" : "what is excluded"
  if (is_wanted_by_a_set(at)) return "what a set has"
  if (host_kind[at] == "special") return "a pipe, socket or device"
  return has_users_keys(at) ? "the keys of a RemoteUser" : is_another_steps(at) ? "what another step has made" : ""
}

function is_wanted_by_a_set(at) {
  return at in node_wanted || at in folder_is_needed || at in claim_on_node || at in claim_on_folder || at in claim_to_edit ||
    at in permission_at || at in claim_reach
}
