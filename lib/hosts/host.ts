import { Construct, type IConstruct } from "constructs";
import { refuse, show, warn } from "../errors";
import type { SshOptions } from "../provisioners/ssh-options";
import type { Dependency } from "../terraform/dependencies";
import type { Repeatable } from "../terraform/repetition";
import type { HostOptions } from "./host-options";

/**
 * A machine, or a fleet of them, that files and commands can go to. Implement it on a construct for any cloud, or extend
 * `SshHost`. On a fleet, `address` and `identity` are those of "this machine": tokens that use the count or the iterator.
 *
 * To implement it, give `address` and `identity`, and `ssh` for remote steps. A class that only implements it has none
 * of a fleet's tokens, and removes nothing when its last step leaves the code: extend `SshHost` for those. In a fleet,
 * refer to each machine by its own index or key, since a value that covers the whole resource would spread one
 * machine's change to all.
 */
export interface Host extends IConstruct, HostOptions, Repeatable {
  /** The IPv4 address, IPv6 address or name to connect to. */
  readonly address: string;

  /** Changes when the machine is a new one, and only then. Every step runs again when it does. */
  readonly identity: string;

  /**
   * How to log in.
   *
   * @default - the host takes no remote steps
   */
  readonly ssh?: SshOptions;

  /**
   * What must exist before anyone logs in, such as a firewall rule.
   *
   * @default - only what `address` and `identity` refer to
   */
  readonly dependsOn?: readonly Dependency[];

  /**
   * Whether the construct makes the machines, so that one whose identity the plan does not know serves nobody yet. Such
   * machines take their first turn together.
   *
   * @default false
   */
  readonly makesMachines?: boolean;

  /**
   * Why the address might be empty, and what to do. Shown if it is.
   *
   * @default - no cause is named
   */
  readonly emptyAddressHint?: string;

  /**
   * Files that the machine writes anew at each boot. A step that changes one of them gets a warning.
   *
   * @default - none
   */
  readonly rewrittenAtBoot?: readonly string[];
}

export function isHost(value: unknown): value is Host {
  return Construct.isConstruct(value) && "address" in value && "identity" in value;
}

export function loginOf(host: Host): SshOptions {
  return host.ssh ?? refuse(`host ${host.node.path} has no ssh, so nothing can log in to it. Give it ssh options.`);
}

export function warnIfRewrittenAtBoot(step: IConstruct, host: Host, path: string | undefined): void {
  if (path === undefined || !host?.rewrittenAtBoot?.includes(path)) return;
  warn(
    step,
    `${host.node.path} writes ${show(path)} anew at each boot, which undoes this change. Use another file, or have a service make the change at boot.`,
  );
}

const standIns = new WeakMap<Host, Host>();

/** Makes a sequence share the login, the `ready` and the claims of its host. */
export function standFor(sequence: Host, host: Host): void {
  standIns.set(sequence, host);
}

/** The host itself, or the one that a sequence stands for. */
export function realHost(host: Host): Host {
  return standIns.get(host) ?? host;
}
