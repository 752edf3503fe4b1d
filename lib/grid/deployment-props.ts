import type { MetaArguments } from "../terraform/meta-arguments";
import type { GridNetwork } from "./network";
import type { GridDisk, GridQsfs, GridVmWorkload, GridZdb } from "./workloads";

/** What every deployment takes. */
export interface GridDeploymentOptions extends MetaArguments {
  /** The node to deploy on. A new one replaces the deployment. */
  readonly node: number;

  /**
   * Whether a deployment with disks, ZDBs or a QSFS may be replaced, which destroys them.
   *
   * Without it, a plan that drops the last of them from beside a VM is refused too. That error names a resource that
   * ends in `keep_a_disk_or_set_allowDataLoss`.
   *
   * @default false
   */
  readonly allowDataLoss?: boolean;

  /**
   * A label for the contract.
   *
   * @default "vm/<name>"
   */
  readonly solutionType?: string;

  /**
   * The id of a solution provider, who shares in the billing.
   *
   * @default - none
   */
  readonly solutionProvider?: number;

  /**
   * How long creating may take.
   *
   * @default { create: "45m" }
   */
  readonly timeouts?: { readonly create?: string };
}

/** Workloads on one node. */
export interface GridDeploymentProps extends GridDeploymentOptions {
  /**
   * Letters, digits and `_`, at most 36.
   *
   * @default "vm"
   */
  readonly name?: string;

  /**
   * The network of the VMs, in the same stack. The node joins it.
   *
   * @default - none, which is allowed only without VMs
   */
  readonly network?: GridNetwork;

  /**
   * Only the last VM can be added or removed in place. Any other edit replaces the deployment.
   *
   * @default - none
   */
  readonly vms?: readonly GridVmWorkload[];

  /**
   * Disks for the VMs to mount.
   *
   * @default - none
   */
  readonly disks?: readonly GridDisk[];

  /**
   * 0-db namespaces.
   *
   * @default - none
   */
  readonly zdbs?: readonly GridZdb[];

  /**
   * Quantum-safe file systems for the VMs to mount.
   *
   * @default - none
   */
  readonly qsfs?: readonly GridQsfs[];
}
