#!/bin/sh
# Usage: sh newest.sh ROOT
#
# Gives uutils, sudo-rs and dnf5 the names that they have on Ubuntu and Fedora.

set -eu
cd "$1/usr/bin"

# Ubuntu keeps GNU's cp, mv and rm.
for program in ../lib/cargo/bin/coreutils/*; do
  case ${program##*/} in cp | mv | rm | kill | uptime | hostname | more) ;; *) ln -sf coreutils "${program##*/}" ;; esac
done
ln -s sudo-rs sudo
ln -s visudo-rs visudo
ln -s dnf5 dnf
printf '@include common-%s\n' auth account session-noninteractive >../../etc/pam.d/sudo
