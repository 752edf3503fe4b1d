# shellcheck shell=dash
# shellcheck disable=SC2153 # The settings assign them.
# RemoteRelease. Beside releases/, shared/ and the link "current", $ROOT has the file .releases. That has a line
# "VERSION DIGEST" for each release that was made here, the last to be live last. The digest is "-" until a release is whole.
#
# Root acts only in folders that no other user can change. In any other, $OWNER does.

RELEASES=$ROOT/releases
RELEASE=$RELEASES/$VERSION
CURRENT=$ROOT/current

check() {
  local known=''
  check_settings
  known=$(digest_in_list "$VERSION")
  [ -L "$CURRENT" ] || [ ! -e "$CURRENT" ] || fail "$CURRENT is not a link. Move it away."
  if [ -z "$known" ] && [ -e "$RELEASE" ]; then
    fail "$RELEASE is there, and no release has made it. Move it away, or give another version."
  elif ! is_whole; then
    differs "the release $VERSION is missing" "build the release $VERSION"
  elif [ "$known" != "$(wanted_digest)" ]; then
    fail "the release $VERSION was made with$(what_differs "$known"), and a release does not change. Give a new version."
  else
    for_shared check_shared
  fi
  [ "$(readlink "$CURRENT")" = "releases/$VERSION" ] ||
    differs "$CURRENT does not lead to $VERSION" "point $CURRENT at $VERSION"
}

