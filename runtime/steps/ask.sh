# shellcheck shell=sh
# shellcheck disable=SC2154 # read_member assigns them.
# Usage: sh ask.sh SURVEY_FOLDER check|preview TAG...
#
# Asks some of a survey's members, a few at a time. Each one's lines go to the file "answer" in its folder, if they
# can all be written.

. ./program.sh
. ./steps/member.sh

work=$PWD/.cdktf-provision
survey=$job
verb=$1
shift

ask() {
  read_member
  is_wanted run_here >&2 || case $? in 1) return 0 ;; *) return 1 ;; esac
  run_here "$program" "$verb"
}

# What would stop the apply is drift too.
explain_failure() {
  {
    sed -n 's/^error: //p' "$job/errors" | grep . || cat "$job/cause" 2>/dev/null || echo "it could not be checked"
  } | if [ "$verb" = check ]; then cat; else sed 's/^/cannot be checked yet: /'; fi
}

asked=0
for tag do
  job=$survey/$tag
  { ask 2>"$job/errors" || explain_failure; } >"$job/answer.part" && mv "$job/answer.part" "$job/answer" &
  asking="${asking:-} $!"
  # shellcheck disable=SC2086 # It is a list of processes.
  [ $((asked += 1)) != $# ] && [ $((asked % 8)) != 0 ] || { wait $asking && asking=; } || :
done
