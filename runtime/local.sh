# shellcheck shell=dash
# Usage: sh local.sh RUN_SCRIPT [as_root]
#
# Runs a job on the machine that runs Terraform. Terraform prints a command that fails, so the job comes through the
# environment.

. ./sudo.sh
. ./engine/answer.sh
. ./kinds/commands/unless.sh
. ./temporary.sh

set -eu
runner=$1
elevate=${2:-}
remove_job() { rm -rf "$job"; }
on_exit remove_job
choose_temporary_folder
job=$(mktemp -d "$temporary/cdktf-provision.XXXXXX")
make_job "$job"
{
  printf '%s' "$CDKTF_PROVISION_JOB" | base64 -d
  # What is known at synth can be larger than a variable may be.
  [ -z "${CDKTF_PROVISION_JOB_FILE:-}" ] || cat "$CDKTF_PROVISION_JOB_FILE"
} >"$job/job"
[ -z "${CDKTF_PROVISION_UNLESS:-}" ] || printf '%s' "$CDKTF_PROVISION_UNLESS" | base64 -d >"$job/unless"
unset CDKTF_PROVISION_JOB CDKTF_PROVISION_JOB_FILE CDKTF_PROVISION_UNLESS

launch_here() {
  shift
  ${elevate:+"$elevate"} sh "$runner" "$job" "$@"
}

is_needless launch_here || launch_here run.sh job