check_settings() {
  case $VERSION in '' | [!A-Za-z0-9_]* | *[!A-Za-z0-9_.+~@-]*) fail "version \"$VERSION\" is not a name for one folder." ;; esac
  case $ROOT/ in [!/]* | / | */../* | */./* | *[[:cntrl:]]*) fail "root \"$ROOT\" is not an absolute path without \"..\"." ;; esac
  case $KEEP in '' | 0* | *[!0-9]*) fail "keep is \"$KEEP\". Give a whole number from 1." ;; esac
  case ${#COMMIT}:$COMMIT in
  0:) [ -n "$(digest_of source)" ] ;;
  *:*[!0-9a-f]*) false ;;
  *) is_in "${#COMMIT}" "40 64" ;;
  esac || fail "git.commit \"$COMMIT\" is not a full commit id. A branch or a tag can move."
  for_shared check_shared_path
  [ -n "$OWNER" ] || ! is_root || { is_guarded "$ROOT" && is_guarded "$RELEASES"; } ||
    fail "another user can change $RELEASES or a folder above it, so root does not work there. Give that user as user."
}

check_shared_path() {
  case /$1/ in *//* | */../* | */./* | *[[:cntrl:]]*) fail "the shared path \"$1\" does not stay inside the release." ;; esac
}

check_shared() {
  [ "$(readlink "$RELEASE/$1")" = "$ROOT/shared/$1" ] || differs "$RELEASE/$1 is not the link to shared" "link $RELEASE/$1"
  [ -e "$ROOT/shared/$1" ] || differs "$ROOT/shared/$1 is missing" "create $ROOT/shared/$1"
}

# for_shared FUNCTION
for_shared() {
  local called="$1" path=''
  eval "set -- $SHARED"
  for path do "$called" "${path%/}"; done
}

# It has 16 digits for each part.
wanted_digest() {
  local part=''
  for part in "$COMMIT$(digest_of source)" "$(digest_of BUILD)" "$SHARED" "$OWNER"; do
    printf %s "$part" | sha256sum | cut -c -16
  done | tr -d '\n'
}

what_differs() {
  awk -v known="$1" -v wanted="$(wanted_digest)" 'BEGIN {
    split("other files or modes,another build,other shared paths,another user", parts, ",")
    for (i = 0; i < 4; i++) if (substr(known, 16 * i + 1, 16) != substr(wanted, 16 * i + 1, 16)) printf "%s %s", count++ ? " and" : "", parts[i + 1] }'
}

is_whole() { [ -d "$RELEASE" ] && [ "$(digest_in_list "$VERSION")" != - ]; }

apply() {
  [ -z "$OWNER" ] || id -u "$OWNER" >/dev/null 2>&1 || fail "the host has no user \"$OWNER\". Create it first, in an earlier step."
  { readlink "$CURRENT" || :; } | save_once current
  if is_whole; then
    [ "$(cat "$UNDO/current")" != "releases/$VERSION" ] || not_undone "the repair of the links to shared"
    for_shared repair_shared
  else
    build_release
  fi
  point_current "releases/$VERSION"
}

# A virtualenv holds its own path, so a release is built where it is to run.
build_release() {
  [ -z "$COMMIT" ] || check_out
  make_folders "$RELEASES"
  echo "$VERSION" | save_once built
  put_in_list "$VERSION" -
  delete_folder "$RELEASE"
  make_folder_for_owner "$RELEASE"
  if [ -n "$COMMIT" ]; then copy_checkout; else unpack source "$RELEASE" "$OWNER"; fi
  for_shared link_shared
  run_commands build
  sync -f "$RELEASES" 2>/dev/null || sync
  put_in_list "$VERSION" "$(wanted_digest)"
}

link_shared() {
  local above="$1"
  while [ "$above" != "${above%/*}" ]; do
    above=${above%/*}
    [ ! -L "$RELEASE/$above" ] || fail "the shared path \"$1\" goes through $above, which is a link in the release."
  done
  [ -e "$ROOT/shared/$1" ] || make_shared "$ROOT/shared/$1" "$RELEASE/$1"
  # shellcheck disable=SC2016 # It is for another shell.
  run_as "$OWNER" sh -ec 'rm -rf "$1"; mkdir -p "${1%/*}"; ln -s "$2" "$1"' sh "$RELEASE/$1" "$ROOT/shared/$1"
}

# What stands in the place of a live release's link may be data.
repair_shared() {
  [ -L "$RELEASE/$1" ] || [ ! -e "$RELEASE/$1" ] ||
    fail "$RELEASE/$1 is no longer a link. Move what it holds to $ROOT/shared/$1, and remove it."
  link_shared "$1"
}

# make_shared PATH PATH_IN_THE_RELEASE
# It starts with what the release has there, such as the folders that an application expects.
make_shared() {
  [ ! -f "$2" ] || fail "$1 is missing, and is a file in the release. Put it there first, with a RemoteFiles."
  make_folders "${1%/*}"
  echo "$1" >>"$UNDO/folders"
  make_folder_for_owner "$1"
  [ -L "$2" ] || [ ! -d "$2" ] || run_as "$OWNER" cp -RPp "$2/." "$1"
}

point_current() {
  act_in "$ROOT" ln -sfn "$1" "$ROOT/.current"
  act_in "$ROOT" mv -fT "$ROOT/.current" "$CURRENT"
  flush "$ROOT"
}

undo() {
  local old=''
  [ -e "$UNDO/current" ] || return 0
  old=$(cat "$UNDO/current")
  if [ -n "$old" ]; then point_current "$old"; elif [ -d "$ROOT" ]; then act_in "$ROOT" rm -f "$CURRENT" "$ROOT/.current"; fi
  [ ! -e "$UNDO/built" ] || drop_release "$(cat "$UNDO/built")"
  [ ! -e "$UNDO/folders" ] || sort -r "$UNDO/folders" | while IFS= read -r folder; do drop_if_empty "$folder"; done
}

# Only now can no undo need an older release.
commit() {
  local old=''
  ! grep -qsxF "$ROOT" "$UNDO/folders" || echo "$ROOT" >"$MEMORY/made-root"
  [ "$(listed | tail -n 1 | cut -d ' ' -f 1)" = "$VERSION" ] || put_in_list "$VERSION" "$(wanted_digest)"
  for old in $(listed | awk -v keep="$KEEP" '$2 == "-" { print $1; next } { whole[++count] = $1 }
    END { for (i = 1; i <= count - keep; i++) print whole[i] }'); do
    say "pruning the release $old"
    drop_release "$old"
  done
}

remove() {
  local version=''
  [ -d "$ROOT" ] || return 0
  for version in $(listed | cut -d ' ' -f 1); do
    [ "$(readlink "$CURRENT")" != "releases/$version" ] || act_in "$ROOT" rm -f "$CURRENT"
    drop_release "$version"
    say "removed the release $version"
  done
  drop_if_empty "$RELEASES"
  ! grep -qsxF "$ROOT" "$MEMORY/made-root" || drop_if_empty "$ROOT"
  [ ! -d "$ROOT/shared" ] || say "$ROOT/shared stays"
}

# The list of releases. $OWNER may be able to write it, so only lines of the right form count.

listed() {
  [ -e "$ROOT/.releases" ] || return 0
  act_in "$ROOT" cat "$ROOT/.releases" | grep -E '^[A-Za-z0-9_][A-Za-z0-9_.+~@-]* (-|[0-9a-f]{64})$' || :
}

digest_in_list() { listed | awk -v version="$1" '$1 "" == version "" { print $2 }'; }

# put_in_list VERSION DIGEST|""
put_in_list() {
  local lines=''
  [ ! -e "$ROOT/.releases" ] || act_in "$ROOT" test -r "$ROOT/.releases" || fail "$ROOT/.releases cannot be read."
  lines=$(listed | awk -v version="$1" -v digest="$2" '$1 "" != version ""; END { if (digest != "") print version, digest }')
  if [ -z "$lines" ]; then
    act_in "$ROOT" rm -f "$ROOT/.releases" "$ROOT/.releases.next"
  else
    # shellcheck disable=SC2016 # It is for another shell.
    act_in "$ROOT" sh -ec 'printf "%s\n" "$2" >"$1.next"; sync -d "$1.next" 2>/dev/null || sync; mv -f "$1.next" "$1"' \
      sh "$ROOT/.releases" "$lines"
  fi
  flush "$ROOT"
}

# It stays listed, as not whole, for as long as any of it is left.
drop_release() {
  if [ -e "$RELEASES/$1" ]; then
    put_in_list "$1" -
    delete_folder "$RELEASES/$1" || { say "warning: some of $RELEASES/$1 could not be deleted. The next change tries again." >&2 && return 0; }
  fi
  [ ! -d "$ROOT" ] || put_in_list "$1" ""
}

# Folders.

# act_in FOLDER COMMAND...
act_in() {
  local folder="$1"
  shift
  if [ -z "$OWNER" ] || is_guarded "$folder"; then "$@"; else run_as "$OWNER" "$@"; fi
}

make_folders() {
  [ ! -d "${1:-/}" ] || return 0
  make_folders "${1%/*}"
  echo "$1" >>"$UNDO/folders"
  make_folder "$1"
}

make_folder() {
  [ -n "$OWNER" ] || ! is_root || is_guarded "$1" || fail "another user can change a folder above $1, so root does not work there."
  act_in "$1" mkdir -m 755 "$1" || fail "${OWNER:-$(id -un)} cannot create $1.$(is_root || echo " Set sudo: true, or give user.")"
}

make_folder_for_owner() {
  make_folder "$1"
  [ -z "$OWNER" ] || ! is_guarded "$1" || chown "$(id -u "$OWNER"):$(id -g "$OWNER")" "$1"
}

drop_if_empty() { act_in "${1%/*}" rmdir "$1" 2>/dev/null || :; }

# Whoever owns it empties it. What root has written there, as Python's caches, is left to root.
delete_folder() {
  local its_owner=''
  [ -e "$1" ] || [ -L "$1" ] || return 0
  if is_root; then its_owner=$(stat -c %U "$1"); fi
  # shellcheck disable=SC2016 # It is for another shell.
  [ -L "$1" ] || [ "$its_owner" = root ] || run_as "$its_owner" sh -c 'chmod -R u+rwX "$1"; rm -rf "$1"' sh "$1" 2>/dev/null || :
  if is_root && is_guarded "$RELEASES"; then
    seal_folders "$1" && find "$1" -xdev ! -type d -exec rm -f {} + && find "$1" -xdev -depth -type d -exec rmdir {} +
  else
    act_in "$RELEASES" rmdir "$1" 2>/dev/null || act_in "$RELEASES" rm -f "$1"
  fi
}

# Makes a tree root's alone. It goes from the top down, so nobody can swap the next folder for a link.
seal_folders() {
  [ -z "$(find "$1" -xdev -type d \( ! -user 0 -o -perm /022 \) \
    ! \( -exec chown 0:0 {} \; -exec chmod 700 {} \; \) -prune -print)" ]
}

# git.

check_out() {
  local url="$GIT_URL" rest='' server=''
  has git || fail "the host has no git. Install it first."
  case $url in '' | -* | *[[:cntrl:]]* | http*://*\?*) fail "git.url is empty, or has a query or a line break." ;; esac
  # git would hand the URL to other programs as an argument.
  rest=${url#*://}
  server=${rest%%/*}
  true >"$SCRATCH/login"
  [ "$rest" != "$url" ] || server=''
  case ${url%%://*}:$server in
  http:*@* | https:*@*)
    case ${server%@*} in *:*) ;; *) server=${server%@*}:@${server##*@} ;; esac
    printf '%s\n' "${url%%://*}://$server" >"$SCRATCH/login"
    url=${url%%://*}://${server##*@}/${rest#*/}
    ;;
  *) case $server in *:*@*) fail "git.url has a password, which only http and https take." ;; esac ;;
  esac
  say "fetching $COMMIT"
  fetch_commit "$url" >"$SCRATCH/said" 2>&1 ||
    fail "cannot fetch the commit $COMMIT from $url. git said: $(grep -v '^$' "$SCRATCH/said" | tail -n 5 | tr '\r\n' '  ')"
}

