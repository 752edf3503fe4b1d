# shellcheck shell=dash
# shellcheck disable=SC2154 # The settings assign them.
# Usage: sh repository.sh JOB_FOLDER VERB
#
# A repository: see kinds/contract.sh. The settings give $name, $url, $suite, $components and their $digest, and the file
# "key" has its key. On the host a key is named by its content, so that one rename changes source and key together, and
# two sources with one key agree on Signed-By. $UNDO has NAME.was or NAME.none for each source that the change touches.

claims_sort=repository

. ./kinds/system/made.sh
. ./kinds/system/patiently.sh

main() {
  case $name in "" | [!A-Za-z0-9]* | *[!A-Za-z0-9._-]*) fail "\"$name\" is not the name of a repository." ;; esac
  find_manager
  case $manager in
  apt) sources=/etc/apt/sources.list.d suffix=sources keys=/etc/apt/keyrings ;;
  dnf) sources=/etc/yum.repos.d suffix=repo keys=/etc/pki/rpm-gpg ;;
  esac
  file=$sources/$name.$suffix
  key_file=$keys/cdktf-provision-$(sha256sum <"$job/key" | cut -c -16).gpg
  follow_contract "$1"
}

prepare() {
  require_root "change repositories"
  take_machine packages
}

own_claims() { echo "repository $name $digest"; }

check() {
  case $url in http://?* | https://?* | file:/?*) ;; *) fail "url does not start with http://, https:// or file:/." ;; esac
  server=${url#*://}
  case ${server%%/*} in *@*) fail "url has a login, which every user of the host could read. For apt, put it in /etc/apt/auth.conf.d." ;; esac
  [ "$(printf %s "$url$suite" | tr -d '!-~' | wc -c)$(printf %s "$components" | tr -d ' -~' | wc -c)" = 00 ] ||
    fail "url, suite or components has a space, a line end or a character outside ASCII."
  read_key
  "${manager}_source" >"$scratch/source"
  read_claims
  check_file "$scratch/source" "$file" "$(has_made "repository $name" || echo " (not made by this step)")"
  check_file "$scratch/keyring" "$key_file" ""
  [ "$verb" = check ] || ! has_differences || require_agreement repository "$name" "$digest" "this would write $file"
  earlier=
  for each in $(made repository); do
    if [ "$each" = "$name" ] || [ ! -e "$sources/$each.$suffix" ] || find_heir repository "$each"; then continue; fi
    earlier="$earlier $each"
    differs "$sources/$each.$suffix is left from an earlier name" "remove $sources/$each.$suffix"
  done
}

# check_file WANTED PATH NOTE
check_file() {
  [ ! -d "$2" ] || fail "$2 is a folder. Move it away."
  if [ ! -e "$2" ]; then
    differs "$2 is missing" "create $2"
  elif ! is_same_file "$2" "$1" || [ "$(stat -L -c %a "$2")" != 644 ]; then
    differs "$2 differs" "overwrite $2$3"
  fi
}

# Writes $scratch/keyring: binary for apt, whose versions differ in the armour that they take. dnf gets the form that was given.
read_key() {
  LC_ALL=C awk '{ gsub(/^[ \t]+|[ \t\r]+$/, "") }
    sub(/.*-----BEGIN PGP PUBLIC KEY BLOCK-----$/, "-----BEGIN PGP PUBLIC KEY BLOCK-----") { is_inside = 1 }
    is_inside; /^-----END/ { is_inside = 0 }' "$job/key" >"$scratch/armour"
  if [ -s "$scratch/armour" ]; then
    awk '/^-----END/ { print "" } !/^(-|=....$)|:/ { printf "%s", $0 }' "$scratch/armour" |
      while read -r block; do echo "$block" | base64 -d 2>/dev/null || echo damaged; done
  else
    cat "$job/key"
  fi >"$scratch/keyring"
  is_public_key "$scratch/keyring" || fail "key is not a whole public OpenPGP key. Give what gpg --export writes, with or without --armor."
  [ "$manager" = apt ] || [ ! -s "$scratch/armour" ] || cp "$scratch/armour" "$scratch/keyring"
}

# Whether packets fill the file exactly, a public key first and no secret one among them: RFC 9580, section 4.2.
is_public_key() {
  od -An -v -tu1 "$1" | awk '
    function number(count, sum) { while (count--) sum = sum * 256 + byte[at++]; return sum }
    { for (i = 1; i <= NF; i++) byte[total++] = $i }
    END {
      for (at = 0; at < total; at += size) {
        head = number(1)
        if (head < 192) { tag = int(head / 4) % 16; size = number(head % 4 == 2 ? 4 : head % 4 + 1) }
        else { tag = head % 64; size = number(1); size = size == 255 ? number(4) : size < 192 ? size : (size - 191) * 256 - 64 + number(1) }
        if (head < 128 || tag == 5 || tag == 7 || !packets++ && tag != 6) exit 1
      }
      exit at != total || packets < 2
    }'
}

apt_source() {
  [ -n "$suite" ] || fail "apt needs a suite. Give one, such as \"stable\", or \"./\" for a flat repository."
  printf '%s\n' "Types: deb" "URIs: $url" "Suites: $suite" "Signed-By: $key_file"
  case $suite in */) ;; *) printf '%s\n' "Components: ${components:-main}" ;; esac
}

