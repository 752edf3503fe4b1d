# Reading the spec and the manifests. Fields are separated by tabs. The spec has these lines:
#
#   machine DIGEST RETURNING          RETURNING is "true" if the set is older than the work folder
#   validate|after DIGEST BASE64      commands, as shell words
#   entry PATH OWNER GROUP            a file or folder that the user named; the lines below belong to it
#   onchange DIGEST BASE64
#   upload bytes|base64|tar DIGEST ADDRESS    where the next files come from: the inbox,
#   inline base64 DIGEST BASE64               the spec itself,
#   inline tar                                or the job's archive
#   file RELATIVE MODE DIGEST MEMBER
#   folder RELATIVE
#   sibling PATH, then claim RELATIVE         files of other sets in the stack
#
# The manifest is stored on users' hosts, and docs/architecture.md defines it.

function read_spec(path,    text, field, sibling) {
  while ((getline text < path) > 0) {
    split(text, field, "\t")
    if (field[1] == "machine") {
      machine = field[2] ""
      returning = field[3] == "true"
    } else if (field[1] == "entry") {
      entry_path[++entries] = field[2]
      entry_owner[entries] = field[3]
      entry_group[entries] = field[4]
    } else if (field[1] == "validate" || field[1] == "after") read_hook(field[1], field[2], field[3])
    else if (field[1] == "onchange") read_hook(entry_path[entries], field[2], field[3])
    else if (field[1] == "upload") read_source(field[2], "inbox/" set_id "-" field[3], field[3], field[4])
    else if (field[1] == "inline" && field[2] == "tar") read_source("tar", job "/archive")
    else if (field[1] == "inline") read_source("base64", spill(field[3], field[4]), field[3])
    else if (field[1] == "file") read_file(joined(entry_path[entries], field[2]), field[3], field[4], field[5])
    else if (field[1] == "folder") {
      folder_path[++folders] = checked(joined(entry_path[entries], field[2]))
      folder_entry[folder_path[folders]] = entries
    } else if (field[1] == "sibling") sibling = field[2]
    else if (field[1] == "claim") claimed[joined(sibling, field[2])] = 1
  }
}

function read_hook(id, digest, data) {
  hook_id[++hooks] = id
  hook_digest[id] = digest ""
  spill(digest, data)
}

# Moves data out of the spec, into a file that the survey will verify.
function spill(digest, data,    path) {
  path = SCRATCH "/sources/" digest
  if (phase == "survey" && !(path in expected)) {
    printf "%s", data > path
    close(path)
  }
  expect(path, digest)
  return path
}

function expect(path, digest, address) {
  probe(path)
  expected[path] = digest ""
  if (address != "") uploader[path] = address
}

function read_source(format, path, digest, address) {
  source_format = format
  source_address = address
  in_use[path] = 1
  if (format != "tar") expect(path, digest, address)
  if (format == "bytes") source = path
  else if ((format, path) in opened) source = opened[format, path]
  else {
    source = opened[format, path] = SCRATCH "/sources/" (++sources) ".out"
    line("open", (format == "tar" ? "unpack " : "decode ") word(path) " " word(source))
  }
}

function read_file(path, mode, digest, member) {
  if (path in wanted) wrong("destination " path " is given twice.")
  if (mode !~ /^0?[0-7]?[0-7][0-7][0-7]$/) wrong("mode \"" mode "\" of " path " is not three or four octal digits.")
  wanted[checked(path)] = ++files
  file_path[files] = path
  file_entry[files] = entries
  file_mode[files] = mode ""
  file_source[files] = source_format == "tar" ? source "/" member : source
  if (source_format == "tar") expect(file_source[files], digest, source_address)
  probe(file_source[files])
}

function checked(path) {
  if (path !~ /^\// || path ~ /\/\.?\.?\// || path ~ /\/\.?\.?$/ || path ~ /%00/) {
    wrong("destination \"" path "\" is not an absolute path, or has an empty, \".\" or \"..\" part.")
  }
  return path
}

# Fills "record" with a manifest's lines. Returns their number, -1 if there is no such file, or -2 if it is unreadable.
function load_manifest(path, record,    status, text, count, complete) {
  status = (getline text < path)
  if (status < 0) return -1
  if (status > 0 && text == HEADER) {
    while ((getline text < path) > 0) {
      if (text == "count\t" (count + 0)) complete = 1
      else if (complete || text ~ /^(machine\t[0-9a-f]+|folder\t\/[^\t]+)$/) record[++count] = text
      else if (text ~ /^(file\t\/[^\t]+\t[0-9a-f]+\t(created|found)|hook\t[^\t]+\t[0-9a-f]+\t(owed|done))$/) record[++count] = text
      else break
    }
  }
  close(path)
  return complete ? count : -2
}

function read_manifest(path,    record, count, i, field) {
  count = load_manifest(path, record)
  has_manifest = count >= 0
  manifest_unreadable = count == -2
  for (i = 1; i <= count; i++) {
    split(record[i], field, "\t")
    if (field[1] == "machine") old_machine = field[2] ""
    else if (field[1] == "folder") created_folder[old_folder[++old_folders] = field[2]] = 1
    else if (field[1] == "done") settled[field[2]] = 1
    else if (field[1] == "hook") {
      old_hook[field[2]] = field[3] ""
      was_owed[field[2]] = field[4] == "owed"
    } else if (field[1] == "file") {
      old_digest[old_path[++old_files] = field[2]] = field[3] ""
      old_origin[field[2]] = field[4]
    }
  }
}

function read_claims(    path, record, count, i, field, shares_a_file) {
  while ((getline path < (SCRATCH "/manifests")) > 0) {
    if (index(path, HOME "/") == 1) continue
    count = load_manifest(path, record)
    if (count == -2) unreadable_claims = path
    shares_a_file = 0
    for (i = 1; i <= count; i++) {
      if (!split(record[i], field, "\t") || field[1] != "file") continue
      claimed[field[2]] = 1
      if (field[2] in wanted) shares_a_file = 1
    }
    if (shares_a_file && !has_manifest) inherit_debts(record, count)
  }
}

# A first apply that is killed before Terraform saves its state leaves the set's manifest under an id that is now lost.
function inherit_debts(record, count,    i, field, paid) {
  for (i = count; i >= 1; i--) {
    split(record[i], field, "\t")
    if (field[1] == "done") paid[field[2]] = 1
    else if (field[1] == "hook" && field[4] == "owed" && !(field[3] in paid)) inherited[field[2]] = 1
  }
}
