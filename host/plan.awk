# The installer's planner. It reads the spec, the manifest and a survey of the host, and writes shell scripts.
# The "survey" phase says what to look at. The "install" phase decides what to do.
#
# All paths stay percent-encoded until they are written out. Fields are separated by tabs. The spec has these lines:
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

BEGIN {
  for (i = 1; i < 256; i++) BYTE[sprintf("%02X", i)] = sprintf("%c", i)
  HEADER = "cdktf-provision manifest\t1"
  HOME = "sets/" set_id
  SCRATCH = HOME "/scratch"

  read_spec(job "/spec")
  read_manifest(HOME "/manifest")
  list_probes()
  stop_if_wrong()
  if (phase == "survey") {
    write_survey()
    exit
  }
  read_survey()
  check_sources()
  stop_if_wrong()
  read_claims()
  for (f = 1; f <= files; f++) plan_file(f)
  for (d = 1; d <= folders; d++) plan_folder(d)
  for (o = 1; o <= old_files; o++) if (!(old_path[o] in wanted)) plan_removal(old_path[o])
  plan_folder_removal()
  plan_commands()
  stop_if_wrong()
  write_install()
  exit
}

# --- Text

function decoded(text,    pieces, count, i, result) {
  count = split(text, pieces, "%")
  result = pieces[1]
  for (i = 2; i <= count; i++) result = result BYTE[substr(pieces[i], 1, 2)] substr(pieces[i], 3)
  return result
}

