# What releases before 0.4 have installed. They recorded neither which modes were meant, nor which lines they had added. So such
# a file keeps its mode, and such a line is never taken back. A manifest of theirs has no "format", and the record "earlier"
# carries that on for each thing.
#
# fields EARLIER_RECORD: kind path key

function earlier_drop(r) {
  fields_of_record(r)
  if (record_field[EARLIER_RECORD_KEY] == "") earlier_has[host_place[record_path[r]]] = 1
}

function earlier_recall(r) {
  fields_of_record(r)
  if (record_field[EARLIER_RECORD_KEY] != "") earlier_has[record_path[r] " " record_field[EARLIER_RECORD_KEY]] = 1
}

# A thing is the place of a file, or the path of an edited one and the key of a part.
function is_from_earlier_release(thing, is_on_record) {
  return manifest_format == "" ? is_on_record : thing in earlier_has
}
