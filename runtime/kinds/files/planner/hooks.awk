# Which of a set's commands are owed. A hook's id is "validate", "after", "health", or the path that has an onChange.

function read_hook(id, digest, data) {
  hook_id[++hook_count] = id
  hook_digest[id] = digest ""
  if (id != "health" && looking != "preview") expect(spill(digest, data), digest)
}

# The set has had this path before, so a new onChange for it runs.
function know_hook(id) {
  hook_is_familiar[id] = 1
}

# Another set has owed it.
function inherit_hook(id) {
  hook_is_inherited[id] = 1
}

function is_owed(id,    is_check, is_whole_set) {
  is_check = id == "validate" || id == "health"
  # A set that is being emptied has nothing left to check.
  if (is_check && !op_count) return 0
  # Without a record of this machine, nobody knows what is owed.
  if (manifest_exists ? manifest_machine != spec_machine : spec_is_returning || manifest_unreadable) return 1
  is_whole_set = is_check || id == "after"
  if ((is_whole_set ? has_changes() : id in change_touches) || id in hook_is_inherited || id in manifest_owes) return 1
  if (!manifest_exists) return is_check
  # The path that owed these commands may have been dropped, and the set may have run by another login meanwhile.
  if (hook_digest[id] in hook_owed_digest || (id == "health" && manifest_is_revisited)) return 1
  if (!(id in manifest_hook)) return is_whole_set || id in hook_is_familiar
  return manifest_hook[id] != hook_digest[id]
}

function plan_hooks(    i, id, digest, owed) {
  for (id in manifest_owes) if (id in manifest_hook && !(id in hook_digest)) hook_owed_digest[manifest_hook[id]] = 1
  for (i = 1; i <= hook_count; i++) {
    id = hook_id[i]
    digest = hook_digest[id]
    owed = is_owed(id)
    record("hook\t" id "\t" digest "\t" (owed && id != "validate" && id != "health" ? "owed" : "done"))
    if (id == "validate" && owed) {
      line("validate", "validate " digest)
      hook_will_validate = 1
    }
    if (id == "validate" || id == "health") continue
    if (may_roll_back != "" && op_count) hook_remembered = hook_remembered " " digest
    if (!owed) continue
    hook_runs_any = 1
    owe(id, digest)
    queue_hook("commands", id, "settle", digest)
    if (id in manifest_hook && manifest_hook[id] != digest) plan_former_hook(id, digest)
    else if (change_count) queue_hook("commands_again", id, "settle", digest)
  }
  for (i = 1; i <= manifest_hook_count; i++) {
    id = manifest_hook_id[i]
    if (id == "validate" || id == "health" || id in hook_digest) continue
    if (id == "after" ? change_count : id in change_touches) plan_former_hook(id, "")
  }
  if (has_changes() || hook_runs_any) line(may_roll_back != "" ? "debts" : "report", "answer changed")
  else if ("health" in hook_digest && is_owed("health")) line("debts", "answer recheck")
  if (change_count && !hook_runs_any) line("debts", "answer inert")
  # The engine checks the machine's health, unless the set is being emptied.
  if (!op_count) line("debts", "answer emptied")
}

# The change that may be rolled back has edited or dropped this hook. It stays owed, so that a revert runs it.
function plan_former_hook(id, digest) {
  owe(id, manifest_hook[id])
  queue_hook("commands_again", id, "run_former", manifest_hook[id] " " digest)
}

function owe(id, digest) {
  line("debts", "owe '" id "' " digest)
}

# Equal commands run once. If they are those of afterFiles, that is last.
function queue_hook(script, id, command, digests) {
  if (id == "after") hook_after_line[script] = command " afterFiles " digests " || return"
  if (id == "after") hook_after_digests[script] = digests
  else if (!((script, digests) in hook_queued_line)) {
    hook_queued_digests[script, ++hook_queued[script]] = digests
    hook_queued_id[script, digests] = id
    hook_queued_line[script, digests] = command " " word("onChange of " id) " " digests " || return"
  }
}

function write_queue(script,    i, digests) {
  for (i = 1; i <= hook_queued[script]; i++) {
    digests = hook_queued_digests[script, i]
    if (digests != hook_after_digests[script]) line(script, hook_queued_line[script, digests])
  }
  if (script in hook_after_line) line(script, hook_after_line[script])
  write(script, script)
}

function has_anything_to_fail() {
  return hook_count > 0
}

# What write_hooks would have run, and the check that the runner then makes.
function foresee_hooks(    i, digests, text) {
  if (hook_will_validate) foresee("run validate")
  for (i = 1; i <= hook_queued["commands"]; i++) {
    digests = hook_queued_digests["commands", i]
    if (digests != hook_after_digests["commands"]) foresee("run onChange of " hook_queued_id["commands", digests])
  }
  if ("commands" in hook_after_line) foresee("run afterFiles")
  if (!op_count || !("health" in hook_digest)) return
  if (hook_runs_any || is_owed("health") || (getline text < (work_set_folder "/unchecked")) >= 0) {
    foresee("run healthCheck")
  }
}

function write_hooks() {
  line("tidy", "remember_hooks" hook_remembered)
  write("validate", "validate")
  write("debts", "debts")
  write_queue("commands")
  write_queue("commands_again")
}