dnf_source() {
  printf '%s\n' "[$name]" "name=$name" "baseurl=$url" enabled=1 gpgcheck=1 "gpgkey=file://$key_file" skip_if_unavailable=False
}

apply() {
  for each in "$name" $earlier; do
    if [ -e "$UNDO/$each.was" ] || [ -e "$UNDO/$each.none" ]; then continue; fi
    if [ -e "$sources/$each.$suffix" ]; then copy_whole "$sources/$each.$suffix" "$UNDO/$each.was"; else true >"$UNDO/$each.none"; fi
  done
  [ -e "$file" ] || note_made "repository $name"
  flush "$UNDO"
  mkdir -p "$keys" "$sources"
  write_whole "$key_file" <"$scratch/keyring"
  [ "$manager" != apt ] || pass_key_to_twins
  write_whole "$file" <"$scratch/source"
  for each in $earlier; do rm -f "$sources/$each.$suffix"; done
  say "reading the package list of $name"
  "${manager}_refresh" || fail_quoting "$manager could not use the repository $name" "Check $([ "$manager" = dnf ] || echo "suite, components, ")url and key."
}

# apt refuses two sources with one url and suite and different keys. So another step's source that has had this one's key, and
# that is about to change too, gets the new key now.
pass_key_to_twins() {
  [ -e "$file" ] || return 0
  grep -E '^(URIs|Suites|Signed-By):' "$file" >"$scratch/shared" || :
  claims repository | while read -r claimant twin wanted; do
    [ "${claimant%%/*}" = "$this_stack" ] && [ -f "$sources/$twin.sources" ] || continue
    ! has_recorded "$claimant" "repository $twin $wanted" || grep -qx "$claimant [a-z]* partial" "$steps" || continue
    [ "$(grep -cxF -f "$scratch/shared" "$sources/$twin.sources")" = 3 ] || continue
    [ -e "$UNDO/$twin.twin" ] || copy_whole "$sources/$twin.sources" "$UNDO/$twin.twin"
    sed "s|^Signed-By: .*|Signed-By: $key_file|" "$UNDO/$twin.twin" | write_whole "$sources/$twin.sources"
  done
}

# Only this source is fetched, so another that is down does no harm. But apt must be able to read them all together.
apt_refresh() {
  if ! apt-get indextargets --no-release-info >/dev/null; then
    rivals=$(grep -rlF -e "${url%/}" /etc/apt/sources.list "$sources" 2>/dev/null | grep -vxF "$file" | xargs) || :
    fail "apt cannot read its sources together with $file.${rivals:+ These name the same url, so change or remove them: $rivals}"
  fi
  patiently apt-get -q update -o "Dir::Etc::SourceList=$file" -o Dir::Etc::SourceParts=- -o APT::Get::List-Cleanup=0 &&
    ! has_said '^W: (Failed to fetch|GPG error|OpenPGP signature|Skipping acquire)' && return
  ! has_said '^E: Repository .* changed its' ||
    fail_quoting "apt has not read the repository $name" "If that is to be expected, run on the host: sudo apt-get update --allow-releaseinfo-change"
  return 1
}

dnf_refresh() {
  rivals=$(grep -rlF --include='*.repo' -e "[$name]" "$sources" | grep -vxF "$file" | xargs) || :
  [ -z "$rivals" ] || fail "the repository $name is also in $rivals. Remove it there, or choose another name."
  patiently dnf -y --setopt=exit_on_lock=1 "--repo=$name" --refresh makecache
}

undo() {
  read_claims
  for saved in $(find "$UNDO" -name '*.was' -o -name '*.none' | sed 's|.*/||'); do
    each=$sources/${saved%.*}.$suffix
    if [ "${saved%.*}" = "$name" ]; then text=$digest; else text=; fi
    if [ -e "$each" ] && stays_for_heir "the repository ${saved%.*}" repository "${saved%.*}" "$text"; then
      hand_over_new repository "${saved%.*}"
      continue
    fi
    case $saved in *.was) copy_whole "$UNDO/$saved" "$each" ;; *) rm -f "$each" "$each.cdktf-provision" ;; esac
  done
  for saved in $(find "$UNDO" -name '*.twin' | sed 's|.*/||'); do copy_whole "$UNDO/$saved" "$sources/${saved%.*}.sources"; done
  echo "$key_file" | drop_keys
}

when_committed() {
  [ -d "$UNDO" ] || return 0
  find "$UNDO" -type f -name '*.was' -exec cat {} + | drop_keys
  commit_made still_there
}

still_there() { while read -r kind each; do [ ! -e "$sources/$each.$suffix" ] || echo "$kind $each"; done; }

# Removes the library's keys that standard input names, unless a source still does.
drop_keys() {
  for each in $(grep -o "$keys/cdktf-provision-[0-9a-f]*\.gpg" || :); do
    grep -RqsF -e "$each" "$sources" /etc/apt/sources.list || rm -f "$each" "$each.cdktf-provision"
  done
}

remove() {
  read_claims
  has_made "repository $name" || say_it_stays "$file"
  for each in $(made repository); do
    if find_heir repository "$each"; then
      say "the repository $each stays, since $heir wants it"
      echo "repository $each" | hand_over
    else
      rm -f "$sources/$each.$suffix"
    fi
  done
  echo "$key_file" | drop_keys
  forget_step
}

main "$1"
