# The "members" phase reads an archive's list, from "tar -tv" or "unzip -l". If the archive must not be unpacked, it
# prints why and fails.

function check_members(    is_zip, text, field, type, name, count, size, bytes, i, is_folder, folders) {
  is_zip = ENVIRON["FORMAT"] == "zip"
  while ((getline text) > 0) {
    if (!match(text, / [0-9]+-[0-9]+-[0-9]+ [0-9]+:[0-9:.]+ /)) {
      if (is_zip) continue
      refuse_archive("has a member whose name cannot be read")
    }
    name = substr(text, RSTART + RLENGTH + (is_zip ? 2 : 0))
    type = is_zip ? (name ~ /\/$/ ? "d" : "-") : substr(text, 1, 1)
    if (type !~ /^[-dlhC]$/) refuse_archive("has a device or a pipe, " name)
    # The size comes just before the date.
    size = split(substr(text, 1, RSTART), field, " ")
    bytes += field[size]
    if (bytes > ENVIRON["LIMIT"] + 0) refuse_archive("unpacks to more than the limit of 2 GiB")
    if (++count[type == "d"] > 20000) refuse_archive("has more than the limit of 20,000 " (type == "d" ? "folders" : "files"))
    if (is_zip) gsub(/\\/, "/", name)
    read_member(name, type, is_zip ? "" : type == "h" ? " link to " : type == "d" ? "" : " -> ")
  }
  for (i = 1; i <= member_count; i++) {
    for (name = parent_of(member_path[i]); name != "/" && !(name in is_folder); name = parent_of(name)) {
      if (name in member_is_leaf) refuse_archive("has " substr(member_path[i], 2) ", which goes through a link or a file")
      if ((is_folder[name] = ++folders) > 20000) refuse_archive("has more than the limit of 20,000 folders")
    }
  }
}

# A name may itself hold the words that come before a link's target, so each reading of the line is checked.
function read_member(text, type, arrow,    at, from) {
  if (type != "l") add_member(text, type != "d")
  for (from = 0; arrow != "" && (at = index(substr(text, from + 1), arrow)); from += at) {
    add_member(substr(text, 1, from + at - 1), 1)
    if (type != "l") add_member(substr(text, from + at + length(arrow)), 0)
  }
}

function add_member(name, is_leaf,    path) {
  path = "/" name "/"
  if (name ~ /^\// || index(path, "/../")) refuse_archive("has " name ", which is outside its folder")
  if (length(name) > 4000) refuse_archive("has a name of more than 4,000 bytes")
  while (gsub(/\/\.?\//, "/", path)) continue
  if (path == "/") return
  member_path[++member_count] = path = substr(path, 1, length(path) - 1)
  if (is_leaf) member_is_leaf[path] = 1
}

function refuse_archive(reason) {
  print printable(encoded(reason))
  exit 1
}
