import { TerraformCount, Token } from "cdktf";
import { refuse, show } from "../errors";
import { Repetition } from "../terraform/repetition";
import { type Host, isHost } from "./host";

/** How a step repeats on this host. */
export function repetitionOf(host: Host): Repetition {
  if (!isHost(host)) {
    refuse(`host is ${show(host)} that is not a host. Give an SshHost, or a construct that implements Host.`);
  }
  return Repetition.of(host);
}

/** Whether two hosts are sure to reach the same machines, if perhaps as different users. */
export function haveSameMachines(a: Host, b: Host): boolean {
  const routeOf = ({ address, identity, count, forEach, ssh = {} }: Host): unknown[] => [
    ...[address, identity, count, forEach, ssh.port ?? 22, ssh.configFile, JSON.stringify(ssh.options)],
    ...[ssh.bastion?.address, ssh.bastion?.port, ssh.proxy?.address, ssh.proxy?.port],
  ];
  const theirs = routeOf(b);
  return routeOf(a).every((each, i) => each === theirs[i]);
}

interface Placed {
  readonly host: Host;
  readonly onlyOn?: number | string;
}

/** Whether two steps are sure to meet on a machine. It says no where only Terraform or the machine can tell. */
export function shareAMachine(a: Placed, b: Placed): boolean {
  return haveSameMachines(a.host, b.host) && (a.onlyOn == null || b.onlyOn == null || a.onlyOn === b.onlyOn);
}

/** The whole fleet, or the one machine that `onlyOn` names. */
export function machinesFor(
  { onlyOn, host }: { onlyOn?: number | string; host?: Host },
  fleet: Repetition,
): Repetition {
  if (onlyOn == null) return fleet;
  if (!fleet.variable) refuse(`onlyOn is ${show(onlyOn)}, but the host is not a fleet. Remove it.`);
  if (!Token.isUnresolved(onlyOn)) {
    const size = TerraformCount.isTerraformCount(host?.count) ? host.count.toTerraform() : host?.count;
    if (size === undefined && typeof onlyOn !== "string") {
      refuse(`onlyOn is ${show(onlyOn)}, but the fleet uses forEach. Give a key.`);
    }
    const limit = size && !Token.isUnresolved(size) ? size : Infinity;
    if (size !== undefined && !(Number.isInteger(onlyOn) && Number(onlyOn) >= 0 && Number(onlyOn) < limit)) {
      refuse(
        `onlyOn is ${show(onlyOn)}, which is not an index of the fleet. Give a whole number from 0, below the count.`,
      );
    }
  }
  return fleet.only(onlyOn);
}