# Not every server gives out a commit by its id.
fetch_commit() {
  mkdir "$SCRATCH/checkout" || return
  if [ "${#COMMIT}" = 64 ]; then silent_git init -q --object-format=sha256; else silent_git init -q; fi || return
  silent_git remote add origin "$1" || return
  silent_git fetch -q --depth 1 origin "$COMMIT" 2>/dev/null || silent_git fetch -q origin '+refs/*:refs/all/*' || return
  [ "$(silent_git cat-file -t "$COMMIT" 2>/dev/null)" = commit ] || { echo "there is no such commit. Has it been pushed?" && return 1; }
  silent_git checkout -q --detach "$COMMIT" || return
  [ ! -e "$SCRATCH/checkout/.gitmodules" ] || silent_git submodule -q update --init --recursive
}

# Nobody could answer a question. With a login of its own, it asks none of the host's helpers, which would store that.
silent_git() {
  [ ! -s "$SCRATCH/login" ] || set -- -c credential.helper= -c "credential.helper=store --file=$(quote "$SCRATCH/login")" "$@"
  LC_ALL=C GIT_TERMINAL_PROMPT=0 GIT_ASKPASS='' SSH_ASKPASS='' \
    GIT_SSH_COMMAND="$(git config core.sshCommand || echo ssh) -o BatchMode=yes -o ConnectTimeout=30" \
    git -C "$SCRATCH/checkout" -c http.lowSpeedLimit=1 -c http.lowSpeedTime=60 "$@"
}

copy_checkout() {
  find "$SCRATCH/checkout" -name .git -prune -exec rm -rf {} +
  { tar -cf - -C "$SCRATCH/checkout" . || true >"$SCRATCH/failed"; } | run_as "$OWNER" tar -xopf - -C "$RELEASE" &&
    [ ! -e "$SCRATCH/failed" ] || fail "cannot write to $RELEASE. Is the disk full?"
}
