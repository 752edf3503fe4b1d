# The part of edit.awk that finds a key among sections, and refuses where its program may read it otherwise.

# What is known of a section is kept apart by whether its header has the very case that was asked for.
function find_setting(    has_header, set_at, set_to, hint, tail, spacing, first_header, indents_keys, has_seen_key, ours) {
  if (wanted_lines > 1 || ENVIRON["DETAIL"] ~ /^$|\n/) refuse("a setting for " SHOWN " has no key, or a line break.")
  mark = is_ssh ? "=" : trimmed(ENVIRON["COMMENT"])
  for (rewind(); next_line();) {
    is_ours = is_our_setting()
    if (is_header) has_seen_key = ours = 0
    else if (!is_comment) {
      if (!has_seen_key++ && content ~ /^[ \t]/) indents_keys = 1
      if (ours && !is_ssh && depth_of(content) >= ours && !(indents_keys && index(content, mark))) refuse_long_value(number)
      ours = is_ours ? depth_of(content) + 1 : 0
    }
    if (is_ours) {
      if (is_continued) refuse_long_value(number + 1)
      if (block && value != trimmed(wanted[1])) refuse("a block gives " ENVIRON["DETAIL"] " another value, at line " number " of " SHOWN ".")
      if (set_at[is_exact] && value != set_to[is_exact]) {
        refuse("lines " set_at[is_exact] " and " number " of " SHOWN " give " ENVIRON["DETAIL"] " different values, which may add up. Use Edit.line, or put an Edit.removeLines first.")
      }
      set_at[is_exact] = number
      set_to[is_exact] = value
    } else if (!is_comment && !is_header && !is_continuation) refuse_rival()
    if (is_header && !first_header) first_header = block ? block_begin[block] : number
    if (in_section) has_header[is_exact] = 1
    if (in_section && !is_continued && (block ? number == block_end[block] : !is_comment)) tail[is_exact] = number + 1
    if (in_section && is_comment && !block && !hint[is_exact] && match(content, /^[ \t#;]*/) && has_key(substr(content, RLENGTH + 1))) {
      hint[is_exact] = number + 1
    }
    if (spacing == "" && mark != "" && match(content, /^[ \t]*[A-Za-z0-9_.-]+/)) {
      if (has_value(substr(content, RLENGTH + 1)) && value != "") spacing = gap
    }
  }
  is_exact = 1 in has_header || !(0 in has_header)
  if (ENVIRON["SECTION"] == "") refuse_if_overruled(ENVIRON["DETAIL"] " " wanted[1], set_at[1] ? set_at[1] : hint[1] ? hint[1] : first_header ? first_header : lines + 1)
  if (set_at[is_exact]) return
  if (elsewhere && ENVIRON["SECTION"] == "" && !is_ssh && !tail[1]) refuse_other_section(elsewhere, elsewhere_section)
  if (!is_exact) warn(SHOWN " has the section " ENVIRON["SECTION"] " only in another case, which is taken for it.")
  place = hint[is_exact] ? hint[is_exact] : first_header ? tail[is_exact] : 0
  if (!place && ENVIRON["SECTION"] != "") added[++added_lines] = is_ssh ? ENVIRON["SECTION"] : "[" ENVIRON["SECTION"] "]"
  else if (!place) place = first_header
  if (!place) place = lines + 1
  if (spacing == "" || ENVIRON["COMMENT"] != mark) spacing = ENVIRON["COMMENT"]
  added[++added_lines] = ENVIRON["DETAIL"] spacing wanted[1]
}

function depth_of(text) {
  match(text, /^[ \t]*/)
  return RLENGTH
}

function refuse_long_value(at) {
  refuse("the value of " ENVIRON["DETAIL"] " in " SHOWN " goes on in the next line, number " at ". Use Edit.replace, or put an Edit.removeLines first.")
}

# A live line that is not ours, but that the file's program may take for the same key. PHP knows no sections.
function refuse_rival(    text, key, found, rest) {
  if (!in_section) {
    if (!has_key(content)) return
    if ((is_php || SHOWN ~ /\/php[^ ]*\.ini$/) && (section_name ENVIRON["SECTION"]) !~ /(PATH|HOST)=/) refuse_other_section(number, section_name)
    elsewhere = number
    elsewhere_section = section_name
    return
  }
  text = trimmed(content)
  key = ENVIRON["DETAIL"] ""
  found = substr(text, 1, length(key))
  rest = substr(text, length(key) + 1)
  if (rest !~ /^([ \t=:]|$)/) return
  if (found == key && !(rest ~ /^[ \t]+[^ \t=:]/ && is_of_longer_key(rest))) {
    sub(/^[ \t]+/, "", rest)
    refuse("line " number " of " SHOWN " has " key " with another separator. Give separator: \"" (rest ~ /^[=:]/ ? substr(rest, 1, 1) : " ") "\".")
  }
  # To a shell, whose files have no space after a key, another case is another name.
  if (found != key && has_value(rest) && (rest ~ /^[ \t]/ ? plain_key(tolower(found)) == plain_key(tolower(key)) : plain_key(found) == plain_key(key))) {
    refuse("line " number " of " SHOWN " has " found ", which its program may take for " key ". Write the key as it is there.")
  }
}

# Whether the rest of a line belongs to a longer key, as in "log file = x".
function is_of_longer_key(rest) {
  return mark != "" && rest ~ /^[A-Za-z \t]+[=:]/ && index(rest, mark)
}

function plain_key(key) {
  gsub(/-/, "_", key)
  return key
}

function refuse_other_section(at, name) {
  refuse("line " at " of " SHOWN " has " ENVIRON["DETAIL"] (name == "" ? " in no section. Leave section out." : " in another section. Give section: \"" name "\"."))
}

function is_our_setting() {
  follow_sections()
  return !is_header && in_section && !is_continuation && !is_comment && has_key(content)
}

# Must see each line in turn. In OpenSSH's files, Match and Host begin a section.
function follow_sections() {
  is_continuation = is_continued
  is_comment = content ~ /^[ \t]*([#;]|$)/
  is_continued = !is_comment && substr(content, length(content)) == "\\"
  is_header = !is_continuation && (is_ssh ? opens_section(content) : content ~ /^[ \t]*\[.*\][ \t]*([#;].*)?$/)
  if (!is_header) return
  section_name = content
  gsub(/^[ \t]*\[|\][ \t]*([#;].*)?$/, "", section_name)
  section_name = trimmed(section_name)
  if (section_name == "PHP") is_php = 1
  in_section = ENVIRON["SECTION"] != "" && tolower(section_name) == tolower(ENVIRON["SECTION"])
  is_exact = section_name == ENVIRON["SECTION"] ""
}

# Sets indent, gap and value. Outside sections, a file may be for a shell, to which case matters.
function has_key(text,    key, found) {
  key = ENVIRON["DETAIL"] ""
  match(text, /^[ \t]*(export[ \t]+)?/)
  indent = substr(text, 1, RLENGTH)
  found = substr(text, RLENGTH + 1, length(key))
  if (found != key && !((is_ssh || ENVIRON["SECTION"] != "") && tolower(found) == tolower(key))) return 0
  return has_value(substr(text, length(indent key) + 1))
}

function has_value(text,    size) {
  match(text, /^[ \t]*/)
  size = RLENGTH
  if (mark != "" && substr(text, size + 1, length(mark)) == mark) {
    match(substr(text, size + length(mark) + 1), /^[ \t]*/)
    size += length(mark) + RLENGTH
  } else if ((mark != "" && !is_ssh) || (!size && text != "")) return 0
  gap = size ? substr(text, 1, size) : " "
  value = trimmed(substr(text, size + 1))
  if (value == "" && gap ~ /^[ \t].*[^ \t]$/) gap = gap " "
  return 1
}
