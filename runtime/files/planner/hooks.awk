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

function plan_hooks(    i, id, digest, owed, queued, runs_any) {
  # An onChange with the same commands as afterFiles runs once, last.
  if (("after" in hook_digest) && is_owed("after")) queued[hook_digest["after"]] = 1
  for (i = 1; i <= hooks; i++) {
    id = hook_id[i]
    digest = hook_digest[id]
    owed = is_owed(id)
    record("hook\t" id "\t" digest "\t" (owed && id != "validate" && id != "health" ? "owed" : "done"))
    if (!owed || id == "health") continue
    if (id == "validate") {
      line("validate", "validate " digest)
      continue
    }
    runs_any = 1
    line("debts", "owe '" id "' " digest)
    if (id == "after") line("after", "settle afterFiles " digest " || return")
    else if (!(digest in queued)) {
      queued[digest] = 1
      line("onchange", "settle " word("onChange of " id) " " digest " || return")
    }
  }
  if ("health" in hook_digest && operations && (runs_any || is_owed("health"))) line("health", "check_health || return")
}

function write_hooks() {
  write("validate", "validate")
  write("debts", "debts")
  write("commands", "onchange after")
  write("health", "health")
}
