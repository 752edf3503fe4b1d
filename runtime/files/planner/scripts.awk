# Writing scripts. A script is made of sections, and a section of commands that each take up to 200 words.

function add(section, head, words, tail,    key, command) {
  key = section SUBSEP head SUBSEP tail
  command = open_command[key]
  if (!command || word_count[command] >= 200 || length(command_text[command]) > 60000) {
    command = open_command[key] = ++commands
    section_command[section, ++section_size[section]] = command
    command_text[command] = head
    command_tail[command] = tail
  }
  word_count[command]++
  command_text[command] = command_text[command] " " words
}

function line(section, text) {
  section_command[section, ++section_size[section]] = ++commands
  command_text[commands] = text
}

# Adds a command for one path. Where other users could change the way there, it runs from inside the path's folder.
function act(section, head, path, tail) {
  add(section, within(parent_of(path)) head, here(parent_of(path), name_of(path)), tail)
}

# The same, where no command may overtake an earlier one.
function act_in_order(section, head, path, tail) {
  if (!is_guarded(parent_of(path))) return add(section, head, word(path))
  line(section, within(parent_of(path)) head " " word("./" name_of(path)) tail)
  delete open_command[section, head, ""]
}

function within(folder) {
  return is_guarded(folder) ? "inside " word(folder) " " : ""
}

function here(folder, name) {
  return word(is_guarded(folder) ? "./" name : joined(folder, name))
}

# A path of the work folder, for a command that may run elsewhere.
function in_work(path) {
  return "\"$work\"/" word(path)
}

function report(message) {
  add("report", "printf '%s\\n'", word(message))
}

function write(script, sections,    names, count, s, i, command, path) {
  path = SCRATCH "/" script
  count = split(sections, names, " ")
  for (s = 1; s <= count; s++) {
    for (i = 1; i <= section_size[names[s]]; i++) {
      command = section_command[names[s], i]
      print command_text[command] command_tail[command] > path
    }
  }
  print "# end" > path
  close(path)
}
