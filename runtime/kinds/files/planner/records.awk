# The manifest's records of paths. The file that has a kind's stages names the fields that follow these.
#
# fields RECORD: kind path

function add_record(text,    field) {
  split(text, field, "\t")
  record_kind[++record_count] = field[RECORD_KIND]
  record_path[record_count] = field[RECORD_PATH]
  record_text[record_count] = text
  if (field[RECORD_KIND] == "file" || field[RECORD_KIND] == "link") record_has_node[field[RECORD_PATH]] = 1
  return record_count
}

# Fills record_field.
function fields_of_record(r) {
  split(record_text[r], record_field, "\t")
}
