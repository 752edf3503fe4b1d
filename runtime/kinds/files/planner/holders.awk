# Naming the other set that has a file or a link. One that has left the code keeps its record, and so its files, for good.

function note_holder(at, claim) {
  if (claim[CLAIM_FROM] ~ /^(stack|sibling|this plan)$/) holder_in_use[at] = claim[CLAIM_NAME]
  else {
    holder_name[at] = claim[CLAIM_NAME]
    holder_from[at] = claim[CLAIM_FROM]
    holder_manifest[at] = claim[CLAIM_MANIFEST]
  }
}

# A record without a name is from an earlier release, and may be that of the set which is in use.
function has_departed_holder(at) {
  return at in holder_from && holder_from[at] == "left" && (holder_name[at] != "" || !(at in holder_in_use))
}

# Returns why the set leaves the path where it is.
function leave_to_holder(path, at,    name) {
  if (has_departed_holder(at) || (at in holder_from && !(at in holder_in_use))) explain_holder(path, at)
  name = at in holder_in_use ? holder_in_use[at] : holder_name[at]
  return "another set has it" (name == "" ? "" : " (" name ")")
}

function take_from_holder(path, at) {
  if (has_departed_holder(at)) explain_holder(path, at)
}

# Once for each set.
function explain_holder(path, at) {
  if (holder_manifest[at] in holder_is_explained) return
  holder_is_explained[holder_manifest[at]] = 1
  line("holders", "tell_of_holder " word(holder_manifest[at]) " " word("note: " path " is on record for " \
    (holder_name[at] == "" ? "a set of an earlier release" : "the set " holder_name[at]) \
    (holder_from[at] == "left" ? "" : ", of another state or login") ". If that set has left the code without " \
    "removeOrphans, no set will remove this file, and its other files stay too. A set that moves keeps its files with " \
    "movedFrom. To release them now, remove " holder_manifest[at]))
}
