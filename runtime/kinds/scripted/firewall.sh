# shellcheck shell=dash
# RemoteFirewall. All the steps of a machine share one table, since a packet must pass every table. Its folder has:
#
#   table.nft     the table                        STEP.rules   what one step allows
#   load          puts the table in force          left.rules   the same for the last step, if that has left the code
#   ssh-ports     where SSH listened at the last change
#
# $MEMORY/step is the name that this step's rules have had, which a rename changes.

PLACE=/etc/cdktf-provision/firewall
TABLE='inet cdktf_provision'
UNIT=cdktf-provision-firewall.service
UNIT_FILE=/etc/systemd/system/$UNIT
DROP_IN=/etc/systemd/system/nftables.service.d/cdktf-provision-firewall.conf
LOADED=/run/cdktf-provision-firewall
OWN=$PLACE/$STEP.rules

check() {
  local file='' port=''
  require_root "keep a firewall"
  render_files
  require_nftables
  compare_rules
  for file in "$PLACE/table.nft" "$PLACE/load" "$UNIT_FILE" "$DROP_IN"; do
    [ ! -e "$OWN" ] || is_as_written "$file" || differs "$file differs" "write $file"
  done
  if [ ! -e "$PLACE/load" ]; then
    differs "there is no firewall" "drop all that is not allowed, but for SSH, ICMP, DHCP and replies"
  elif ! is_as_written "$PLACE/load" || [ "$(sh "$PLACE/load" fingerprint 2>/dev/null)" != "$(cat "$LOADED" 2>/dev/null)" ]; then
    differs "the table in force is not the one in its files" "load the table again"
  else
    systemctl is-enabled --quiet "$UNIT" || differs "the table is not loaded at boot" "enable $UNIT"
    for port in $(ssh_ports); do
      nft "get element $TABLE ssh_ports { $port }" >/dev/null 2>&1 || differs "SSH's port $port is closed" "open SSH's port $port"
    done
  fi
}

require_nftables() {
  local other=''
  [ -d /run/systemd/system ] || fail "the host does not run systemd, which is what loads the firewall at boot."
  has nft || fail "the host has no nft. Install the package nftables first."
  if has ufw && grep -qsi '^ENABLED=yes' /etc/ufw/ufw.conf; then other=ufw; fi
  if has firewall-cmd && systemctl is-active --quiet firewalld; then other=firewalld; fi
  [ -z "$other" ] || fail "$other is active, and would drop what this allows. Turn it off first, with: $([ "$other" = ufw ] && echo ufw disable || echo systemctl disable --now firewalld)"
}

