# shellcheck shell=dash
# Usage: sh facts.sh
#
# Prints what RemoteFacts knows of a machine, as lines of NAME=VALUE. It only reads, and needs no root.

# release KEY
release() {
  for file in /etc/os-release /usr/lib/os-release; do
    [ -r "$file" ] || continue
    tr -d "\r\"'" <"$file" | sed -n "s/^ *$1=//p" | tail -n 1
    return
  done
}

family() {
  for like in $(release ID) $(release ID_LIKE); do
    case $like in
    debian | ubuntu) echo debian && return ;;
    rhel | fedora | centos) echo rhel && return ;;
    suse | alpine | arch) echo "$like" && return ;;
    esac
  done
  release ID
}

# uname names the kernel's, and a 32-bit system may run on a 64-bit kernel. The shell's ELF header names the programs'.
architecture() {
  # shellcheck disable=SC2046 # The bytes are to be split.
  set -- $(od -An -v -tu1 -N40 /bin/sh)
  # The word size, the byte order, and the two bytes of the processor's number.
  case $5:$6:${19}:${20} in
  2:1:62:0) echo amd64 ;;
  2:1:183:0) echo arm64 ;;
  1:1:3:0) echo i386 ;;
  1:1:40:0) if [ $((${38} & 4)) = 0 ]; then echo armel; else echo armhf; fi ;;
  2:1:21:0) echo ppc64el ;;
  2:1:243:0) echo riscv64 ;;
  2:2:0:22) echo s390x ;;
  *) uname -m ;;
  esac
}

# /proc may hide the first process from other users.
init() {
  if [ -d /run/systemd/system ]; then
    echo systemd
  elif [ -S /var/run/zinit.sock ] || [ "$(cat /proc/1/comm 2>/dev/null)" = zinit ]; then
    echo zinit
  elif [ -d /run/openrc ]; then
    echo openrc
  else
    echo other
  fi
}

set -f
# nproc would obey these.
unset OMP_NUM_THREADS OMP_THREAD_LIMIT
printf '%s=%s\n' family "$(family)" distribution "$(release ID)" version "$(release VERSION_ID)" \
  codename "$(release VERSION_CODENAME)" architecture "$(architecture)" hostname "$(uname -n)" init "$(init)" \
  processors "$(nproc)" memoryMb "$(awk '$1 == "MemTotal:" { print int($2 / 1024) }' /proc/meminfo)"
