# shellcheck shell=sh
# A look at the host during a plan. It must leave nothing behind, so its job folder is not in the work folder.

. ./step.sh

forget_survey() { rm -rf "$job"; }

begin_survey() {
  on_exit forget_survey
  job=$(mktemp -d)
}

# report_drift LAUNCHER SET_ID
report_drift() {
  if [ -d "$work" ]; then
    "$1" drift.sh "$2" >"$job/report"
  else
    printf 'the work folder is missing\\n\n' >"$job/report"
  fi
  reply <"$job/report"
}
