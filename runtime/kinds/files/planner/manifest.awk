# A set's manifest says what it has done on the host. It is a stored format, which docs/architecture.md defines.
#
# "format", "machine", "changed", "state", "plan", "tag", "name" and "done" have one value.
# "owe" is a "hook" without a status.
# fields FACT: kind value
# fields HOOK: kind id digest status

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
      else if (text ~ /^(file\t\/[^\t]+\t[0-9a-f]+\t(created|found)|hook\t[^\t]+\t[0-9a-f]+\t(owed|done))$/) {
        lines[++count] = text
      } else break
    }
  }
  close(path)
  return complete ? count + 0 : -2
}

function read_manifest(    lines, count, i, field, type, id) {
  for (id in manifest_has_state) manifest_is_revisited = 1
  count = load_manifest(work_set_folder "/manifest", lines)
  manifest_exists = count >= 0
  manifest_unreadable = count == -2
  find_debts(lines, count, manifest_owes)
  for (i = 1; i <= count; i++) {
    split(lines[i], field, "\t")
    type = field[FACT_KIND]
    if (type == "machine") manifest_machine = field[FACT_VALUE] ""
    else if (type == "format") manifest_format = field[FACT_VALUE]
    else if (type == "changed") manifest_last_change = field[FACT_VALUE] ""
    else if (type == "state") {
      if (field[FACT_VALUE] in manifest_has_state) manifest_is_revisited = 0
      add_state(field[FACT_VALUE])
    } else if (type == "hook") manifest_hook[manifest_hook_id[++manifest_hook_count] = field[HOOK_ID]] = field[HOOK_DIGEST] ""
    else if (!spec_drops_only_edits || type ~ /^(block|made|line|setting|earlier)$/) add_record(lines[i])
  }
}

# A state gets a new id with each new machine or work folder, and the manifests of its other sets may have any of them.
function add_state(id) {
  if (id != "" && !(id in manifest_has_state)) record("state\t" id)
  if (id != "") manifest_has_state[id] = 1
}

# Fills "owed" with the ids of the hooks that a manifest still owes.
function find_debts(lines, count, owed,    i, field, paid) {
  for (i = count; i >= 1; i--) {
    if (lines[i] !~ /^(done|owe|hook)\t/) continue
    split(lines[i], field, "\t")
    if (field[FACT_KIND] == "done") paid[field[FACT_VALUE]] = 1
    else if ((field[HOOK_KIND] == "owe" || field[HOOK_STATUS] == "owed") && !(field[HOOK_DIGEST] in paid)) {
      owed[field[HOOK_ID]] = 1
    }
  }
}

# Release 0.1 takes a manifest for damaged if it meets an unknown record before the count.
function record(text) {
  line(text ~ /^(file|folder|hook|machine)\t/ ? "manifest" : "extras", text)
}

function write_manifest() {
  record("machine\t" spec_machine)
  record("format\t4")
  record("plan\t" spec_plan)
  record("tag\t" spec_tag)
  record("name\t" spec_name)
  if (change_count || manifest_last_change != "") record("changed\t" (change_count ? started : manifest_last_change))
  line("header", manifest_header())
  line("count", "count\t" script_section_size["manifest"])
  write("undo/manifest", "header manifest count extras")
  write("undo/wanted", "wanted")
}
