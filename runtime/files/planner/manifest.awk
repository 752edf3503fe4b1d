# A set's manifest says what it has done on the host. It is a stored format, which docs/architecture.md defines.

function manifest_header() {
  return "cdktf-provision manifest\t1"
}

# Fills "lines" with a manifest's records. Returns their number, -1 if there is no such file, or -2 if it is unreadable.
function load_manifest(path, lines,    status, text, count, complete) {
  status = (getline text < path)
  if (status < 0) return -1
  if (status > 0 && text == manifest_header()) {
    while ((getline text < path) > 0) {
      if (text == "count\t" (count + 0)) complete = 1
      else if (complete || text ~ /^(machine\t[0-9a-f]+|folder\t\/[^\t]+)$/) lines[++count] = text
      else if (text ~ /^(file\t\/[^\t]+\t[0-9a-f]+\t(created|found)|hook\t[^\t]+\t[0-9a-f]+\t(owed|done))$/) lines[++count] = text
      else break
    }
  }
  close(path)
  return complete ? count + 0 : -2
}

function read_manifest(    lines, count, i, field) {
  count = load_manifest(HOME "/manifest", lines)
  has_manifest = count >= 0
  manifest_unreadable = count == -2
  find_debts(lines, count, was_owed)
  for (i = 1; i <= count; i++) {
    split(lines[i], field, "\t")
    if (field[1] == "machine") old_machine = field[2] ""
    else if (field[1] == "changed") last_change = field[2] ""
    else if (field[1] == "hook") old_hook[old_hook_id[++old_hooks] = field[2]] = field[3] ""
    else if (field[1] == "state") add_state(field[2])
    else add_record(lines[i])
  }
}

function add_record(text,    field) {
  split(text, field, "\t")
  record_kind[++records] = field[1]
  record_path[records] = field[2]
  record_text[records] = text
  if (field[1] == "file" || field[1] == "link") is_recorded[field[2]] = 1
  return records
}

# A state gets a new id with each new machine or work folder, and the manifests of its other sets may have any of them.
function add_state(id) {
  if (id != "" && !(id in is_own_state)) record("state\t" id)
  if (id != "") is_own_state[id] = 1
}

# Puts a record's own fields in F, from F[3] on.
function fields_of_record(r) {
  split(record_text[r], F, "\t")
}

# Fills "owed" with the ids of the hooks that a manifest still owes.
function find_debts(lines, count, owed,    i, field, paid) {
  for (i = count; i >= 1; i--) {
    if (lines[i] !~ /^(done|owe|hook)\t/) continue
    split(lines[i], field, "\t")
    if (field[1] == "done") paid[field[2]] = 1
    else if ((field[1] == "owe" || field[4] == "owed") && !(field[3] in paid)) owed[field[2]] = 1
  }
}

# Release 0.1 takes a manifest for damaged if it meets an unknown record before the count.
function record(text) {
  line(text ~ /^(file|folder|hook|machine)\t/ ? "manifest" : "extras", text)
}

function write_manifest() {
  record("machine\t" machine)
  record("plan\t" plan_name)
  record("tag\t" set_tag)
  if (changes || last_change != "") record("changed\t" (changes ? started : last_change))
  line("header", manifest_header())
  line("count", "count\t" section_size["manifest"])
  write("undo/manifest", "header manifest count extras")
  write("undo/wanted", "wanted")
}
