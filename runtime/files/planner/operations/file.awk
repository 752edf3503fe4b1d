# Spec:      file RELATIVE MODE DIGEST MEMBER DEFAULTED    DEFAULTED is "true" if the user gave no mode
# Manifest:  file PATH DIGEST created|found
#            private PATH MODE UID:GID                     how a file was found that others could not read

function file_probe(o) {
  fields_of(o)
  check_mode(F[3], op_path[o])
  probe_node(o)
  probe_accounts(op_entry[o])
  if (!is_dry) op_content[o] = content_of(o, F[4], F[5])
}

function file_want(o) {
  want_node(o)
}

function file_plan(o,    path, at, digest, origin, mode, owner, is_private, c) {
  path = op_path[o]
  at = place[path]
  if (!make_room(path, at)) return
  fields_of(o)
  digest = is_dry ? old_content[at] : weight_of[op_content[o]]
  origin = origin_of(o, at)
  is_private = stays_private(path, at, origin)
  mode = is_private && F[6] == "true" ? private_mode[at] : octal(F[3])
  owner = owner_for(op_entry[o], is_private ? private_owner[at] : "")
  if (uid != 0 && user_in(owner) != uid) wrong(path " is private to another user. Set sudo: true.")
  check_agreement(at, path " other content", digest, content[at], had_at(at))
  record("file\t" path "\t" digest "\t" origin)
  c = put(path, at, op_entry[o], digest, op_content[o], mode, owner)
  if (c && mode != octal(F[3])) change_note[c] = "it stays private, with mode " mode
}

function stays_private(path, at, origin) {
  if (origin == "found" && !(at in old_origin) && kind[at] == "file" && mode_of[at] ~ /[0-3]$/) {
    private_mode[at] = mode_of[at]
    private_owner[at] = owner_of[at]
  }
  if (at in private_mode) record("private\t" path "\t" private_mode[at] "\t" private_owner[at])
  return at in private_mode
}

function file_recall(r) {
  probe(record_path[r])
}

function file_drop(r) {
  fields_of_record(r)
  drop_node(r, F[3] "", F[4])
}

function private_drop(r) {
  fields_of_record(r)
  private_mode[place[record_path[r]]] = F[3] ""
  private_owner[place[record_path[r]]] = F[4]
}
