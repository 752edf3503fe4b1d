# shellcheck shell=dash
# shellcheck disable=SC2154 # fleet.sh assigns $count.
# Runs where Terraform does. How many machines are out of service at a time.

most=

# Sets $most. Without batchSize, one machine goes first, and then a quarter of the fleet at a time.
size_next_batch() {
  if [ "$CDKTF_SSH_BATCH_SIZE" != - ]; then
    most=$CDKTF_SSH_BATCH_SIZE
  elif [ -z "$most" ] || [ "$count" -lt 4 ]; then
    most=1
  else
    most=$((count / 4))
  fi
}

# in_batches FUNCTION NUMBER...
# Calls it with a few at a time, until it fails.
in_batches() {
  local with_batch="$1" batch='' size=0
  shift
  while [ $# -gt 0 ]; do
    size_next_batch
    batch='' size=0
    while [ $# -gt 0 ] && [ "$size" -lt "$most" ]; do
      batch="$batch $1"
      size=$((size + 1))
      shift
    done
    # shellcheck disable=SC2086 # It is a list of numbers.
    "$with_batch" $batch || return
  done
}
