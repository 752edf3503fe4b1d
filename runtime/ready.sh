# shellcheck shell=dash
# Prepares a machine for the steps that follow. It runs from the login folder, so it must hold nothing private.

. ./lock.sh
. ./sudo.sh

# note_if_new LINK_FOLDER IDENTITY new|made NAME...
# A machine without a work folder, or with that of its image, is new to each step that takes turns: see engine/turns.sh.
note_if_new() (
  umask 077
  folder=.cdktf-provision/$1
  record=$folder/identity-$2
  sort=$3
  shift 3
  is_new=
  [ -d .cdktf-provision ] || is_new=yes
  for other in "$folder"/identity-*; do
    [ ! -e "$other" ] || [ "$other" = "$record" ] || { is_new=yes && rm -f "$other"; }
  done
  [ -n "$is_new" ] || set --
  for name do
    mkdir -p ".cdktf-provision/turns/$name"
    echo "$sort" >".cdktf-provision/turns/$name/new"
  done
  mkdir -p "$folder"
  true >"$record"
)

# make_work_folder LINK_FOLDER LINK...
# Terraform reaches the inbox through links, which are named so that a failed upload says how to repair it.
make_work_folder() (
  work=$PWD/.cdktf-provision
  umask 077
  mkdir -p "$work/locks"
  chmod 700 "$work"
  # Several hosts, of any stack, may be this one login.
  lock "$work/locks/ready"
  # An upload through a link to a missing inbox leaves a file in its place.
  [ ! -f "$work/inbox" ] || rm -f "$work/inbox"
  mkdir -p "$work/inbox" "$work/sets" "$work/$1"
  links=$work/$1
  shift
  for link do
    [ -L "$links/$link" ] && continue
    [ ! -e "$links/$link" ] || rm -f "$links/$link"
    ln -s ../inbox "$links/$link" || fail "cannot write to $links."
  done
  unlock
  flush "$links" "$work" .
)

wait_for_cloud_init() {
  [ -d /run/cloud-init ] && has cloud-init || return 0
  say "waiting for cloud-init"
  status=0
  # Some versions cannot read their own configuration as an ordinary user.
  if ! is_root && sudo_quietly sh -c : 2>/dev/null; then
    sudo_quietly sh -c 'exec cloud-init status --wait' || status=$?
  else
    cloud-init status --wait || status=$?
  fi
  case $status in
  0) ;;
  2) say "warning: cloud-init finished with recoverable errors. See cloud-init status --long." ;;
  *) fail "cloud-init failed. See /var/log/cloud-init-output.log, or set waitForCloudInit: false on the host." ;;
  esac
}

check_tools() {
  for tool in awk base64 find gzip sha256sum stat; do
    has "$tool" || fail "the host has no $tool. Install it in the image or with cloud-init."
  done
}
