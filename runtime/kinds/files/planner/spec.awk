# Reading the spec, which says what the host should have. It comes with each run. Fields are separated by tabs. Beside
# the lines below, it has those of entries.awk, of each source in sources/, and of each operation in operations/.
#
# fields SPEC: kind
#
# "machine": a digest of its identity, and "true" if the set is older than the work folder.
# fields MACHINE: kind digest returning
#
# "set": what the claims call it, the name of Terraform's plan, the machine's key, an id that the sets of one state share,
# and its path in the code.
# fields SET: kind tag plan key state name
#
# "in-module" says that other calls of its module have sets of the same name, which are not its past.
#
# "partial", in a preview, says that entries are left out whose paths are not known.
#
# "only-edits" says that the set has left the code, and that its files are to stay.
#
# "edits-are": "private" if an edit of the entry above is private or sensitive.
# fields EDITS_ARE: kind privacy
#
# "validate", "after", "health", or "onchange" for the entry above: commands, as shell words.
# fields COMMANDS: kind digest base64

function read_spec(    text, field, type) {
  while ((getline text < ENVIRON["SPEC"]) > 0) {
    if (!split(text, field, "\t") || text == "# end") continue
    type = field[SPEC_KIND]
    if (type == "entry") read_entry(field)
    else if (is_operation(type)) read_operation(field, text)
    else if (is_source(type)) read_source(type, text)
    else if (type == "member") add_operation(substr(text, 8))
    else if (type == "only-edits") spec_drops_only_edits = 1
    else if (type == "edits-are") spec_edits_are[entry_count] = field[EDITS_ARE_PRIVACY]
    else if (type == "in-module") spec_is_in_module = 1
    else if (type == "partial") spec_is_partial = 1
    else if (type == "machine") {
      spec_machine = field[MACHINE_DIGEST] ""
      spec_is_returning = field[MACHINE_RETURNING] == "true"
    } else if (type == "set") {
      spec_tag = field[SET_TAG] ""
      spec_name = field[SET_NAME] ""
      spec_plan = field[SET_PLAN] ""
      spec_key = field[SET_KEY] ""
      add_state(field[SET_STATE])
    } else if (type ~ /^(validate|after|health|onchange)$/) {
      read_hook(type == "onchange" ? entry_path[entry_count] : type, field[COMMANDS_DIGEST], field[COMMANDS_BASE64])
    } else wrong("the spec has a record \"" type "\" that this installer does not know.")
    # What a check for drift needs: all but the commands and the content of files.
    if (type == "entry" || is_operation(type)) line("wanted", text)
    if (type == "archive") read_archive(op_count)
  }
}
