# Surveying the host. Both phases list the same paths in the same order, so the answers need no names.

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