function word(text) {
  gsub(/%27|'/, "%27%5C%27%27", text)
  return "'" decoded(text) "'"
}

function parent_of(path) {
  sub(/\/[^\/]*$/, "", path)
  return path == "" ? "/" : path
}

function name_of(path) {
  sub(/.*\//, "", path)
  return path
}

function joined(folder, name) {
  return name == "" ? folder : (folder == "/" ? "" : folder) "/" name
}

function wrong(message) {
  if (!(message in reported)) print "error: " decoded(message)
  reported[message] = mistakes = 1
}

function stop_if_wrong() {
  if (!mistakes) return
  print "No file was changed."
  exit 1
}

# --- Scripts. A script is made of sections, and a section of commands that each take up to 200 words.

function add(section, head, words, tail,    key, command) {
  key = section SUBSEP head SUBSEP tail
  command = open_command[key]
  if (!command || word_count[command] >= 200 || length(command_text[command]) > 60000) {
    command = open_command[key] = ++commands
    section_command[section, ++section_size[section]] = command
    command_text[command] = head
    command_tail[command] = tail
  }
  word_count[command]++
  command_text[command] = command_text[command] " " words
}

function line(section, text) {
  section_command[section, ++section_size[section]] = ++commands
  command_text[commands] = text
}

function report(message) {
  add("report", "printf '%s\\n'", word(message))
}

function write(script, sections,    names, count, s, i, command, path) {
  path = SCRATCH "/" script
  count = split(sections, names, " ")
  for (s = 1; s <= count; s++) {
    for (i = 1; i <= section_size[names[s]]; i++) {
      command = section_command[names[s], i]
      print command_text[command] command_tail[command] > path
    }
  }
  print "# end" > path
  close(path)
}

# --- Input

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

# --- Survey. Both phases list the same paths in the same order, so the answers need no names.

function probe(path) {
  if (!(path in probed)) probed[probe_path[++probes] = path] = 1
}

function probe_folders(path) {
  while (!(path in needed)) {
    needed[path] = 1
    probe(path)
    if (path in wanted) wrong("destination " path " is given as both a file and a folder.")
    path = parent_of(path)
  }
}

function list_probes(    i, owner) {
  stop_if_wrong()
  for (i = 1; i <= files; i++) {
    probe(file_path[i])
    probe_folders(parent_of(file_path[i]))
  }
  for (i = 1; i <= folders; i++) probe_folders(folder_path[i])
  for (i = 1; i <= old_files; i++) probe(old_path[i])
  for (i = 1; i <= entries; i++) {
    owner = entry_owner[i]
    if (owner != "" && !(owner in listed_user)) listed_user[user[++users] = owner] = 1
  }
}

function write_survey(    i) {
  for (i = 1; i <= probes; i++) add("survey", "survey", word(probe_path[i]))
  for (i = 1; i <= users; i++) line("survey", "look_up " word(user[i]))
  write("survey", "open survey")
}

function answer(file,    text) {
  if ((getline text < (SCRATCH "/" file)) > 0) return text
  wrong("the survey of the host is incomplete. Is the disk full?")
  stop_if_wrong()
}

function read_survey(    i, path, text, field) {
  for (i = 1; i <= probes; i++) {
    path = probe_path[i]
    kind[path] = answer("kinds")
    if (kind[path] != "file") continue
    # For a name with a newline in it, GNU starts the line with a backslash and BusyBox takes several lines.
    do {
      text = answer("digests")
      sub(/^\\/, "", text)
    } while (!match(text, /^[0-9a-f]+  /) || RLENGTH != 66)
    digest_of[path] = substr(text, 1, 64)
    split(answer("attributes"), field, ":")
    mode_of[path] = field[1]
    uid_of[path] = field[2]
    gid_of[path] = field[3]
    group_of[path] = field[5] ""
    inode_of[path] = "inode " field[4]
  }
  uid_named[""] = uid
  gid_named[""] = gid
  for (i = 1; i <= users; i++) {
    split(answer("users"), field, ":")
    if (field[1] == "" && user[i] !~ /^[0-9]+$/) wrong("the host has no user \"" user[i] "\". Create it first.")
    uid_named[user[i]] = field[1] == "" ? user[i] : field[1]
    gid_named[user[i]] = field[2] == "" ? gid : field[2]
    if (uid != 0 && uid_named[user[i]] != uid) wrong("only root can give files to \"" user[i] "\". Set sudo: true.")
  }
}

function check_sources(    i, path, cure, named) {
  for (i = 1; i <= probes; i++) {
    path = probe_path[i]
    if (!(path in expected) || digest_of[path] == expected[path]) continue
    if (!(path in uploader)) wrong("the files did not arrive whole. Is the disk full?")
    else if (!(uploader[path] in named)) {
      named[uploader[path]] = 1
      cure = cure " -replace=" word(uploader[path])
    }
  }
  if (cure == "") return
  print "error: an upload is missing from the work folder, or damaged. To send it again, run:"
  print "terraform apply" cure
  mistakes = 1
}

# --- Decisions

function group_for(entry) {
  return entry_group[entry] != "" ? entry_group[entry] : gid_named[entry_owner[entry]]
}

function chown_for(entry) {
  return "chown -h " word(uid_named[entry_owner[entry]] ":" group_for(entry))
}

# As text, because only some awks read a leading zero as octal.
function same_mode(a, b) {
  sub(/^0+/, "", a)
  sub(/^0+/, "", b)
  return a "" == b ""
}

function is_as_wanted(f,    path, entry, group) {
  path = file_path[f]
  entry = file_entry[f]
  group = decoded(group_for(entry))
  return kind[path] == "file" && digest_of[path] == digest_of[file_source[f]] &&
    same_mode(mode_of[path], file_mode[f]) && uid_of[path] + 0 == uid_named[entry_owner[entry]] + 0 &&
    (gid_of[path] "" == group || group_of[path] == group)
}

function plan_file(f,    path, entry, digest, origin) {
  path = file_path[f]
  entry = file_entry[f]
  digest = digest_of[file_source[f]]
  origin = kind[path] == "absent" || ((path in old_origin) && old_origin[path] == "created") ? "created" : "found"
  line("manifest", "file\t" path "\t" digest "\t" origin)
  if (path in old_origin) familiar[entry_path[entry]] = 1
  if (kind[path] == "file") wanted_inode[inode_of[path]] = 1
  if (kind[path] == "folder" || kind[path] == "locked") wrong("destination " path " is a folder on the host. Name a file in it, or remove it.")
  else if (kind[path] == "special") wrong("destination " path " is a device, pipe or socket on the host.")
  else if (is_as_wanted(f)) unchanged++
  else plan_install(f, path, entry, digest)
}

function plan_install(f, path, entry, digest,    folder, staging, staged) {
  folder = parent_of(path)
  staging = joined(folder, stage)
  staged = word(staging "/" name_of(path))
  if (!(folder in is_staging)) {
    is_staging[folder] = 1
    make_folder(folder)
    check_writable(folder)
    add("staging", "mkdir -m 700", word(staging))
    add("unstage", "unstage", word(staging))
    add("emptied", "rmdir", word(staging))
  }
  if (name_of(file_source[f]) == name_of(path)) add("copy", "cp", word(file_source[f]), " " word(staging))
  else line("copy", "cp " word(file_source[f]) " " staged)
  # The owner comes first, because chown clears setuid.
  add("chown", chown_for(entry), staged)
  add("chmod", "chmod " file_mode[f], staged)
  add("move", "mv -f", staged, " " word(joined(folder, ".")))
  line("restore", "restore " word(path) " " digest (kind[path] == "absent" ? "" : " " back_up(path)))
  changed[entry_path[entry]] = 1
  if (kind[path] == "absent") created++
  else updated++
  report((kind[path] == "absent" ? "created " : "updated ") path (kind[path] == "link" ? " (it was a symlink)" : ""))
}

# Returns where the copy will be.
function back_up(path,    folder) {
  folder = parent_of(path)
  if (!(folder in backups)) {
    backups[folder] = HOME "/undo/" (++backup_folders)
    add("backup_folders", "mkdir -m 700", backups[folder])
  }
  add("backup", "back_up " backups[folder], word(path))
  return word(backups[folder] "/" name_of(path))
}

function check_writable(folder) {
  if (kind[folder] == "locked") wrong("cannot write to " folder (uid == 0 ? ". Is it read-only?" : ". Set sudo: true."))
}

function make_folder(path) {
  if (kind[path] == "folder" || kind[path] == "locked") return
  if (kind[path] != "absent") return wrong(path " must be a folder, but is not one on the host. Remove it first.")
  make_folder(parent_of(path))
  check_writable(parent_of(path))
  kind[path] = "folder"
  new_folder[++new_folders] = path
  is_new[path] = 1
  add("folders", "mkdir", word(path))
}

# Folders that were there before the set keep their owner.
function plan_folder(d,    path) {
  path = folder_path[d]
  make_folder(path)
  if (path in is_new) {
    add("chown", chown_for(folder_entry[path]), word(path))
    changed[entry_path[folder_entry[path]]] = 1
  } else if (path in created_folder) add("tidy", chown_for(folder_entry[path]), word(path))
}

function plan_removal(path,    reason) {
  if (kind[path] == "absent") return
  if (path in claimed) reason = "another set has it"
  else if (kind[path] == "file" && inode_of[path] in wanted_inode) reason = "the set has it under another name"
  else if (old_origin[path] != "created") reason = "it was there before this set"
  else if (digest_of[path] != old_digest[path]) reason = "it was edited on the host"
  else if (unreadable_claims != "") {
    reason = "another set may have it, and its " unreadable_claims " cannot be read"
    line("manifest", "file\t" path "\t" old_digest[path] "\tcreated")
  }
  if (reason != "") return report("kept " path ": " reason)
  line("restore", "restore " word(path) " removed " back_up(path))
  add("remove", "rm -f", word(path))
  report("removed " path)
  removed++
  for (; path != "/"; path = parent_of(path)) if (path in folder_entry) changed[path] = 1
}

function plan_folder_removal(    i) {
  for (i = 1; i <= old_folders; i++) {
    if ((old_folder[i] in needed) && !(old_folder[i] in is_new)) line("manifest", "folder\t" old_folder[i])
  }
  for (i = 1; i <= new_folders; i++) line("manifest", "folder\t" new_folder[i])
  for (i = new_folders; i >= 1; i--) add("unmake", "remove_if_empty", word(new_folder[i]))
  for (i = old_folders; i >= 1; i--) if (!(old_folder[i] in needed)) add("tidy", "remove_if_empty", word(old_folder[i]))
}

function is_owed(id,    is_whole_set) {
  # Without a record of this machine, nobody knows what is owed.
  if (has_manifest ? old_machine != machine : returning || manifest_unreadable) return 1
  is_whole_set = id == "after" || id == "validate"
  if (is_whole_set ? created + updated + removed + new_folders > 0 : id in changed) return 1
  if (!has_manifest) return id == "validate" || id in inherited
  if (!(id in old_hook)) return is_whole_set || id in familiar
  return old_hook[id] != hook_digest[id] || (was_owed[id] && !(old_hook[id] in settled))
}

function plan_commands(    i, id, digest, owed, queued) {
  # An onChange with the same commands as afterFiles runs once, last.
  if (("after" in hook_digest) && is_owed("after")) queued[hook_digest["after"]] = 1
  for (i = 1; i <= hooks; i++) {
    id = hook_id[i]
    digest = hook_digest[id]
    owed = is_owed(id)
    line("manifest", "hook\t" id "\t" digest "\t" (owed && id != "validate" ? "owed" : "done"))
    if (!owed) continue
    if (id == "validate") line("validate", "validate " digest)
    else if (id == "after") line("after", "settle afterFiles " digest)
    else if (!(digest in queued)) {
      queued[digest] = 1
      line("onchange", "settle " word("onChange of " id) " " digest)
    }
  }
}

function write_install(    path) {
  if (manifest_unreadable) {
    line("staging", "cp " HOME "/manifest " HOME "/manifest.unreadable")
    report("warning: the set's manifest is damaged or from a newer release. Nothing is removed, and every command runs.")
  }
  report(sprintf("%d created, %d updated, %d removed, %d unchanged", created, updated, removed, unchanged))
  while ((getline path < (SCRATCH "/uploads")) > 0) if (!(path in in_use)) add("tidy", "rm -f", word(path))
  line("manifest", "machine\t" machine)
  line("header", HEADER)
  line("count", "count\t" section_size["manifest"])

  write("stage", "folders staging copy chown chmod backup_folders backup")
  write("swap", "remove move emptied")
  write("report", "report")
  write("validate", "validate")
  write("tidy", "tidy")
  write("commands", "onchange after")
  write("undo/journal", "restore unstage unmake")
  write("undo/manifest", "header manifest count")
}
