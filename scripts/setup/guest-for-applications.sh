#!/bin/sh
# Usage: sh guest-for-applications.sh TREE
#
# Finishes the file tree of the guest that has Docker, git and Python. A test starts the daemons that it needs.

set -eu
sh "${0%/*}/guest.sh" "$1"
chroot "$1" find /etc/systemd/system -type l \( -name 'docker*' -o -name 'containerd*' -o -name 'ufw*' \) -delete
