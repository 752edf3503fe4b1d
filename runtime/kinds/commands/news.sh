# shellcheck shell=dash
# Whether a step that this one follows has really changed, since this one was last committed.

. ./kinds/contract.sh

# A set that has never changed anything has a line without a stamp.
has_news() {
  stamps | grep -v ' $' >"$scratch/stamps" || return
  [ ! -e "$record/seen" ] || grep -qvxF -f "$record/seen" "$scratch/stamps"
}

note_news() { [ ! -s "$scratch/stamps" ] || { cp "$scratch/stamps" "$record/seen" && flush "$record/seen" "$record"; }; }
