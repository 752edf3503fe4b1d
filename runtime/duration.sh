# shellcheck shell=dash

# seconds_in DURATION
# Prints a duration like "1m30s" as whole seconds, rounded up. A token's value reaches this unchecked.
seconds_in() {
  echo "$1" | awk '
    !/^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$/ {
      print "error: \"" $0 "\" is not a duration. Write it like \"30s\" or \"2m\"." >"/dev/stderr"
      exit 1
    }
    {
      for (; match($0, /[a-z]+/); $0 = substr($0, RSTART + RLENGTH)) {
        unit = substr($0, RSTART, RLENGTH)
        total += substr($0, 1, RSTART - 1) * (unit == "h" ? 3600 : unit == "m" ? 60 : unit == "s" ? 1 : 0.001)
      }
      printf "%d\n", total + 0.999
    }'
}
