import { isIP } from "node:net";
import { Fn, Token } from "cdktf";
import type { Construct } from "constructs";
import { Content, refuse, RemoteKind, type StepOptions } from "../public";

/** A port that others may connect to. */
export interface FirewallRule {
  /** The port on the host. For a container, that is the published one. */
  readonly port: number;

  /**
   * The last port of a range that begins at `port`.
   *
   * @default - only `port`
   */
  readonly toPort?: number;

  /**
   * The protocol.
   *
   * @default "tcp"
   */
  readonly protocol?: "tcp" | "udp";

  /**
   * The addresses and networks that may connect, of IPv4 or IPv6, such as `192.0.2.0/24`. An empty list is nobody.
   *
   * It is refused on sshd's port. A container counts as another machine, so list its network to let it reach a port of
   * its host.
   *
   * @default - anyone
   */
  readonly from?: readonly string[];
}

/** What a host lets in. */
export interface RemoteFirewallProps extends StepOptions {
  /** What is open, beside sshd's ports, ICMP, DHCP, loopback and replies. The rules of all steps on a host add up. */
  readonly allow: readonly FirewallRule[];
}

/**
 * A firewall in nftables that drops what is not allowed, also on the way to a container's published port. A change is kept only if a new login succeeds.
 *
 * Open connections stay open, and a drop in a table of your own still counts. No other machine can reach a container by
 * its own address. Beyond that, nothing that goes out or is routed on is filtered.
 *
 * The table is `inet cdktf_provision`, from files in `/etc/cdktf-provision/firewall`. The unit
 * `cdktf-provision-firewall` loads them before the network, whenever sshd restarts or reloads, so that a new port of
 * sshd is open at once, and after `nftables.service`, which flushes every table. sshd's ports come from `sshd -T` and
 * `ss`.
 *
 * @example
 * ```ts
 * new RemoteFirewall(stack, "wall", { host, sudo: true, allow: [{ port: 443 }, { port: 51820, protocol: "udp", from: ["192.0.2.0/24"] }] });
 * ```
 */
export class RemoteFirewall extends RemoteKind {
  public constructor(scope: Construct, id: string, props: RemoteFirewallProps) {
    super(scope, id, props, {
      script: Content.file(`${__dirname}/../../runtime/kinds/scripted/firewall.sh`),
      revision: "1",
      lock: "firewall",
      changesWayIn: true,
      props: { allow: [{ port: "number", toPort: "number", protocol: "string", from: ["string"] }] },
      inputs: () => {
        if (props.allow == null) refuse("allow is missing. For a host that lets only SSH in, give an empty list.");
        return { settings: { ALLOW: props.allow.flatMap((rule, i) => wordsOf(rule, `allow[${i}]`)) } };
      },
    });
  }
}

/** The host looks again, at what tokens give. */
function wordsOf({ port, toPort = port, protocol = "tcp", from }: FirewallRule, name: string): (string | number)[] {
  for (const [key, value] of Object.entries({ port, toPort })) {
    if (Token.isUnresolved(value) || (Number.isInteger(value) && value >= 1 && value <= 65535)) continue;
    refuse(`${name}.${key} is ${value ?? "missing"}. Give a port from 1 to 65535.`);
  }
  if (![port, toPort].some((each) => Token.isUnresolved(each)) && toPort < port) {
    refuse(`${name}.toPort is below its port.`);
  }
  if (!Token.isUnresolved(protocol) && !["tcp", "udp"].includes(protocol)) {
    refuse(`${name}.protocol is ${JSON.stringify(protocol)}. Use "tcp" or "udp".`);
  }
  return [protocol, port, toPort, from == null ? "anyone" : `from ${networksOf(from, `${name}.from`)}`];
}

function networksOf(from: readonly string[], name: string): string {
  if (from.length === 1 && Token.isUnresolved(from)) return Fn.join(" ", from as string[]);
  const wrong = from.find((network) => !Token.isUnresolved(network) && !isNetwork(`${network}`));
  if (wrong === undefined) return from.join(" ");
  return refuse(`${name} has ${JSON.stringify(wrong)}, which is no address or network. Write it like "192.0.2.0/24".`);
}

function isNetwork(network: string): boolean {
  const [, address = "", bits = "0"] = /^([^/%]+)(?:\/(0|[1-9]\d*))?$/.exec(network) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}
