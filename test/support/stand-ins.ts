import type { ThrowawayHost } from "./throwaway-host";

// A throwaway host shares this machine's kernel. So the programs that would change that are deleted from it, and these take
// their names. They only write to /run/stand-ins.

const STAND_INS = {
  nft: `table=/run/stand-ins/table
case $* in
"-c -f -") cat >/dev/null ;;
"-f -")
  awk '$1 == "include" { system("cat " substr($2, 2, length($2) - 2)); next } { print; fflush() }' >$table.next
  if grep -q chain $table.next; then /bin/mv $table.next $table; else /bin/rm -f $table $table.next; fi ;;
*) cat $table ;;
esac`,
  systemctl: `case $1 in
enable) mkdir -p /etc/systemd/system/sysinit.target.wants; true >/run/stand-ins/enabled ;;
disable) /bin/rm -f /run/stand-ins/enabled ;;
is-enabled) test -e /run/stand-ins/enabled ;;
is-active) false ;;
esac`,
  swapon: `grep -aq SWAPSPACE2 "$1" && echo "$1 file 0 0 -2" >>/proc/swaps`,
  swapoff: `rest=$(grep -v "^$1 " /proc/swaps); printf '%s\\n' "$rest" >/proc/swaps`,
};

export async function addStandIns(host: ThrowawayHost) {
  const names = Object.keys(STAND_INS).join(" ");
  await host.sh(`for name in ${names}; do rm -f /usr/bin/$name /usr/sbin/$name /usr/local/bin/$name /usr/local/sbin/$name; done
    mkdir -p /run/stand-ins /run/systemd/system /etc/systemd/system
    echo Filename >/run/swaps; mount --bind /run/swaps /proc/swaps`);
  for (const [name, script] of Object.entries(STAND_INS)) {
    host.write(`/usr/bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  }
}

/** What the stand-in's table allows. */
export function openPorts(host: ThrowawayHost) {
  const table = host.has("/run/stand-ins/table") ? host.read("/run/stand-ins/table") : "";
  return [...table.matchAll(/dport (\d+) accept #/g)]
    .map(([, port]) => Number(port))
    .sort((a, b) => a - b)
    .join(" ");
}
