# Writing scripts. A script is made of sections, and a section of commands that each take up to 200 words.

function add(section, head, words, tail,    key, command) {
  key = section SUBSEP head SUBSEP tail
  command = script_open_command[key]
  if (!command || script_word_count[command] >= 200 || length(script_text[command]) > 60000) {
    command = script_open_command[key] = ++script_count
    script_command[section, ++script_section_size[section]] = command
    script_text[command] = head
    script_tail[command] = tail
  }
  script_word_count[command]++
  script_text[command] = script_text[command] " " words
}

function line(section, text) {
  script_command[section, ++script_section_size[section]] = ++script_count
  script_text[script_count] = text
}

# Adds a command for one path. Where other users could change the way there, it runs from inside the path's folder.
function act(section, head, path, tail) {
  add(section, within(parent_of(path)) head, here(parent_of(path), name_of(path)), tail)
}

# The same, where no command may overtake an earlier one. An undo may still find a link where a late folder was to be.
function act_in_order(section, head, path, tail,    folder) {
  folder = parent_of(path)
  if (!is_guarded(folder) && timing_in(folder) == "") return add(section, head, word(path))
  line(section, "inside " word(folder) " " head " " word("./" name_of(path)) tail)
  delete script_open_command[section, head, ""]
}

function within(folder) {
  return is_guarded(folder) ? "inside " word(folder) " " : ""
}

function here(folder, name) {
  return word(is_guarded(folder) ? "./" name : joined(folder, name))
}

function report(message) {
  add("report", "printf '%s\\n'", word(message))
}

function write(script, sections,    names, count, s, i, command, path) {
  path = work_scratch "/" script
  count = split(sections, names, " ")
  for (s = 1; s <= count; s++) {
    for (i = 1; i <= script_section_size[names[s]]; i++) {
      command = script_command[names[s], i]
      print script_text[command] script_tail[command] > path
    }
  }
  print "# end" > path
  close(path)
}
