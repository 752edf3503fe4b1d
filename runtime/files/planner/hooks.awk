# Which of a set's commands are owed. A hook's id is "validate", "after", "health", or the path that has an onChange.

function read_hook(id, digest, data) {
  hook_id[++hooks] = id
  hook_digest[id] = digest ""
  if (id != "health") expect(spill(digest, data), digest)
}

function is_owed(id,    is_check, is_whole_set) {
  is_check = id == "validate" || id == "health"
  # A set that is being emptied has nothing left to check.
  if (is_check && !operations) return 0
  # Without a record of this machine, nobody knows what is owed.
  if (has_manifest ? old_machine != machine : returning || manifest_unreadable) return 1
  is_whole_set = is_check || id == "after"
  if ((is_whole_set ? changes > 0 : id in changed) || id in inherited || id in was_owed) return 1
  if (!has_manifest) return is_check
  if (!(id in old_hook)) return is_whole_set || id in familiar
  return old_hook[id] != hook_digest[id]
}

function plan_hooks(    i, id, digest, owed, runs_any) {
  for (i = 1; i <= hooks; i++) {
    id = hook_id[i]
    digest = hook_digest[id]
    owed = is_owed(id)
    record("hook\t" id "\t" digest "\t" (owed && id != "validate" && id != "health" ? "owed" : "done"))
    if (id == "validate" && owed) line("validate", "validate " digest)
    if (id == "validate" || id == "health") continue
    if ("health" in hook_digest && operations) remembered_hooks = remembered_hooks " " digest
    if (!owed) continue
    runs_any = 1
    owe(id, digest)
    queue_hook("commands", id, "settle", digest)
    if (id in old_hook && old_hook[id] != digest) plan_former_hook(id, digest)
    else if (changes) queue_hook("commands_again", id, "settle", digest)
  }
  for (i = 1; i <= old_hooks; i++) {
    id = old_hook_id[i]
    if (id == "validate" || id == "health" || id in hook_digest) continue
    if (id == "after" ? changes : id in changed) plan_former_hook(id, "")
  }
  # The runner checks the machine's health, unless the set is being emptied.
  if (!operations) line("debts", "rm -f \"$job/health\"")
  else if (changes || runs_any) line("debts", "true >\"$job/changed\"")
  else if ("health" in hook_digest && is_owed("health")) line("debts", "true >\"$job/recheck\"")
}

# The change that may be rolled back has edited or dropped this hook. It stays owed, so that a revert runs it.
function plan_former_hook(id, digest) {
  owe(id, old_hook[id])
  queue_hook("commands_again", id, "run_former", old_hook[id] " " digest)
}

function owe(id, digest) {
  line("debts", "owe '" id "' " digest)
}

# Equal commands run once. If they are those of afterFiles, that is last.
function queue_hook(script, id, command, digests) {
  if (id == "after") after_line[script] = command " afterFiles " digests " || return"
  if (id == "after") after_digests[script] = digests
  else if (!((script, digests) in queued_line)) {
    queued_digests[script, ++queued[script]] = digests
    queued_line[script, digests] = command " " word("onChange of " id) " " digests " || return"
  }
}

function write_queue(script,    i, digests) {
  for (i = 1; i <= queued[script]; i++) {
    digests = queued_digests[script, i]
    if (digests != after_digests[script]) line(script, queued_line[script, digests])
  }
  if (script in after_line) line(script, after_line[script])
  write(script, script)
}

function write_hooks() {
  line("tidy", "remember_hooks" remembered_hooks)
  write("validate", "validate")
  write("debts", "debts")
  write_queue("commands")
  write_queue("commands_again")
}
