# The lines that a set has written into a file, which it takes back when their edit is dropped or changed.
#
# "key" is "line DIGEST" or "setting NAME", as in claims. "former" is "=" and the line that it replaced, "+" if it came with
# a section's header, or empty. "spelling" is how the spec names the edit, since digests come only after the survey.
#
# fields PART: kind name
# fields LINES: former written
# fields MADE_RECORD: kind path key former written spelling section

function spelling_of(form) {
  return form == "line" ? op_field[LINE_TEXT] : "]" op_field[SETTING_NAME]
}

function made_recall(r) {
  probe(record_path[r])
  fields_of_record(r)
  made_former[record_path[r], record_field[MADE_RECORD_KEY]] = record_field[MADE_RECORD_FORMER]
  made_written[record_path[r], record_field[MADE_RECORD_KEY]] = record_field[MADE_RECORD_WRITTEN]
}

# A line that another set wants stays on record, for that set to take over.
function made_release(r,    path, key, words) {
  path = record_path[r]
  fields_of_record(r)
  if ((path, record_field[MADE_RECORD_SPELLING]) in edit_is_spelled || spec_is_partial || path in omitted_as_spelled) return
  split(record_field[MADE_RECORD_KEY], key, " ")
  if ((key[PART_KIND], path, key[PART_NAME]) in claim_as_spelled) return made_is_held[r] = 1
  words = word(spill("written-" r, decoded(record_field[MADE_RECORD_WRITTEN]) "\n")) " "
  words = words word(spill("former-" r, decoded(record_field[MADE_RECORD_FORMER]) "\n")) " " key[PART_KIND]
  line("take_back", edit_call(path, 0, 0) " '' '' back " words " " word(record_field[MADE_RECORD_SECTION]))
}

function made_drop(r) {
  if (r in made_is_held) record(record_text[r])
  plan_drafts()
}

# ../edit.awk has noted what the edit has just replaced and written, if anything.
function record_made(o, key, section,    path, notes, former, written, theirs) {
  path = op_path[o]
  if (made_is_wanted[path " " key]++) return
  if (is_from_earlier_release(path " " key, (path " " key) in edit_had)) return record("earlier\t" path "\t" key)
  notes = decoded(notes_of(o)) ".made"
  if ((getline former < notes) > 0 && (getline written < notes) > 0) {
    former = substr(former, 1, 1) encoded(substr(former, 2))
    written = encoded(written)
  }
  close(notes)
  if ((path, key) in made_written) {
    former = made_former[path, key]
    if (written == "") written = made_written[path, key]
  } else if (written == "" && (host_place[path], key) in claim_made) {
    split(claim_made[host_place[path], key], theirs, "\t")
    former = theirs[LINES_FORMER]
    written = theirs[LINES_WRITTEN]
  } else if (former ~ /^=/ && (host_place[path], substr(former, 2)) in claim_former_of) {
    # What it has replaced was another set's, which may be this one under its old name.
    former = claim_former_of[host_place[path], substr(former, 2)]
  }
  if (written != "") record("made\t" path "\t" key "\t" former "\t" written "\t" spelling_of(op_field[EDIT_FORM]) "\t" section)
}

function line_drop(r) {
  fields_of_record(r)
  report_if_earlier(r, "line " record_field[LINE_RECORD_DIGEST], "a line")
}

function setting_drop(r,    name) {
  fields_of_record(r)
  name = record_field[SETTING_RECORD_NAME]
  report_if_earlier(r, "setting " name, substr(name, index(name, "%5D") + 3))
}

# Only a digest of the line is known, so nothing tells whether another edit of this run removes it.
function report_if_earlier(r, key, what,    part) {
  part = record_path[r] " " key
  if (part in made_is_wanted || !is_from_earlier_release(part, 1)) return
  report(what " in " record_path[r] " stays unless Edit.removeLines removes it: an earlier release did not record whether it had added that")
}
