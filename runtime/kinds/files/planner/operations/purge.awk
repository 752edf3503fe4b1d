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
