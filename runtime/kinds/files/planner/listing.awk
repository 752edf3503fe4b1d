# Listing a folder. survey.sh lists one level, and the "descend" phase answers with the folders to list next.
#
# A rule is "+" to spare or "-" to take back, "d" for folders only or "a" for all, and an expression for the relative path.
#
# fields LISTED: raw_mode mode uid gid size links
# fields MOUNT: id parent device root point

# Asks for everything below a folder but the contents of what the rules, separated by spaces, spare.
function probe_contents(path, unless_a_link, rules) {
  probe(path)
  if (!(path in listing_of)) listing_path[listing_of[path] = ++listing_count] = path
  if (!unless_a_link) listing_follows_link[listing_of[path]] = 1
  listing_rules[listing_of[path]] = rules
}

# The same for all that "recursive" reaches, in a listing of its own, whose number it returns.
function probe_tree(path) {
  probe(path)
  listing_path[++listing_count] = path
  listing_limit[listing_count] = " 100000"
  return listing_count
}

function write_listings(    i) {
  for (i = 1; i <= listing_count; i++) {
    line("survey", "list " word(listing_path[i] (i in listing_follows_link ? "/" : "")) " '" listing_rules[i] "'" listing_limit[i])
  }
}

function descend(    root, rules, text, more, relative, words, count) {
  root = encoded(substr(ENVIRON["ROOT"], 1, length(ENVIRON["ROOT"]) - 2))
  read_rules(ENVIRON["RULES"], rules)
  read_mounts()
  while ((getline text) > 0) {
    while (text !~ /\/\/$/ && (getline more) > 0) text = text "\n" more
    if (text !~ /^(d|4...):/) continue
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
    if (listing_path[n] in host_is_cut_off) continue
    split(text, field, ":")
    at = host_leads_to[listing_path[n]] encoded(substr(text, index(text, ":./") + 2))
    listing_item[n, ++listing_size[n]] = at
    if (at in host_kind) continue
    note_listed(at, kind_of_listed(field[LISTED_RAW_MODE]), field[LISTED_MODE], field[LISTED_UID] ":" field[LISTED_GID],
      field[LISTED_SIZE], field[LISTED_LINKS])
  }
}

# find gives a letter, and stat the mode in hexadecimal.
function kind_of_listed(raw_mode) {
  return raw_mode ~ /^(d|4...)$/ ? "folder" : raw_mode ~ /^(l|a...)$/ ? "link" : raw_mode ~ /^(f|8...)$/ ? "file" : "special"
}

function read_rules(text, rules,    count, i) {
  count = split(text, rules, " ")
  rules[0] = count
  for (i = 1; i <= rules[0]; i++) rules[i] = decoded(rules[i])
}

# The last rule that matches decides.
function is_off_limits(at, relative, type, rules,    i) {
  if (is_foreign(at)) return 1
  if (rules[0]) relative = decoded(relative)
  for (i = rules[0]; i >= 1; i--) {
    if ((substr(rules[i], 2, 1) == "a" || type == "folder") && relative ~ substr(rules[i], 3)) return rules[i] ~ /^\+/
  }
  return 0
}

function is_foreign(at) {
  return at in listing_is_mount || name_of(at) ~ /^\.cdktf-provision/
}

function read_mounts(    text, field) {
  while ((getline text < "/proc/self/mountinfo") > 0) {
    split(text, field, " ")
    text = encoded(field[MOUNT_POINT])
    gsub(/%5C040/, "%20", text)
    gsub(/%5C011/, "%09", text)
    gsub(/%5C012/, "%0A", text)
    gsub(/%5C134/, "%5C", text)
    listing_is_mount[text] = 1
  }
}
