# shellcheck shell=dash
# shellcheck disable=SC2154,SC2016 # The settings assign them, and what is in single quotes is for another shell.
# The keys of the user $name. They are a marked block, so that others stay. Only the user's own processes touch the
# user's folder. The programs must include keys.awk and edit.awk.

. ./kinds/system/made.sh
. ./kinds/system/home.sh
. ./kinds/system/password.sh
. ./kinds/system/login.sh
. ./kinds/system/keys-outside.sh
. ./supervise.sh
. ./kinds/files/edit.sh

read_wanted_keys() {
  [ -s "$job/keys" ] || { true >"$scratch/wanted-keys"; return; }
  ! LC_ALL=C grep -qE "(ssh|ecdsa|sk)-[!-~]*$(printf '\302\240')" "$job/keys" ||
    fail "a key in the authorizedKeys of $name has a no-break space, as from a web page or a chat. Type a plain one."
  LC_ALL=C awk -f "$programs/keys.awk" <"$job/keys" >"$scratch/wanted-keys" ||
    fail "line $(cat "$scratch/wanted-keys") of the authorizedKeys of $name is not a whole public key. Is it cut short, or wrapped?"
}

check_keys() {
  key_file=${new_home:-$(field 6)}/.ssh/authorized_keys
  if [ -s "$job/keys" ]; then
    check_account
    [ -n "$password_digest" ] || ! lacks_password || differs "the account $name counts as locked" "let $name log in with keys, still without a password"
    [ -n "$new_home" ] || check_key_path
    for path in "${key_file%/*}" "$key_file"; do
      ! is_open "$path" || differs "others can write to $path" "close $path to other writers"
    done
  elif [ ! -f "$key_file" ]; then
    return 0
  fi
  draft_keys ${exclusive_keys:+/dev/null}
  [ -z "$exclusive_keys" ] || [ "$verb" = check ] || check_exclusion
  is_same_file "$scratch/old" "$scratch/new" || differs "the keys of $name differ" "change the keys of $name in $key_file"
}

check_exclusion() {
  [ ! -s "${key_file}2" ] || case $(sshd_setting authorizedkeysfile) in '' | *authorized_keys2*)
    fail "sshd also reads ${key_file}2, whose keys would outlast exclusiveKeys. Remove that file first." ;;
  esac
  ! is_login_user || require_login_key "$scratch/old" "$scratch/new"
}

set_keys() {
  key_file=$(field 6)/.ssh/authorized_keys
  if [ -s "$job/keys" ]; then
    check_account
    make_new_home
    check_key_path
    open_account
  elif [ ! -f "$key_file" ]; then
    return 0
  fi
  draft_keys ${exclusive_keys:+/dev/null}
  if ! is_same_file "$scratch/old" "$scratch/new"; then
    save_keys
    write_keys
  fi
  [ ! -s "$job/keys" ] || close_key_path
}

save_keys() {
  echo "$key_file" | save_once key-file
  [ -e "$key_file" ] || true >"$UNDO/no-key-file"
  [ -z "$exclusive_keys${going:-}" ] || save_once former-keys <"$scratch/old"
  block_of "$scratch/old" | save_once keys
  grep . "$scratch/wanted-keys" | while IFS= read -r key; do grep -qxF -e "$key" "$UNDO/keys" || note_made "key $name $key"; done
}

# block_of FILE
block_of() {
  LC_ALL=C awk '{ sub(/\r$/, "") } /# END cdktf-provision keys$/ { is_inside = 0 } is_inside
    /# BEGIN cdktf-provision keys$/ { is_inside = 1 }' "$1"
}

# set_block [SURROUNDINGS]
# Makes standard input the block, beside what other steps want.
set_block() {
  cat >"$scratch/wanted-keys"
  draft_keys "$@"
  is_same_file "$scratch/old" "$scratch/new" || write_keys
}

# sshd_setting NAME
# Prints nothing where sshd cannot say.
sshd_setting() {
  sshd -T -C "user=$name,host=localhost,addr=127.0.0.1" 2>/dev/null | awk -v name="$1" 'tolower($1) == name { print substr($0, length(name) + 2) }'
}

# Finds what would make sshd turn the user away. An account that someone has shut stays shut.
check_account() {
  expiry=$(shadow_field 8)
  [ "${expiry:-0}" -le 0 ] || [ "$expiry" -gt $(($(date +%s) / 86400)) ] ||
    fail "the account $name has expired, so no key can log in. To open it, run on the host: sudo chage -E -1 $name"
  case $(shadow_field 2) in
  '!' | '!!') ;;
  '!'*)
    locked="the account $name is locked, and sshd without PAM turns its keys away. To drop its password, run: sudo usermod -p '*' $name"
    case $(sshd_setting usepam) in yes) ;; no) fail "$locked" ;; *) warn "$locked" ;; esac
    ;;
  esac
  warn_of_shell "${shell:-$(field 7)}"
  case $(sshd_setting authorizedkeysfile) in
  '' | *.ssh/authorized_keys | *".ssh/authorized_keys "*) ;;
  *) [ "$verb" = check ] || fail "sshd does not read $key_file, so the keys would not work. See AuthorizedKeysFile in its configuration." ;;
  esac
}

