# The installer's planner. It reads the spec, the manifests and a survey of the host, and writes shell scripts.
# The "survey" phase says what to look at. The "install" phase decides what to do, or with is_dry only says it.
#
# The files of this folder are one program. All paths stay percent-encoded until they are written out.
#
# A file in operations/ teaches it one kind of operation, through functions named KIND_STAGE. Only probe is required:
#
#   probe(o)     an operation of the spec says what to survey      recall(r)   and so does a record of the manifest
#   want(o)      it takes its place, now that links are resolved   release(r)  the same, once claims are known
#   prepare(o)   it makes its folders                              drop(r)     a record that is not wanted any more
#   plan(o)      it adds change records
#   finish(o)    it does what depends on all the others
#
# dispatch(STAGE, KIND, N) and is_operation(KIND) are generated from those names when the program is put together.

BEGIN {
  HOME = "sets/" set_id
  SCRATCH = ENVIRON["SCRATCH"]
  make_byte_tables()
  if (phase == "descend") {
    descend()
    exit
  }

  read_spec()
  read_manifest()
  for_operations("probe")
  check_paths()
  for_records("recall")
  if (phase == "survey") select_claims()
  probe_claims()
  stop_if_wrong()
  if (phase == "survey") {
    write_survey()
    exit
  }

  read_survey()
  check_sources()
  place_claims()
  for_operations("want")
  stop_if_wrong()
  for_records("drop")
  for_operations("prepare")
  for_operations("plan")
  for_operations("finish")
  record_folders()
  plan_copies()
  plan_hooks()
  stop_if_wrong()
  if (is_dry) write_drift()
  else write_install()
  exit
}

function for_operations(step,    o) {
  for (o = 1; o <= operations; o++) dispatch(step, op_kind[o], o)
}

function for_records(step,    r) {
  for (r = 1; r <= records; r++) dispatch(step, record_kind[r], r)
}
