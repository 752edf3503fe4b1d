# Removes from a folder what no set wants. Each of its last fields is a rule, which listing.awk reads.
#
# fields PURGE: kind relative rules

function purge_probe(o) {
  probe_contents(op_path[o], "", rules_of(o))
  need_all_claims()
}

function rules_of(o,    count, i, rules) {
  count = fields_of(o)
  for (i = PURGE_RULES; i <= count; i++) rules = rules " " op_field[i]
  return rules
}

function purge_want(o,    at) {
  at = host_leads_to[op_path[o]]
  if (at ~ /^\/[^\/]*$/ || at ~ /^\/(usr|usr\/local|var)\/(bin|sbin|lib|lib64|libexec|share|include|local|log|run)$/) {
    wrong("purge is refused for " op_path[o] ", which is the system folder " at ".")
  } else if (at != host_place[op_path[o]]) {
    wrong("purge follows no link, and " op_path[o] " is one. Name the folder itself: " at)
  } else if (index(encoded(ENVIRON["WORK"]), at "/") == 1) {
    wrong("purge is refused for " op_path[o] ", which holds the login folder's files.")
  }
}

function purge_finish(o,    path, root, n, i, at, rules, is_spared, stays) {
  path = op_path[o]
  root = host_leads_to[path]
  n = listing_of[path]
  if (claim_unreadable != "") return report("did not purge " path ": another set's " claim_unreadable " cannot be read")
  read_mounts()
  read_rules(rules_of(o), rules)
  for (i = 1; i <= listing_size[n]; i++) {
    at = listing_item[n, i]
    if (is_off_limits(at, substr(at, length(root) + 2), host_kind[at], rules)) is_spared[at] = 1
  }
  for (i = listing_size[n]; i >= 1; i--) {
    at = listing_item[n, i]
    if (at in change_vacates && !(at in node_wanted) && !(at in folder_is_needed)) continue
    if (at in stays || at in is_spared || is_wanted_by_a_set(at) || host_kind[at] == "special" || has_users_keys(at)) {
      stays[parent_of(at)] = 1
    } else remove(path substr(at, length(root) + 1), at, "purged")
  }
}

function is_wanted_by_a_set(at) {
  return at in node_wanted || at in folder_is_needed || at in claim_on_node || at in claim_on_folder || at in claim_to_edit
}
