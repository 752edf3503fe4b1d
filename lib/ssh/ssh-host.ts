import type { Construct } from "constructs";
import { within } from "../errors";
import { checkProps } from "../props/check";
import { checkAddress, checkSshOf } from "../provisioners/ssh-checks";
import type { SshOptions } from "../provisioners/ssh-options";
import { checkDependencies, type Dependency } from "../terraform/dependencies";
import type { Repeatable } from "../terraform/repetition";
import { knowByAddress } from "../hosts/address-guard";
import { BaseHost, machineValue } from "../hosts/base-host";
import { finishHost } from "../runs/finish-host";

/** A machine that something else has made. With `count` or `forEach`, give this machine's address and identity. */
export interface SshHostProps extends Repeatable {
  /** An IPv4 address, an IPv6 address, a name or a token. */
  readonly address: string;

  /**
   * Changes when the machine is a new one, such as its instance id. Every step runs again when it does.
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

  /**
   * Whether to wait for cloud-init, where the machine has it, and to fail if it failed.
   *
   * @default true
   */
  readonly waitForCloudInit?: boolean;

  /**
   * Whether a step that leaves the code, or is destroyed, is removed from the machine, as its `removalPolicy` says.
   *
   * @default false
   */
  readonly removeOrphans?: boolean;

  /**
   * Whether a plan logs in, and says what the apply will do on each machine. It needs the provider
   * `hashicorp/external`.
   *
   * @default false
   */
  readonly preview?: boolean;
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
