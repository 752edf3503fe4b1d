# An archive stands for its members. The "unpack" phase has it unpacked in the work folder, and from then on each member is
# a file, folder or link like any other. The spec that is kept for drift has those operations, each after the word "member".
# The last fields are rules for what to leave out, which listing.awk reads. The word "keepLinks" may come before them.
#
# fields ARCHIVE: kind relative member digest strip mode folder_mode rules

function read_archive(o,    folder, source) {
  archive_count++
  if (looking == "preview") return recall_members(o)
  if (looking) return
  fields_of(o)
  source = content_of(o, op_field[ARCHIVE_DIGEST], op_field[ARCHIVE_MEMBER])
  folder = scratch_file("archive-" archive_count ".out")
  line("archives", "open_archive " word(source) " " word(folder))
  add("unpacked", "rm -rf", word(folder))
  if (phase == "unpack" || (getline archive_refusal[o] < (decoded(folder) ".refusal")) > 0) return
  add_folder_source(folder)
  read_members(o, "sources/" name_of(folder))
}

function read_members(o, listed,    strip, mode, folder_mode, rules, text, field, member, relative, type, target, i, seen, links, bytes, keeps_links) {
  fields_of(o)
  keeps_links = op_field[ARCHIVE_RULES] == "keepLinks"
  read_rules(rules_of(o, ARCHIVE_RULES + keeps_links), rules)
  strip = op_field[ARCHIVE_STRIP] + 0
  mode = op_field[ARCHIVE_MODE]
  folder_mode = op_field[ARCHIVE_FOLDER_MODE]
  seen["/"] = "kept"
  while ((text = long_answer(listed ".members")) != "") {
    split(text, field, ":")
    type = kind_of_listed(field[LISTED_RAW_MODE])
    if (type == "link") target = encoded(sized_answer(listed ".targets", field[LISTED_SIZE]))
    relative = member = encoded(substr(text, index(text, ":./") + 3))
    for (i = 0; i < strip && relative != ""; i++) sub(/^[^\/]*\/?/, "", relative)
    if (relative == "" && type != "folder") report("warning: strip leaves " member " out of " op_path[o])
    if (relative == "" || (type == "folder" && ("/" relative) in seen)) continue
    if (seen[parent_of("/" relative)] != "kept" || is_off_limits(relative, relative, type, rules)) continue
    seen["/" relative] = "kept"
    archive_has_members[o] = 1
    bytes += field[LISTED_SIZE]
    if (type == "link" && !keeps_links) links["/" relative] = target
    if (type == "link") add_operation("link\t" relative "\t" target "\t" member (keeps_links ? "\tkept" : ""))
    else if (type == "file") add_operation("file\t" relative "\t" mode_or(mode, field[LISTED_MODE]) "\t\t" member "\t" (mode == "" ? "true" : "false"))
    else if (type == "folder") add_operation("folder\t" relative "\t" mode_or(folder_mode, field[LISTED_MODE]) "\t" (folder_mode == "" ? "false" : "true"))
    else archive_refusal[o] = "has a device or a pipe, " decoded(member)
  }
  for (relative in links) {
    if (!stays_inside(relative, links)) archive_refusal[o] = "has the link " decoded(substr(relative, 2)) ", which leads out of its folder. Exclude it, or set keepLinks: true"
  }
  # Each hard link becomes a copy.
  if (bytes > 2147483648) archive_refusal[o] = "unpacks to more than the limit of 2 GiB"
  if (!(o in archive_has_members)) archive_refusal[o] = "is empty" (strip ? " once " strip " folders are stripped" : "")
}

function add_operation(text,    field) {
  split(text, field, "\t")
  read_operation(field, text)
  archive_is_member[op_count] = 1
  line("wanted", "member\t" text)
}

# Without special bits, and without the right for others to write.
function mode_or(given, packed) {
  packed = octal(packed)
  return given != "" ? given : "0" substr(packed, 2, 1) without_writing(substr(packed, 3, 1)) without_writing(substr(packed, 4, 1))
}

function without_writing(digit) {
  return digit % 4 >= 2 ? digit - 2 : digit + 0
}

# After another link, ".." could lead anywhere.
function stays_inside(link, links,    at, names, count, i, is_diverted) {
  if (links[link] ~ /^\//) return 0
  at = parent_of(link)
  count = split(links[link], names, "/")
  for (i = 1; i <= count; i++) {
    if (names[i] == ".." && (at == "/" || is_diverted)) return 0
    at = names[i] == ".." ? parent_of(at) : names[i] == "." ? at : joined(at, names[i])
    if (at in links) is_diverted = 1
  }
  return 1
}

# A preview has no content. It knows the members only of an archive that the set has installed.
function recall_members(o,    file, text, field, entry, is_ours) {
  file = work_set_folder "/wanted"
  while ((getline text < file) > 0) {
    split(text, field, "\t")
    if (field[SPEC_KIND] == "entry") entry = field[ENTRY_PATH]
    if (field[SPEC_KIND] != "member") is_ours = entry == op_path[o] && without_member(text) == without_member(op_text[o])
    else if (is_ours) {
      add_operation(substr(text, 8))
      archive_has_members[o] = 1
    }
  }
  close(file)
}

function without_member(text) {
  sub(/^archive\t\t[^\t]*/, "archive", text)
  return text
}

function archive_probe(o) {
  probe(op_path[o])
}

function archive_want(o,    path, c) {
  path = op_path[o]
  if (archive_refusal[o] != "" && !checksum_failures) wrong("the archive for " path " " encoded(archive_refusal[o]) ".")
  if (looking != "preview" || o in archive_has_members) return
  omit(host_leads_to[path])
  c = change("unpack", path, host_leads_to[path])
  if (path in listing_of) add_note(c, "what it lacks is purged")
  touch_entry(op_entry[o])
}