# It is no error, since a later step may install it.
warn_of_shell() { [ -z "$1" ] || [ -x "$1" ] || warn "$name cannot log in until the host has the shell $1. Check the path, or install it."; }

# A bare "!" is what useradd leaves where there never was a password.
lacks_password() { is_in "$(shadow_field 2)" '! !!'; }

open_account() {
  lacks_password || return 0
  shadow_field 2 | save_once password
  usermod -p '*' "$name"
  say "$name still has no password, but no longer counts as locked"
}

check_key_path() {
  [ -d "$(field 6)" ] || return 0
  [ ! -e "$key_file" ] || [ -f "$key_file" ] || fail "$key_file is not a regular file. Move it away."
  for path in "$(field 6)" "${key_file%/*}" "$key_file"; do
    [ -e "$path" ] || continue
    is_in "$(stat -L -c %u "$path")" "0 $(field 3)" || refuse_if_strict "$path belongs to another user"
  done
  case $(stat -L -c %A "$(field 6)") in
  ????????w?) refuse_if_strict "anyone can write to $(field 6)" ;;
  # Debian's sshd allows it if the user is alone in the group.
  ?????w????) warn "sshd may ignore the keys of $name, since a group can write to $(field 6)." ;;
  esac
}

refuse_if_strict() { [ "$(sshd_setting strictmodes)" = no ] || fail "sshd would ignore the keys of $name, since $1."; }

# sshd ignores a key file that others can write to, or whose folder they can.
is_open() { [ -e "$1" ] && case $(stat -L -c %A "$1") in ?????-??-?) false ;; esac }

close_key_path() {
  for path in "${key_file%/*}" "$key_file"; do
    is_open "$path" || continue
    as_user chmod go-w "$path" || fail "sshd would ignore the keys of $name, since others can write to $path."
    say "closed $path to other writers"
  done
}

# Leaves its text in $scratch/old.
read_key_file() {
  # The user may put a FIFO there at any moment.
  ! has timeout || set -- timeout 20
  as_user "$@" sh -c '[ ! -e "$1" ] || exec cat "$1"' sh "$key_file" >"$scratch/old" || fail "$name cannot read $key_file."
}

# draft_keys [SURROUNDINGS]
# Leaves what it should be in $scratch/new. Outside the block it has its own lines, or else those of that file.
draft_keys() {
  read_key_file
  claims key "$name" >"$scratch/claimed-keys"
  # Another step's key is never added here, and never removed. Two steps then settle on the order that they find.
  LC_ALL=C awk '
    FILENAME == ARGV[1] { is_own[$0]; own[++count] = $0; next }
    FILENAME == ARGV[2] { claimant[substr($0, length($1 $2) + 3)] = $1; next }
    { sub(/\r$/, "") }
    /# END cdktf-provision keys$/ { is_inside = 0 }
    is_inside && ($0 in is_own || $0 in claimant) { found = found $0 "\n"; is_found[$0] }
    is_inside && !($0 in is_own) && $0 in claimant && !is_named[claimant[$0]]++ {
      print "the keys that " claimant[$0] " wants stay" >"/dev/stderr"
      is_shared = 1
    }
    /# BEGIN cdktf-provision keys$/ { is_inside = 1 }
    END {
      if (is_shared) printf "%s", found
      for (i = 1; i <= count; i++) if (!is_shared || !(own[i] in is_found)) print own[i]
    }' "$scratch/wanted-keys" "$scratch/claimed-keys" "$scratch/old" >"$scratch/block" 2>"$scratch/notes"
  while IFS= read -r note; do say_once "$note"; done <"$scratch/notes"
  if [ -s "$scratch/block" ]; then block=$scratch/block; else block=/dev/null; fi
  # What an earlier release has left is no drift.
  [ $# != 0 ] || is_in "$verb" "check revert" || { draft_surroundings "$scratch/old" "$scratch/block" && set -- "$scratch/surroundings"; }
  edited "${1:-$scratch/old}" "$key_file" block "$block" keys '#' >"$scratch/new"
}

# Where the file is a link, the link stays and what it leads to is replaced.
write_keys() {
  as_user sh -ec 'umask 077
    mkdir -p "${1%/*}"
    real=$(readlink -f "$1" && echo .)
    real=${real%??}
    draft=$(mktemp "$real.XXXXXX")
    cat >"$draft" && sync -d "$draft" && mv -f "$draft" "$real" || { rm -f "$draft"; exit 1; }
    ! command -v restorecon >/dev/null || restorecon -R "${1%/*}" || :' sh "$key_file" <"$scratch/new" ||
    fail "$name cannot write $key_file. If the user may not write there, run on the host: sudo install -d -m 700 -o $name $(quote "${key_file%/*}")"
  say "updated the keys of $name"
}
