# shellcheck shell=dash
# shellcheck disable=SC2154 # keys.sh assigns them.
# sshd accepts a key if any line does. So a line outside the block would keep a dropped key alive, and would overrule the
# options of one that is listed. Such a line goes.

# draft_surroundings OLD_FILE NEW_BLOCK
# Leaves the file without those lines in $scratch/surroundings.
draft_surroundings() {
  overruling_lines "$@" >"$scratch/overruling"
  going=
  while read -r number why line; do
    if [ "$why" = dropped ] && is_login_user && is_way_in "$line"; then
      warn "line $number of $key_file stays, since Terraform may be logging in with that key."
    else
      ! is_applying || say_once "line $number of $key_file goes, since authorizedKeys has $why that key"
      going="$going $number"
    fi
  done <"$scratch/overruling"
  LC_ALL=C awk -v going="$going " '!index(going, " " NR " ")' "$1" >"$scratch/surroundings"
  [ -n "$going" ] || cp "$1" "$scratch/surroundings"
}

# Where sshd has not told which key that is, a new login will.
is_way_in() {
  if [ -e "$job/confirmed" ] && ! login_fingerprints >/dev/null; then return 1; fi
  is_needed_by_login key "$1"
}

# Prints NUMBER dropped|restated LINE for each.
overruling_lines() {
  LC_ALL=C awk '
    FNR == 1 { is_inside = 0; is_new = FILENAME == ARGV[2] }
    { sub(/\r$/, "") }
    /# END cdktf-provision keys$/ { is_inside = 0 }
    /# BEGIN cdktf-provision keys$/ { is_inside = 1 }
    /^[ \t]*#/ || !match(" " $0, /[ \t](ssh|ecdsa|sk)-[^ \t]+[ \t]+AAAA[^ \t]+/) { next }
    { options = substr($0, 1, RSTART - 1); gsub(/[ \t]/, "", options); $0 = substr($0, RSTART) }
    is_new { is_wanted[$2]; is_wanted_with[$2, options]; next }
    is_inside { was_wanted[$2]; next }
    { key[last = FNR] = $2; options_of[FNR] = options; type[FNR] = $1 }
    END {
      for (n = 1; n <= last; n++) {
        if (!(n in key)) continue
        if (key[n] in was_wanted && !(key[n] in is_wanted)) print n, "dropped", type[n], key[n]
        else if (key[n] in is_wanted && !((key[n], options_of[n]) in is_wanted_with)) print n, "restated", type[n], key[n]
      }
    }' "$1" "$2"
}
