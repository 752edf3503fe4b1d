# Listing a folder. survey.sh lists one level, and the "descend" phase answers with the folders to list next.
#
# A rule is "+" to spare or "-" to take back, "d" for folders only or "a" for all, and an expression for the relative path.

# Asks for everything below a folder but the contents of what the rules, separated by spaces, spare.
function probe_contents(path, unless_a_link, rules) {
  probe(path)
  if (!(path in listing_of)) listed_path[listing_of[path] = ++listings] = path
  if (!unless_a_link) follows_link[path] = 1
  listing_rules[path] = rules
}

function write_listings(    i, path) {
  for (i = 1; i <= listings; i++) {
    path = listed_path[i]
    line("survey", "list " word(path (path in follows_link ? "/" : "")) " '" listing_rules[path] "'")
  }
}

function descend(    root, rules, text, more, relative, words, count) {
  root = encoded(substr(ENVIRON["ROOT"], 1, length(ENVIRON["ROOT"]) - 2))
  read_rules(ENVIRON["RULES"], rules)
  read_mounts()
  while ((getline text) > 0) {
    while (text !~ /\/\/$/ && (getline more) > 0) text = text "\n" more
    if (text !~ /^4...:/) continue
    relative = encoded(substr(text, index(text, ":./") + 3))
    relative = substr(relative, 1, length(relative) - 2)
    if (is_off_limits(joined(root, relative), relative, "folder", rules)) continue
    words = words " " word("./" relative)
    if (++count % 200 && length(words) < 60000) continue
    print "list_level" words
    words = ""
  }
  if (words != "") print "list_level" words
}

function read_listing(n,    text, field, at) {
  while ((text = long_answer("listings")) != "") {
    if (listed_path[n] in is_cut_off) continue
    split(text, field, ":")
    at = leads_to[listed_path[n]] encoded(substr(text, index(text, ":./") + 2))
    listed[n, ++listing_size[n]] = at
    if (at in kind) continue
    kind[at] = field[1] ~ /^4...$/ ? "folder" : field[1] ~ /^a...$/ ? "link" : field[1] ~ /^8...$/ ? "file" : "special"
    note_attributes(at, field[2], field[3] ":" field[4], field[5])
  }
}

function read_rules(text, rules,    count, i) {
  count = split(text, rules, " ")
  rules[0] = count
  for (i = 1; i <= rules[0]; i++) rules[i] = decoded(rules[i])
}

# The last rule that matches decides.
function is_off_limits(at, relative, type, rules,    i) {
  if (at in is_mount || name_of(at) ~ /^\.cdktf-provision/) return 1
  if (rules[0]) relative = decoded(relative)
  for (i = rules[0]; i >= 1; i--) {
    if ((substr(rules[i], 2, 1) == "a" || type == "folder") && relative ~ substr(rules[i], 3)) return rules[i] ~ /^\+/
  }
  return 0
}

function read_mounts(    text, field) {
  while ((getline text < "/proc/self/mountinfo") > 0) {
    split(text, field, " ")
    text = encoded(field[5])
    gsub(/%5C040/, "%20", text)
    gsub(/%5C011/, "%09", text)
    gsub(/%5C012/, "%0A", text)
    gsub(/%5C134/, "%5C", text)
    is_mount[text] = 1
  }
}