is_as_written() { [ -f "$1" ] && [ "$(cat "$1")" = "$(cat "$SCRATCH/${1##*/}")" ]; }

# Each rule ends in what people call it.
compare_rules() {
  local action='' rule=''
  cat "$OWN" "$(former_rules)" "$PLACE/left.rules" 2>/dev/null | sed -n 's/.* accept # //p' >"$SCRATCH/open"
  sed -n 's/.* accept # //p' "$SCRATCH/$STEP.rules" | awk 'FILENAME == ARGV[1] { open[$0]; next }
    { wanted[$0] } !($0 in open) { print "open", $0 } END { for (rule in open) if (!(rule in wanted)) print "close", rule }' \
    "$SCRATCH/open" - >"$SCRATCH/changes"
  while read -r action rule; do
    if [ "$action" = open ]; then differs "$rule is not allowed" "open $rule"; else differs "$rule is allowed" "close $rule"; fi
  done <"$SCRATCH/changes"
  [ -s "$SCRATCH/changes" ] || [ ! -e "$PLACE/load" ] || is_as_written "$OWN" || differs "$OWN differs" "write $OWN"
}

former_rules() { echo "$PLACE/$(cat "$MEMORY/step" 2>/dev/null || echo "$STEP").rules"; }

# X11 and other forwarded ports belong to a session, whose parent is the server.
ssh_ports() {
  local address='' pid='' parent=''
  has ss || return 0
  ss -Htlnp | sed -nE 's/^([^ ]+ +){3}([^ ]+) .*"(sshd|dropbear)",pid=([0-9]+).*/\2 \4/p' | while read -r address pid; do
    parent=$(awk '$1 == "PPid:" { print $2 }' "/proc/$pid/status" 2>/dev/null) || continue
    grep -qsE '^(sshd|dropbear)' "/proc/$parent/comm" || echo "${address##*:}"
  done | sort -un
}

apply() {
  local former='' file=''
  former=$(former_rules)
  render_files
  printf 'table %s {\n chain allowed {\n%s\n }\n}\n' "${TABLE}_trial" "$(cat "$SCRATCH/$STEP.rules")" | nft -c -f - 2>"$SCRATCH/said" ||
    fail "nftables does not take the rules: $(head -n 2 "$SCRATCH/said" | tr '\n' ' ')"
  save_old "${former##*/}"
  mkdir -p "$PLACE" "${DROP_IN%/*}"
  ssh_ports | write_file "$PLACE/ssh-ports"
  for file in "$PLACE/table.nft" "$PLACE/load" "$OWN" "$UNIT_FILE" "$DROP_IN"; do write_file "$file" <"$SCRATCH/${file##*/}"; done
  [ "$former" = "$OWN" ] || rm -f "$former"
  rm -f "$PLACE/left.rules"
  sh "$PLACE/load"
  systemctl enable --now --quiet "$UNIT" 2>"$SCRATCH/said" || fail "$UNIT cannot be enabled: $(cat "$SCRATCH/said")"
  flush "$PLACE" /etc/systemd/system/sysinit.target.wants
  for file in "$PLACE"/*.rules; do
    [ "$file" = "$OWN" ] || say "more is allowed by $(sed -n '1s/^# //p' "$file"), in $file"
  done
}

commit() {
  mkdir -p "$MEMORY"
  [ "$(cat "$MEMORY/step" 2>/dev/null)" = "$STEP" ] || [ ! -e "$OWN" ] || echo "$STEP" | write_file "$MEMORY/step"
}

# save_old FORMER_RULES
# $UNDO/old gets the files that this step may change. Its "others" stands for the rest.
save_old() {
  local old="$SCRATCH/old" name=''
  [ ! -d "$UNDO/old" ] || return 0
  mkdir "$old"
  printf '%s\n' "$STEP.rules" "$1" left.rules >"$old/names"
  while read -r name; do [ ! -e "$PLACE/$name" ] || cp "$PLACE/$name" "$old"; done <"$old/names"
  other_rules "$old" >"$old/others"
  nft -s list table "$TABLE" >"$old/table" 2>/dev/null || true >"$old/table"
  [ ! -e "$LOADED" ] || cp "$LOADED" "$old/loaded"
  [ ! -e "$OWN" ] || ! is_as_written "$OWN" || not_undone "the repair of the firewall's own files"
  flush "$old"/*
  mv "$old" "$UNDO/old"
  flush "$UNDO/old" "$UNDO"
}

other_rules() {
  local file=''
  for file in "$PLACE"/*.rules; do [ ! -e "$file" ] || grep -qxF "${file##*/}" "$1/names" || cat "$file"; done
}

has_rules() {
  set -- "$PLACE"/*.rules
  [ -e "$1" ]
}

# The table comes back as it was in force, unless another step has changed its own rules since.
undo() {
  local old="$UNDO/old" name=''
  [ -d "$old" ] || return 0
  while read -r name; do
    if [ -e "$old/$name" ]; then write_file "$PLACE/$name" <"$old/$name"; else rm -f "$PLACE/$name"; fi
  done <"$old/names"
  if ! has_rules; then
    take_away
  elif [ "$(other_rules "$old")" != "$(cat "$old/others")" ]; then
    sh "$PLACE/load"
  else
    { printf 'table %s\ndelete table %s\n' "$TABLE" "$TABLE" && cat "$old/table"; } | nft -f -
    if [ -e "$old/loaded" ]; then cp "$old/loaded" "$LOADED"; else rm -f "$LOADED"; fi
  fi
}

remove() {
  rm -f "$OWN" "$(former_rules)"
  if has_rules; then sh "$PLACE/load" && say "closed its ports"; else take_away && say "removed the firewall"; fi
}

# To close the last step's ports would stop what the machine serves, and to drop the table would open all others.
revoke() {
  [ -e "$OWN" ] || return 0
  mv -f "$OWN" "$PLACE/left"
  if has_rules; then
    rm "$PLACE/left"
    say "closed its ports"
  else
    mv -f "$PLACE/left" "$PLACE/left.rules"
    say "the firewall stays as it is, until another RemoteFirewall takes over"
  fi
  sh "$PLACE/load"
}

take_away() {
  [ ! -e "$UNIT_FILE" ] || systemctl disable --now --quiet "$UNIT"
  ! has nft || printf 'table %s\ndelete table %s\n' "$TABLE" "$TABLE" | nft -f -
  rm -rf "$UNIT_FILE" "$UNIT_FILE.cdktf-provision" "$DROP_IN" "$DROP_IN.cdktf-provision" "$PLACE" "$LOADED"
  rmdir "${PLACE%/*}" "${DROP_IN%/*}" 2>/dev/null || :
  systemctl daemon-reload
}

# What the files are to hold.

render_files() {
  { echo "# $STEP_PATH" && eval "print_rules $ALLOW"; } >"$SCRATCH/$STEP.rules" || fail "$(tail -n 1 "$SCRATCH/$STEP.rules")"
  print_table >"$SCRATCH/table.nft"
  print_loader >"$SCRATCH/load"
  print_unit >"$SCRATCH/$UNIT"
  print_drop_in >"$SCRATCH/${DROP_IN##*/}"
}

# print_rules [PROTOCOL PORT LAST_PORT anyone|"from NETWORK..."]...
# If it fails, its last line says why. nft itself would take a name or a bare number for an address.
print_rules() {
  [ $# != 0 ] || return 0
  { printf '%s\001%s\001%s\001%s\002' "$@" | tr '\r\n\001\002' '  \t\n'; } | awk -F '\t' -v ssh=" $(ssh_ports | tr '\n' ' ')" '
    function refuse(what) { print "allow has " what "."; exit 1 }
    function is_number(text, most) { return text ~ /^(0|[1-9][0-9]*)$/ && text + 0 <= most }
    function family_of(network,    part, count, byte, i) {
      count = split(network, part, "/")
      if (count <= 2 && part[1] ~ /^[0-9a-fA-F:.]*:[0-9a-fA-F:.]*:[0-9a-fA-F:.]*$/ && (count == 1 || is_number(part[2], 128))) return "ip6"
      if (count > 2 || split(part[1], byte, ".") != 4 || (count == 2 && !is_number(part[2], 32))) return ""
      for (i = 1; i <= 4; i++) if (!is_number(byte[i], 255)) return ""
      return "ip"
    }
    {
      if ($1 != "tcp" && $1 != "udp") refuse("the protocol \"" $1 "\". Use tcp or udp")
      if (!is_number($2, 65535) || !is_number($3, 65535) || $2 < 1 || $3 + 0 < $2 + 0) refuse("the port " $2 ($2 == $3 ? "" : " to " $3) ", which is none")
      ports = $2 == $3 ? $2 : $2 "-" $3
      if ($1 == "tcp" && $4 != "anyone" && index(ssh, " " ports " ")) {
        refuse("from for the port " ports ", but SSH listens there, and stays open to anyone. Limit logins in sshd_config, with AllowUsers")
      }
      if ($4 == "anyone") print $1, "dport", ports, "accept #", ports "/" $1
      count = split($4, networks, " ")
      for (i = 2; i <= count; i++) {
        if ((family = family_of(networks[i])) == "") refuse("\"" networks[i] "\", which is no address or network")
        print family, "saddr", networks[i], $1, "dport", ports, "accept #", ports "/" $1, "from", networks[i]
      }
    }'
}

# A published port is translated before the input chain would see it, and then forwarded. So whatever is meant for one of the
# machine's own addresses is judged before that. The last chain stops a neighbour that routes straight to a container.
print_table() {
  cat <<END
# Written by cdktf-provision. Only this table is ever replaced, so Docker's rules stay.
table $TABLE
delete table $TABLE
table $TABLE {
  set ssh_ports { type inet_service; }
  chain allowed {
    ct state established,related accept
    iif lo accept
    meta l4proto { 1, 58 } accept
    udp sport 67 udp dport 68 accept
    ip6 saddr fe80::/10 udp dport 546 accept
    tcp dport @ssh_ports accept
    include "$PLACE/*.rules"
    drop
  }
  chain arriving {
    type filter hook prerouting priority -150; policy accept;
    fib daddr type local jump allowed
  }
  chain input {
    type filter hook input priority 0; policy drop;
    ct status dnat accept
    jump allowed
  }
  chain forward {
    type filter hook forward priority 0; policy accept;
    ct state established,related accept
    ct status dnat accept
    iifname "docker*" accept
    iifname "br-*" accept
    oifname "docker*" drop
    oifname "br-*" drop
  }
}
END
}

# sshd may get another port by any means, so it is asked at each load.
print_loader() {
  cat <<END
# Written by cdktf-provision. Usage: sh load [fingerprint]
set -eu
PATH=\$PATH:/usr/sbin:/sbin
fingerprint() { { cat $PLACE/table.nft $PLACE/*.rules; nft -st list table $TABLE; } | sha256sum; }
[ \$# = 0 ] || { fingerprint; exit; }
mkdir -p /run/sshd
ports=\$({
  cat $PLACE/ssh-ports
  sshd -T | sed -n 's/^listenaddress .*:\([0-9]*\).*/\1/p'
  grep -hs ^ListenStream= /run/systemd/generator/ssh.socket.d/* /etc/systemd/system/ssh*.socket.d/* | grep -o '[0-9]*\$'
} 2>/dev/null | sort -un | tr '\n' ,)
{ cat $PLACE/table.nft; echo "add element $TABLE ssh_ports { \${ports:-22} }"; } | nft -f -
fingerprint >$LOADED
END
}

# It follows sshd, for its ports.
print_unit() {
  cat <<END
# Written by cdktf-provision.
[Unit]
Description=Firewall of cdktf-provision
DefaultDependencies=no
StartLimitIntervalSec=0
Wants=network-pre.target
Before=network-pre.target
After=local-fs.target
PartOf=ssh.service sshd.service ssh.socket
ReloadPropagatedFrom=ssh.service sshd.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh $PLACE/load
ExecReload=/bin/sh $PLACE/load

[Install]
WantedBy=sysinit.target ssh.service sshd.service ssh.socket
END
}

# Each start, reload and stop of nftables.service may flush every table.
print_drop_in() {
  cat <<END
# Written by cdktf-provision.
[Service]
ExecStartPost=-/bin/sh $PLACE/load
ExecReload=-/bin/sh $PLACE/load
ExecStopPost=-/bin/sh $PLACE/load
END
}
