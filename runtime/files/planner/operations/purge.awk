# Spec:  purge RELATIVE RULE...      removes from a folder what no set wants; listing.awk reads the rules

function purge_probe(o) {
  probe_contents(op_path[o], "", rules_of(o))
  needs_all_claims = 1
}

function rules_of(o,    count, i, rules) {
  count = fields_of(o)
  for (i = 3; i <= count; i++) rules = rules " " F[i]
  return rules
}

function purge_want(o,    at) {
  at = leads_to[op_path[o]]
  if (at ~ /^\/[^\/]*$/ || at ~ /^\/(usr|usr\/local|var)\/(bin|sbin|lib|lib64|libexec|share|include|local|log|run)$/) {
    wrong("purge is refused for " op_path[o] ", which is the system folder " at ".")
  } else if (at != place[op_path[o]]) wrong("purge follows no link, and " op_path[o] " is one. Name the folder itself: " at)
  else if (index(encoded(ENVIRON["WORK"]), at "/") == 1) wrong("purge is refused for " op_path[o] ", which holds the login folder's files.")
}

function purge_finish(o,    path, root, n, i, at, rules, is_spared, stays) {
  path = op_path[o]
  root = leads_to[path]
  n = listing_of[path]
  if (unreadable_claims != "") return report("did not purge " path ": another set's " unreadable_claims " cannot be read")
  read_mounts()
  read_rules(rules_of(o), rules)
  for (i = 1; i <= listing_size[n]; i++) {
    at = listed[n, i]
    if (is_off_limits(at, substr(at, length(root) + 2), kind[at], rules)) is_spared[at] = 1
  }
  for (i = listing_size[n]; i >= 1; i--) {
    at = listed[n, i]
    if (at in is_vacated && !(at in wanted_at) && !(at in is_needed)) continue
    if (at in stays || at in is_spared || is_wanted_by_a_set(at) || kind[at] == "special") stays[parent_of(at)] = 1
    else remove(path substr(at, length(root) + 1), at)
  }
}

function is_wanted_by_a_set(at) {
  return at in wanted_at || at in is_needed || at in is_claimed || at in is_claimed_folder || at in is_edited_by_a_set
}
