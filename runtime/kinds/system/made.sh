# shellcheck shell=dash
# What a step is known to have made, as lines of KIND NAME [VALUE] in $MEMORY/made. A change notes its own in $UNDO
# until it is committed. A step that is removed leaves what others still want to one of them, beside that one's claims.

. ./kinds/system/claims.sh

# note_made LINE
note_made() {
  printf '%s\n' "$1" >>"$UNDO/made"
  flush "$UNDO/made" "$UNDO"
}

# has_just_made LINE
has_just_made() { grep -qsxF -e "$1" "$UNDO/made"; }

has_made_anything() { [ -s "$MEMORY/made" ] || [ -s "$own_record.made" ] || [ -s "$old_record.made" ]; }

all_made() { ! has_made_anything || cat "$MEMORY/made" "$own_record.made" "$old_record.made" 2>/dev/null || :; }

# has_made LINE
has_made() { all_made | grep -qxF -e "$1"; }

# made KIND...
# Prints the names.
made() { all_made | awk -v kinds=" $* " 'index(kinds, " " $1 " ") && !seen[$2]++ { printf " %s", $2 }'; }

# commit_made [FILTER]
# The filter passes the lines that still hold, so that what someone later makes again is theirs.
commit_made() {
  [ -d "$UNDO" ] || return 0
  { all_made && cat "$UNDO/made" 2>/dev/null || :; } | awk '!seen[$0]++' | "${1:-cat}" | write_whole "$MEMORY/made"
  [ ! -e "$own_record.made" ] && [ ! -e "$old_record.made" ] || rm -f "$own_record.made" "$old_record.made"
}

# find_heir KIND NAME [VALUE]
# Sets $heir to a step that has that claim, or returns 1.
find_heir() {
  heir=$(claims "$1" "$2" | VALUE=${3:-} awk 'ENVIRON["VALUE"] == "" || substr($0, length($1 $2) + 3) == ENVIRON["VALUE"] { print $1; exit }')
  [ -n "$heir" ]
}

# Takes lines that are $heir's from now on.
hand_over() {
  cat >>"$(record_of "$heir").made"
  flush "$(record_of "$heir").made" "$shared/claims"
}

# stays_for_heir WHAT KIND NAME [VALUE]
# For an undo, which may come long after a kill. Returns 1 unless a step has that claim, and otherwise says so.
stays_for_heir() {
  find_heir "$2" "$3" "${4:-}" || return
  say_once "$1 stays, since $heir wants it"
  not_undone "$1, since $heir wants it"
}

# hand_over_new KINDS NAME [VALUE]
# Gives $heir what the open change has made of that.
hand_over_new() {
  [ -e "$UNDO/made" ] || return 0
  NAME=$2 VALUE=${3:-} awk -v kinds=" $1 " 'index(kinds, " " $1 " ") && $2 "" == ENVIRON["NAME"] &&
    (ENVIRON["VALUE"] == "" || substr($0, length($1 $2) + 3) == ENVIRON["VALUE"])' "$UNDO/made" | hand_over
}

# say_it_stays WHAT
say_it_stays() { say "$1 stays: this step is not known to have made it"; }

forget_step() { drop_record "$own_record" && rm -f "$own_record.made"; }
