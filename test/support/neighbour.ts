import type { Guest } from "./guest";

/** Another machine on the guest's network: a network namespace in it. It is 192.0.2.2 and 2001:db8::2, and the guest ends in 1. */
export async function addNeighbour(guest: Guest) {
  await guest.sh(`ip netns add neighbour
    ip link add side type veth peer name eth0 netns neighbour
    ip address add 192.0.2.1/24 dev side; ip address add 2001:db8::1/64 dev side nodad; ip link set side up
    ip -n neighbour address add 192.0.2.2/24 dev eth0; ip -n neighbour address add 2001:db8::2/64 dev eth0 nodad
    ip -n neighbour link set eth0 up; ip -n neighbour route add default via 192.0.2.1`);
  /** Those of the addresses, each with its port, that take a connection from there. */
  return async function reaches(...targets: string[]) {
    const probe = (target: string) => {
      const [, address, port] = /^\[?(.*?)\]?:(\d+)$/.exec(target)!;
      return `! ip netns exec neighbour timeout 5 bash -c ': </dev/tcp/${address}/${port}' 2>/dev/null || echo '${target}' &`;
    };
    const open = (await guest.sh(`${targets.map(probe).join("\n")}\nwait`)).split("\n");
    return targets.filter((target) => open.includes(target));
  };
}
