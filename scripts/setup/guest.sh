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
printf '[Match]\nName=e*\n[Network]\nAddress=10.0.2.15/24\nLinkLocalAddressing=no\n' >"$tree/etc/systemd/network/guest.network"
ln -sf /lib/systemd/system/systemd-networkd.service "$tree/etc/systemd/system/multi-user.target.wants/"
printf 'datasource_list: [NoCloud]\nnetwork: {config: disabled}\nssh_deletekeys: false\nssh_genkeytypes: []\n' \
  >"$tree/etc/cloud/cloud.cfg.d/guest.cfg"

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
