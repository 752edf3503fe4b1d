#!/bin/sh
# Usage: sh guest.sh TREE
#
# Finishes the file tree of the tests' QEMU guest. The guest has no route out.

set -eu
tree=$1
inside() { chroot "$tree" "$@"; }

echo guest >"$tree/etc/hostname"
echo '127.0.0.1 localhost guest' >"$tree/etc/hosts"
echo '/dev/vda / ext4 defaults 0 1' >"$tree/etc/fstab"
cat >"$tree/etc/systemd/system/address.service" <<'END'
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=ip address add 10.0.2.15/24 dev eth0
ExecStart=ip link set eth0 up
END
ln -s ../address.service "$tree/etc/systemd/system/multi-user.target.wants/"
printf 'datasource_list: [NoCloud]\nnetwork: {config: disabled}\nssh_deletekeys: false\nssh_genkeytypes: []\n' \
  >"$tree/etc/cloud/cloud.cfg.d/guest.cfg"

# Emulation makes every program slow to start, so a boot and a daemon-reload run only those that a test needs.
inside mktirfs -o /boot/tiny.img -m no -M no --include-modules=virtio_pci,virtio_blk,virtio_net,virtio_rng \
  "$(ls "$tree/lib/modules")"
for unit in e2scrub_reap.service timers.target getty.target modprobe@.service kmod-static-nodes.service \
  dev-hugepages.mount dev-mqueue.mount sys-fs-fuse-connections.mount sys-kernel-config.mount sys-kernel-debug.mount \
  sys-kernel-tracing.mount proc-sys-fs-binfmt_misc.automount ldconfig.service systemd-binfmt.service \
  systemd-sysusers.service systemd-tmpfiles-setup-dev.service systemd-update-utmp.service \
  systemd-update-utmp-runlevel.service systemd-random-seed.service systemd-networkd-wait-online.service; do
  ln -sf /dev/null "$tree/etc/systemd/system/$unit"
done
find "$tree/lib/systemd/system-generators" -type f ! -name 'cloud-init-*' ! -name 'systemd-fstab-*' ! -name 'systemd-sysv-*' -delete
echo 'KexAlgorithms curve25519-sha256' >"$tree/etc/ssh/sshd_config.d/cheap-login.conf"

# Tests wait for this line, since each attempt to log in slows the boot down.
mkdir "$tree/etc/systemd/system/ssh.service.d"
printf '[Service]\nExecStartPost=-sh -c "echo sshd listens >/dev/console"\n' >"$tree/etc/systemd/system/ssh.service.d/say.conf"

# The test's public key arrives on the kernel's command line, as test.key=BASE64.
inside useradd -m -s /bin/sh -p '*' deploy
echo 'deploy ALL=(ALL) NOPASSWD: ALL' >"$tree/etc/sudoers.d/deploy"
cat >"$tree/etc/ssh/test-key" <<'END'
#!/bin/sh
sed 's/.*test\.key=\([^ ]*\).*/ssh-ed25519 \1/' /proc/cmdline
END
chmod +x "$tree/etc/ssh/test-key"
printf 'AuthorizedKeysCommand /etc/ssh/test-key\nAuthorizedKeysCommandUser nobody\nUsePAM no\n' \
  >"$tree/etc/ssh/sshd_config.d/guest.conf"

# nginx waits in a repository on the disk, which is the only one that the guest knows.
repository=$tree/srv/repository
mkdir -p "$repository"
(cd "$repository" && APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -qq download nginx nginx-common)
for package in "$repository"/*.deb; do
  dpkg-deb -f "$package"
  printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "${package##*/}" "$(stat -c %s "$package")" \
    "$(sha256sum <"$package" | cut -c -64)"
done >"$repository/Packages"
echo 'deb [trusted=yes] file:/srv/repository ./' >"$tree/etc/apt/sources.list"
