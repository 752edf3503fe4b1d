# The installer's planner. It reads the spec, the manifests and a survey of the host, and writes shell scripts.
# The "unpack" phase opens archives, if there are any. The "survey" phase says what to look at.
# The "install" phase decides what to do. With "looking" it only says it, as "drift" or as a "preview".
#
# The files of this folder are one program, which lib/shell/planner.ts puts together. All paths stay percent-encoded until
# they are written out. One file writes each global, whose name begins with that file's: change_count is of changes.awk.
# The few without a prefix come from plan.sh. A comment "fields LINK: kind target" makes LINK_TARGET stand for 2.
#
# A file in operations/ teaches it one kind of operation, through functions named KIND_STAGE. Only probe is required:
#
#   probe(o)     an operation of the spec says what to survey      recall(r)   and so does a record of the manifest
#   want(o)      it takes its place, now that links are resolved   release(r)  the same, once claims are known
#   prepare(o)   it makes its folders                              drop(r)     a record that is not wanted any more
#   plan(o)      it adds change records
#   finish(o)    it does what depends on all the others
#
# A file in sources/ has the one stage locate(s), which says where the content of the operations after it is.
# dispatch(STAGE, KIND, N), is_operation(KIND) and is_source(KIND) are generated from those names.

BEGIN {
  find_folders()
  make_byte_tables()
  if (phase == "descend") {
    descend()
    exit
  }
  if (phase == "members") {
    check_members()
    exit
  }

  read_spec()
  if (phase == "unpack") {
    stop_if_wrong()
    write("unpack", "fetch decode unpack archives")
    exit
  }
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
  check_checksums()
  place_claims()
  for_operations("want")
  stop_if_wrong()
  for_records("drop")
  check_kept_links()
  for_operations("prepare")
  for_operations("plan")
  for_operations("finish")
  plan_permissions()
  record_folders()
  plan_copies()
  plan_hooks()
  stop_if_wrong()
  if (looking == "drift") write_drift()
  else if (looking == "preview") write_preview()
  else write_install()
  exit
}

function for_operations(stage,    o) {
  for (o = 1; o <= op_count; o++) dispatch(stage, op_kind[o], o)
}

function for_records(stage,    r) {
  for (r = 1; r <= record_count; r++) dispatch(stage, record_kind[r], r)
}
