# shellcheck shell=dash
# The verbs of a set that only read. They plan as an install does, in the job folder, and act on nothing.

. ./kinds/files/plan.sh

# begin_looking drift|preview
begin_looking() {
  scratch=$job_scratch/planner
  looking=$1
  on_exit forget_scratch
  mkdir -p "$scratch/sources"
}

forget_scratch() { rm -rf "$scratch"; }

# Plans the set's last spec again. In a run, its change may still be open.
check() {
  begin_looking drift
  wanted=$set_folder/wanted
  ! in_sequence || [ ! -e "$undo/wanted" ] || wanted=$undo/wanted
  [ -e "$wanted" ] || { echo "the set: not yet surveyed on this machine" && return; }
  (survey_for "$wanted" && plan install "$wanted" drift) >"$scratch/errors" 2>&1 || {
    sed 's/^error: /error: the set: /' "$scratch/errors" >&2
    exit 1
  }
  sed '/^# end$/d' "$scratch/drift"
}

# Plans the job's spec, which has digests in place of content.
preview() {
  begin_looking preview
  if (survey_for "$job/spec" && plan install "$job/spec" preview) >"$scratch/errors" 2>&1; then
    [ ! -e "$undo/manifest" ] || echo "first put back the files of an apply that was interrupted"
    sed '/^# end$/d' "$scratch/preview"
  else
    answer blocked
    sed -n 's/^error: /would fail: /p' "$scratch/errors" | grep '' || fail "$(head -n 1 "$scratch/errors")"
  fi
}
