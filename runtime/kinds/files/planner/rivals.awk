# Two sets may share a file, a link, a block or a line only if they agree about it.
# Each has a key, which starts with its place.

# "content" is empty if it is not known.
function add_rival(key, content, claim,    n) {
  n = ++rival_count[key]
  rival_content[key, n] = content ""
  rival_from[key, n] = claim[CLAIM_FROM]
  rival_manifest[key, n] = claim[CLAIM_MANIFEST]
  if (claim[CLAIM_FROM] == "stack") rival_in_stack[key] = content ""
}

# "present" is what the host has, and "had" what this set gave it last time. Where a path or a content is known only at
# apply, a disagreement within the stack may show only when both sets have run in one plan. It is remembered for the next.
function check_agreement(key, subject, wanted, present, had,    n, theirs, from, advice) {
  for (n = 1; looking != "drift" && key in rival_count && n <= rival_count[key]; n++) {
    theirs = rival_content[key, n]
    from = rival_from[key, n]
    if (theirs == "" || theirs == wanted || (wanted == "unknown" && theirs != present)) continue
    advice = theirs == "edited" && wanted != "absent" || wanted == "edited" ? instead_of_editing() : "Keep it in one set."
    if (from == "this plan") print key "\t" wanted "\t" theirs >> (work_set_folder "/conflicts")
    if (from == "stack" || from == "this plan") return disagree(subject, advice)
    if (key in rival_in_stack && rival_in_stack[key] == wanted) continue
    if (is_known_conflict(key "\t" wanted "\t" theirs)) return disagree(subject, advice)
    if (from == "left" || (from == "sibling" && !(key in rival_in_stack))) continue
    # A set that is gone leaves its manifest behind, so one counts only while the host is as it says.
    if (theirs == "edited" ? present == "" || present == had || present == wanted : theirs != present) continue
    if (had == theirs || (had == "" && from == "namesake" && !spec_is_in_module)) {
      report("warning: another set has given " subject ". If it is still in use, it must change too.")
    } else return disagree(subject, advice, from == "sibling" ? "" : rival_manifest[key, n])
  }
}

function is_known_conflict(conflict,    text) {
  while ((getline text < (work_set_folder "/conflicts")) > 0) rival_is_conflict[text] = 1
  return conflict in rival_is_conflict
}

function disagree(subject, advice, manifest) {
  wrong("another set on this host gives " subject ". " advice \
    (manifest == "" ? "" : " That set is in another state. If it is gone, remove " manifest))
}

# For what removes or edits a path.
function check_not_wanted_by_sibling(path, at, verb, would_change) {
  if (claim_of_sibling[at] ~ /^(file|link|listed)$/) {
    wrong("another set on this host installs " path ", so this one cannot " verb " it." (verb == "edit" ? " " instead_of_editing() : ""))
  } else if (would_change) {
    check_agreement(at, path " other content", verb == "edit" ? "edited" : "absent", host_content[at], had_at(at))
  }
}
