# Reading the spec, which says what the host should have. It comes with each run. Fields are separated by tabs:
#
#   machine DIGEST RETURNING          RETURNING is "true" if the set is older than the work folder
#   set TAG PLAN KEY STATE            the set's name among the claims, that of Terraform's plan, the machine's key, and an id
#                                     that the sets of one state share
#   validate|after DIGEST BASE64      commands, as shell words
#   health DIGEST
#   entry PATH OWNER GROUP            a path that the user named; the lines below belong to it
#   onchange DIGEST BASE64
#   upload FORMAT DIGEST ADDRESS      where the next operations find their content: see sources.awk
#   inline FORMAT DIGEST BASE64
#   KIND RELATIVE FIELD...            an operation: see operations/KIND.awk

function read_spec(    text, field, type) {
  while ((getline text < ENVIRON["SPEC"]) > 0) {
    if (!split(text, field, "\t") || text == "# end") continue
    type = field[1]
    if (type == "machine") {
      machine = field[2] ""
      returning = field[3] == "true"
    } else if (type == "set") {
      set_tag = field[2] ""
      plan_name = field[3] ""
      machine_key = field[4] ""
      add_state(field[5])
    } else if (type == "entry") {
      entry_path[++entries] = field[2]
      entry_owner[entries] = field[3]
      entry_group[entries] = field[4]
    } else if (type == "validate" || type == "after" || type == "health") read_hook(type, field[2], field[3])
    else if (type == "onchange") read_hook(entry_path[entries], field[2], field[3])
    else if (type == "upload") read_upload(field[2], field[3], field[4])
    else if (type == "inline") read_inline(field[2], field[3], field[4])
    else if (is_operation(type)) read_operation(type, field[2], text)
    else wrong("the spec has a record \"" type "\" that this installer does not know.")
    # What a check for drift needs: all but the commands and the content of files.
    if (type == "entry" || is_operation(type)) line("wanted", text)
  }
}

function read_operation(type, relative, text) {
  op_kind[++operations] = type
  op_entry[operations] = entries
  op_path[operations] = joined(entry_path[entries], relative)
  op_source[operations] = sources
  op_text[operations] = text
}

# Puts the operation's own fields in F, from F[3] on.
function fields_of(o) {
  return split(op_text[o], F, "\t")
}

function check_paths(    o, path) {
  for (o = 1; o <= operations; o++) {
    path = op_path[o]
    if (path !~ /^\// || path ~ /\/\.?\.?\// || path ~ /\/\.?\.?$/ || path ~ /%00/) {
      wrong("destination \"" path "\" is not an absolute path, or has an empty, \".\" or \"..\" part.")
    }
  }
}

function check_mode(mode, path) {
  if (mode !~ /^0?[0-7]?[0-7][0-7][0-7]$/) wrong("mode \"" mode "\" of " path " is not three or four octal digits.")
}
