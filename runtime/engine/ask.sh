# shellcheck shell=dash
# Usage: sh ask.sh SURVEY_FOLDER check|preview TAG...
#
# Asks some of a survey's jobs, a few at a time. Each one's lines go to the file "lines" in its folder, if they can all be
# written.

. ./program.sh

main() {
  local survey="$job" verb="$1" tag='' asked=0 asking=''
  shift
  for tag do
    use_job "$survey/$tag"
    { ask 2>"$scratch/errors" || explain_failure; } >"$job/lines.part" && mv "$job/lines.part" "$job/lines" &
    asking="$asking $!"
    # shellcheck disable=SC2086 # It is a list of processes.
    [ $((asked += 1)) != $# ] && [ $((asked % 8)) != 0 ] || { wait $asking && asking=; } || :
  done
}

ask() {
  read_job
  is_wanted run_here >&2 || case $? in 1) return 0 ;; *) return 1 ;; esac
  run_here "$program" "$verb"
}

# What would stop the apply is drift too.
explain_failure() {
  answer blocked && answer unknown
  {
    sed -n 's/^error: //p' "$scratch/errors" | grep . || answer_text cause "it could not be checked"
  } | if [ "$verb" = check ]; then cat; else sed 's/^/cannot be checked yet: /'; fi
}

main "$@"
