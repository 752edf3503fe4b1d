# The installer's planner. It reads the spec, the manifest and a survey of the host, and writes shell scripts.
# The "survey" phase says what to look at. The "install" phase decides what to do.
#
# The files of this folder are one program. All paths stay percent-encoded until they are written out.

BEGIN {
  for (i = 1; i < 256; i++) BYTE[sprintf("%02X", i)] = sprintf("%c", i)
  HEADER = "cdktf-provision manifest\t1"
  HOME = "sets/" set_id
  SCRATCH = HOME "/scratch"

  read_spec(job "/spec")
  read_manifest(HOME "/manifest")
  list_probes()
  stop_if_wrong()
  if (phase == "survey") {
    write_survey()
    exit
  }
  read_survey()
  check_sources()
  stop_if_wrong()
  read_claims()
  for (f = 1; f <= files; f++) plan_file(f)
  for (d = 1; d <= folders; d++) plan_folder(d)
  for (o = 1; o <= old_files; o++) if (!(old_path[o] in wanted)) plan_removal(old_path[o])
  plan_folder_removal()
  plan_commands()
  stop_if_wrong()
  write_install()
  exit
}
