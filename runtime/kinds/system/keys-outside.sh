# shellcheck shell=dash
# shellcheck disable=SC2154 # keys.sh assigns them.
# sshd accepts a key if any line does. So a line outside the block can keep a dropped key alive, and the block can lift
# the options of such a line.

# warn_of_keys_outside OLD_FILE NEW_FILE
warn_of_keys_outside() {
  LC_ALL=C awk '
    FNR == 1 { is_inside = 0; is_new = FILENAME == ARGV[2] }
    { sub(/\r$/, "") }
    /# END cdktf-provision keys$/ { is_inside = 0 }
    /# BEGIN cdktf-provision keys$/ { is_inside = 1 }
    /^[ \t]*#/ || !match(" " $0, /[ \t](ssh|ecdsa|sk)-[^ \t]+[ \t]+AAAA[^ \t]+/) { next }
    { options = substr($0, 1, RSTART - 1); gsub(/[ \t]/, "", options); $0 = substr($0, RSTART) }
    is_inside && !is_new { was_wanted[$2] }
    is_inside && is_new { is_wanted[$2]; is_wanted_with[$2, options] }
    !is_inside && is_new { key[FNR] = $2; options_of[FNR] = options }
    END {
      for (n = 1; n <= FNR; n++) {
        if (!(n in key)) continue
        if (key[n] in was_wanted && !(key[n] in is_wanted)) print "dropped", n
        else if (key[n] in is_wanted && options_of[n] != "" && !((key[n], options_of[n]) in is_wanted_with)) print "lifted", n
      }
    }' "$1" "$2" | while read -r finding number; do
    case $finding in
    dropped) warn "a key that $name has lost can still log in, by line $number of $key_file. Remove that line, or give exclusiveKeys." ;;
    lifted) warn "line $number of $key_file restricts a key that authorizedKeys gives $name without those options. Put them before the key there." ;;
    esac
  done
}
