# Prints "no" unless a line of its files names a part of the way in. Those are a set's spec, its manifest and the places that
# it has changed, whose lines have a percent-encoded path after a tab; or what a step of another kind touches:
#
#   user NAME      group NAME      service NAME      packages NAME...      settings NAME...      mount PATH      way-in

BEGIN {
  FS = "\t"
  add_paths("/etc", "ssh dropbear sudoers sudoers.d sudo.conf sudoers-rs pam.d pam.conf security nologin nsswitch.conf sssd")
  add_paths("/etc", "passwd shadow group gshadow shells login.defs environment hosts.allow hosts.deny fail2ban selinux")
  add_paths("/etc", "nftables.conf nftables.d nftables iptables ufw firewalld default/ufw default/ssh default/dropbear")
  add_paths("/etc", "network netplan systemd/network NetworkManager wireguard dhcp dhcpcd.conf")
  add_paths("/etc/sysconfig", "sshd iptables ip6tables nftables.conf network network-scripts")
  add_paths("", "run/nologin var/run/nologin usr/bin/sudo usr/sbin/sshd")
  HOME_FILES = ".ssh .profile .bashrc .bash_profile .zshenv .cshrc .pam_environment .google_authenticator"
  add_paths(ENVIRON["PWD"], HOME_FILES)
  add_paths(ENVIRON["HOME"], HOME_FILES)
  SERVICES = "(ssh|sshd|dropbear|nftables|ip6?tables|netfilter-persistent|ufw|firewalld|fail2ban|networking|network|" \
    "systemd-networkd|NetworkManager|dhcpcd|wg-quick|tailscaled|sssd|systemd-logind|systemd-user-sessions)"
  PACKAGES = "(openssh-server|ssh|dropbear|sudo|sudo-rs|pam|libpam-[^ ]*|sssd|nftables|iptables(-persistent|-services)?|ufw|" \
    "firewalld|fail2ban|ifupdown2?|netplan[.]io|network-manager|NetworkManager)"
}

$2 ~ /^\// && $1 !~ /^(hook|owe|folder|adopted)$/ && is_way_in(decoded($2)) { found = 1 }
$1 == "way-in" { found = 1 }
$1 == "mount" && is_way_in($2) { found = 1 }
$1 == "user" && (ENVIRON["LOGIN"] == "" || $2 == ENVIRON["LOGIN"]) { found = 1 }
$1 == "group" && is_group_of_login($2) { found = 1 }
$1 == "service" && $2 ~ "^" SERVICES "([.@]|$)" { found = 1 }
$1 == "packages" && " " $2 " " ~ " " PACKAGES "[ =:]" { found = 1 }
$1 == "settings" && " " $2 ~ / net[.\/]ipv[46][.\/]conf[.\/]/ { found = 1 }
found { exit }

END { print found ? "yes" : "no" }

function add_paths(folder, list,    names, count, path) {
  sub(/\/$/, "", folder)
  for (count = split(list, names, " "); count > 0; count--) {
    is_part[path = folder "/" names[count]] = 1
    while (sub(/\/[^\/]*$/, "", path)) is_above[path] = 1
  }
}

# A folder above a part counts too, since its mode and its owner decide who gets through.
function is_way_in(path) {
  if (path in is_above || path ~ /\/sshd_config(\.d\/|$)/ || path ~ "/systemd/system/" SERVICES "[.@]") return 1
  while (!(path in is_part)) if (!sub(/\/[^\/]*$/, "", path)) return 0
  return 1
}

function decoded(text,    pieces, count, i, result) {
  count = split(text, pieces, "%")
  result = pieces[1]
  for (i = 2; i <= count; i++) result = result sprintf("%c", 16 * digit(pieces[i], 1) + digit(pieces[i], 2)) substr(pieces[i], 3)
  return result
}

function digit(text, at) {
  return index("123456789ABCDEF", substr(text, at, 1))
}

function is_group_of_login(name,    groups) {
  "id -Gn" | getline groups
  close("id -Gn")
  return index(" " groups " ", " " name " ")
}
