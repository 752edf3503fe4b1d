# shellcheck shell=dash
# What this machine knows of the commands that run once for a whole fleet. client/once.sh compares that with the others.
# The folder once/ has empty files, where KEY is the state's prefix and the digest of a key:
#
#   KEY.done        it has succeeded, here or elsewhere
#   KEY.running     it has begun here, and its end is not recorded
#   KEY.by-READY    that machine has been allowed to run it

. ./common.sh
. ./engine/globals.sh

# is_done KEY
is_done() { [ -e "$work/once/$1.done" ]; }

# describe_keys DIGEST...
describe_keys() {
  local digest='' mark=''
  for digest do
    for mark in "$work/once/$state_prefix$digest".*; do [ ! -e "$mark" ] || echo "key $digest ${mark##*.}"; done
  done
}

# note_keys DIGEST=done|by-READY|open...
note_keys() {
  local entry='' key='' mark='' has_news=''
  for entry do
    key=$work/once/$state_prefix${entry%=*}
    [ ! -e "$key.done" ] || continue
    has_news=yes
    mkdir -p "$work/once"
    [ "${entry#*=}" = open ] || true >"$key.${entry#*=}" || fail_to_write
    for mark in "$key".by-*; do [ "$mark" = "$key.${entry#*=}" ] || [ ! -e "$mark" ] || rm -f "$mark"; done
  done
  [ -z "$has_news" ] || flush "$work/once" "$work"
}
