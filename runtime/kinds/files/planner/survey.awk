# Surveying the host. Both phases list the same paths in the same order, so the answers need no names.

function probe(path) {
  if (path in survey_has_path) return
  if (path != "/") probe_folder(parent_of(path))
  survey_has_path[survey_path[++survey_path_count] = path] = 1
}

function probe_folder(path) {
  probe(path)
  if (uid == 0) probe_route(path)
}

function probe_account(type, name) {
  if (name == "" || (type, name) in survey_has_account) return
  survey_account_type[++survey_account_count] = type
  survey_account_name[survey_account_count] = name
  survey_has_account[type, name] = 1
}

function write_survey(    i) {
  for (i = 1; i <= survey_path_count; i++) add("survey", "survey", word(survey_path[i]))
  for (i = 1; i <= trust_route_count; i++) add("survey", "follow", word(trust_routed_path[i]))
  write_listings()
  for (i = 1; i <= survey_account_count; i++) {
    line("survey", "look_up_" survey_account_type[i] " " word(survey_account_name[i]))
  }
  write_trials()
  # Uploads are unpacked, unless the "unpack" phase has done it, and checksums taken, while the host is surveyed.
  line("beside", "{ :")
  write_checksums()
  line("checksums", "} & checksumming=$!")
  line("survey", "wait $checksumming")
  flush_inbox()
  if (archive_count) write("survey", "inbox decode open take_back edit trials beside checksums survey")
  else write("survey", "fetch inbox decode open take_back edit trials beside unpack checksums survey")
}

function answer(file,    text) {
  if ((getline text < (work_scratch "/" file)) > 0) return text ""
  wrong("the survey of the host is incomplete. Is the disk full?")
  stop_if_wrong()
}

function long_answer(file,    text) {
  for (text = answer(file); text !~ /\/\/$/; text = text "\n" answer(file)) continue
  return substr(text, 1, length(text) - 2)
}

function sized_answer(file, size,    text) {
  for (text = answer(file); length(text) < size + 0; text = text "\n" answer(file)) continue
  return text
}
