import type { Construct } from "constructs";
import { checkProps, propsOf } from "../props/check";
import { finishHost } from "../runs/finish-host";
import { GridDeployment, GridHost } from "./deployment";
import type { GridDeploymentOptions } from "./deployment-props";
import type { GridNetwork } from "./network";
import type { GridMachineOptions } from "./workloads";

/** A disk of a `GridVm`. */
export interface GridVmDisk {
  /** In GB, from 1 to 10,240. */
  readonly size: number;

  /** An absolute path other than `/`. It is ignored for the disk that a full VM boots from. */
  readonly mountPoint: string;

  /**
   * Letters, digits and `_`, at most 36.
   *
   * @default - "disk" and its position, such as "disk0"
   */
  readonly name?: string;

  /**
   * A note for people.
   *
   * @default - none
   */
  readonly description?: string;
}

/** One VM in a deployment of its own. */
export interface GridVmProps extends GridMachineOptions, GridDeploymentOptions {
  /** The network, in the same stack. The node joins it. */
  readonly network: GridNetwork;

  /**
   * Disks to make and mount.
   *
   * @default - none
   */
  readonly disks?: readonly GridVmDisk[];
}

/**
 * A VM on the ThreeFold Grid, or a fleet of them, as a host. From `cdktf-provision/grid`.
 *
 * @example
 * ```ts
 * new GridVm(stack, "vm", { network, node: 1, name: "vm1", memory: 1024, mycelium: true, sshPublicKeyPath: "id.pub" });
 * ```
 */
export class GridVm extends GridHost {
  public readonly deployment: GridDeployment;

  public constructor(scope: Construct, id: string, props: GridVmProps) {
    super(scope, id, props, props.network?.props?.addWgAccess, 0);
    checkProps(this, "GridVmProps", props);
    const vm = { ...propsOf("GridVmWorkload", props), removeOrphans: false };
    const disks = (props.disks ?? []).map((disk, i) => ({ ...disk, name: disk.name ?? `disk${i}` }));
    // CDKTF leaves "Default" out of addresses, so the deployment is named after the host.
    this.deployment = new GridDeployment(this, "Default", {
      ...propsOf("GridDeploymentProps", props),
      vms: [{ ...vm, mounts: disks.map(({ name, mountPoint }) => ({ name, mountPoint })) }],
      disks: disks.map(({ name, size, description }) => ({ name, size, description })),
    });
    finishHost(this, props);
  }
}
