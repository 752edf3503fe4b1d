import type { Construct } from "constructs";
import { within } from "../errors";
import { checkProps } from "../props/check";
import { checkAddress, checkSshOf } from "../provisioners/ssh-checks";
import type { SshOptions } from "../provisioners/ssh-options";
import { checkDependencies, type Dependency } from "../terraform/dependencies";
import type { Repeatable } from "../terraform/repetition";
import { knowByAddress } from "../hosts/address-guard";
import { BaseHost, machineValue } from "../hosts/base-host";
import type { HostOptions } from "../hosts/host-options";
import { finishHost } from "../runs/finish-host";

/** A machine that something else has made. With `count` or `forEach`, give this machine's address and identity. */
export interface SshHostProps extends HostOptions, Repeatable {
  /** An IPv4 address, an IPv6 address, a name or a token. */
  readonly address: string;

  /**
   * Changes when the machine is a new one, such as its instance id. Every step runs again when it does.
   *
   * Give one if a machine can be replaced at the same address. When a plan stops for a new address, give the old
   * address here if it is the same machine, or else run the `-replace` that the error prints. An address that only the
   * apply will know counts as a new machine.
   *
   * @default - the address. A plan that changes it stops, and asks whether the machine is another
   */
  readonly identity?: string;

  /**
   * How to log in.
   *
   * @default - as root, with the SSH agent
   */
  readonly ssh?: SshOptions;

  /**
   * What must exist before anyone logs in, such as a firewall rule.
   *
   * @default - only what `address` and `identity` refer to
   */
  readonly dependsOn?: readonly Dependency[];
}

/**
 * Any machine, or fleet of machines, that can be reached over SSH.
 *
 * @example
 * ```ts
 * new SshHost(stack, "box", {
 *   address: server.ipv4Address,
 *   identity: server.id,
 *   ssh: { user: "deploy" },
 * });
 * ```
 */
export class SshHost extends BaseHost {
  public readonly address: string;
  public readonly identity: string;
  public readonly ssh: SshOptions;
  /** What must exist before anyone logs in. */
  public readonly dependsOn: readonly Dependency[];
  /** Whether steps wait for cloud-init. */
  public readonly waitForCloudInit: boolean;

  public constructor(scope: Construct, id: string, props: SshHostProps) {
    super(scope, id, props);
    checkProps(this, "SshHostProps", props);
    this.ssh = props.ssh ?? {};
    within(this, () => {
      checkAddress("address", props.address);
      checkSshOf(this, this.ssh);
      checkDependencies(props.dependsOn);
    });
    this.address = machineValue(props.address);
    this.identity = machineValue(props.identity ?? props.address);
    if (props.identity == null) knowByAddress(this);
    this.dependsOn = props.dependsOn ?? [];
    this.waitForCloudInit = props.waitForCloudInit ?? true;
    finishHost(this, props);
  }
}
