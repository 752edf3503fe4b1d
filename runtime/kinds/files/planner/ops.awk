# The operations of the spec. Each kind's file in operations/ names the fields that follow these.
#
# fields OP: kind relative

function read_operation(field, text) {
  op_kind[++op_count] = field[OP_KIND]
  op_entry[op_count] = entry_count
  op_path[op_count] = joined(entry_path[entry_count], field[OP_RELATIVE])
  op_source[op_count] = source_count
  op_text[op_count] = text
}

# Fills op_field, and returns the number of fields.
function fields_of(o) {
  return split(op_text[o], op_field, "\t")
}

function check_paths(    o, path) {
  for (o = 1; o <= op_count; o++) {
    path = op_path[o]
    if (path !~ /^\// || path ~ /\/\.?\.?\// || path ~ /\/\.?\.?$/ || path ~ /%00/) {
      wrong("destination \"" path "\" is not an absolute path, or has an empty, \".\" or \"..\" part.")
    }
  }
}

function check_mode(mode, path) {
  if (mode !~ /^0?[0-7]?[0-7][0-7][0-7]$/) wrong("mode \"" mode "\" of " path " is not three or four octal digits.")
}
