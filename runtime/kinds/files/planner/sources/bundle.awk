# The archive that came inside the step's script.

function bundle_locate(s) {
  find_source(s, "tar", encoded(ENVIRON["JOB"] "/archive"))
}
