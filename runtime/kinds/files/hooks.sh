# shellcheck shell=dash
# shellcheck disable=SC2034 # install.sh reads $failure.
# The commands of a set. A hook is owed until its digest has been appended to $ledger, a manifest.

. ./kinds/files/plan.sh

# run_hooks SCRIPT
# Returns 1 if one fails. From a file that it has sourced, dash would exit instead.
run_hooks() { eval "$(cat "$scratch/$1")"; }

# run_job FILE
# Runs a job of run.sh as the user would at a login. If it fails, $failure says how.
run_job() {
  forget_answer cause
  (cd "$login_folder" && umask "$login_umask" && exec sh "$programs/run.sh" "$job" "$1" quietly) && return
  failure=$(answer_text cause "the commands could not be started")
  return 1
}

# run_commands NAME DIGEST
run_commands() {
  say "running $1"
  failure="cannot write to the work folder. Is the disk full?"
  {
    printf 'job_name=%s\n' "$(quote "$1")" &&
      printf 'start() { exec "$@"; }\ninline sh ' && base64 -d <"$scratch/sources/$2"
  } >"$job_scratch/hook" && run_job "$job_scratch/hook"
}

# validate DIGEST
validate() { run_commands validate "$1" || exit 1; }

# run_former NAME OLD_DIGEST NEW_DIGEST
# After a rollback, the old files get the commands that they came with. Release 0.2 did not keep those.
run_former() {
  if [ "$(sha256sum 2>/dev/null <"$set_folder/hook-$2")" = "$2  -" ]; then
    cp "$set_folder/hook-$2" "$scratch/sources/$2" && run_commands "$1" "$2"
  else
    [ -z "${3:-}" ] || run_commands "$1" "$3"
  fi
}

# remember_hooks DIGEST...
remember_hooks() {
  for hook in "$set_folder"/hook-*; do
    case " $* " in *" ${hook##*-} "*) ;; *) [ ! -e "$hook" ] || rm -f "$hook" ;; esac
  done
  for hook do [ -s "$set_folder/hook-$hook" ] || cp "$scratch/sources/$hook" "$set_folder/hook-$hook" || :; done
}

# owe ID DIGEST
# Before the commit, the old manifest must say that a hook may have seen the new files.
owe() {
  [ -e "$manifest" ] || printf 'cdktf-provision manifest\t1\ncount\t0\n' >"$manifest"
  printf 'owe\t%s\t%s\n' "$1" "$2" >>"$manifest"
  flush "$manifest" "$set_folder"
}

# settle NAME DIGEST
settle() {
  run_commands "$1" "$2" || return
  printf 'done\t%s\n' "$2" >>"${ledger:?}"
  flush "$ledger"
}
