# shellcheck shell=sh
# The verbs of a set that only read. They plan as an install does, in the job folder, and act on nothing.

. ./files/plan.sh

begin_looking() {
  scratch=$job/scratch
  is_dry=yes
  on_exit forget_scratch
  mkdir -p "$scratch/sources"
}

forget_scratch() { rm -rf "$scratch"; }

# Plans the set's last spec again.
check() {
  begin_looking
  [ -e "$home/wanted" ] || { echo "the set: not yet surveyed on this machine" && return; }
  (survey_for "$home/wanted" && plan install "$home/wanted" drift) >"$scratch/errors" 2>&1 || {
    sed 's/^error: /error: the set: /' "$scratch/errors" >&2
    exit 1
  }
  sed '/^# end$/d' "$scratch/drift"
}

preview() {
  # GAP: the planner's preview goes here.
  echo "install the set"
}
