# shellcheck shell=dash
# Handing a value back. The job has left it as its answer "value".

. ./step.sh

# reply_with_value whole|line
# As a line, it loses its last newline.
reply_with_value() {
  size=$(wc -c <"$answers/value")
  [ "$1" = whole ] || [ "$size" = 0 ] || size=$((size - $(tail -c 1 "$answers/value" | wc -l)))
  [ "$size" -le 1048576 ] || fail "the value has $size bytes, and the limit is 1 MiB."
  head -c "$size" "$answers/value" | base64 | reply
}
