# The planner runs in the work folder. These are its folders there.

function find_folders() {
  work_set_folder = "sets/" set_id
  work_scratch = ENVIRON["SCRATCH"]
}

function scratch_file(name) {
  return encoded(work_scratch) "/sources/" name
}

# A path of the work folder, for a command that may run elsewhere.
function in_work(path) {
  return "\"$work\"/" word(path)
}

function job_has(input,    file, text, status) {
  file = ENVIRON["JOB"] "/" input
  status = (getline text < file)
  close(file)
  return status >= 0
}
