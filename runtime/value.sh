# shellcheck shell=sh
# Handing a value back. The job has left it in the file "value".

. ./step.sh

# reply_with_value whole|line
# As a line, it loses its last newline.
reply_with_value() {
  size=$(wc -c <"$job/value")
  [ "$1" = whole ] || [ "$size" = 0 ] || size=$((size - $(tail -c 1 "$job/value" | wc -l)))
  [ "$size" -le 1048576 ] || fail "the value has $size bytes, and the limit is 1 MiB."
  head -c "$size" "$job/value" | base64 | reply
}
