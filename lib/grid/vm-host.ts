import type { Construct } from "constructs";
import { refuse, within } from "../errors";
import { BaseHost } from "../hosts/base-host";
import { checkSshOf } from "../provisioners/ssh-checks";
import type { SshOptions } from "../provisioners/ssh-options";
import { wholeToken } from "../terraform/expression";
import type { Repeatable } from "../terraform/repetition";
import { chooseAddress } from "./addresses";
import type { GridDeployment } from "./deployment";
import type { GridMachineOptions, GridVmOutputs } from "./workloads";

/** A VM of a deployment, as a host. */
export abstract class GridHost extends BaseHost {
  /** The deployment that holds the VM. */
  public abstract readonly deployment: GridDeployment;
  public readonly ssh?: SshOptions;
  /** Why the address might be empty. */
  public readonly emptyAddressHint?: string;
  private readonly output?: keyof GridVmOutputs;

  protected constructor(
    scope: Construct,
    id: string,
    vm: GridMachineOptions & Repeatable,
    hasWireGuard: boolean | undefined,
    private readonly position: number,
  ) {
    super(scope, id, vm);
    const address = within(this, () => chooseAddress(vm, hasWireGuard));
    within(this, () => checkSshOf(this, vm.ssh ?? {}));
    const hasKey =
      (vm.sshPublicKey ?? vm.sshPublicKeyPath ?? vm.envVars?.SSH_KEY ?? wholeToken(vm.envVars)) !== undefined;
    this.ssh = address && (vm.ssh ?? (hasKey ? {} : undefined));
    this.output = address?.output;
    this.emptyAddressHint = address?.whyEmpty;
  }

  /** What the grid says of this machine. */
  public get outputs(): GridVmOutputs {
    return this.deployment.vm(this.position);
  }

  public get address(): string {
    if (this.output) return this.outputs[this.output];
    return within(this, () =>
      refuse("the VM has no address that can be reached. Set mycelium, planetary, publicIp or publicIp6 to true."),
    );
  }

  public get identity(): string {
    return this.deployment.id;
  }

  /** Lets any resource name the deployment in `dependsOn`. */
  public get fqn(): string {
    return this.deployment.fqn;
  }
}

/** @internal */
export class DeployedVm extends GridHost {
  public constructor(
    public readonly deployment: GridDeployment,
    vm: GridMachineOptions,
    hasWireGuard: boolean | undefined,
    position: number,
  ) {
    super(
      deployment,
      `vm_${position}`,
      { ...vm, count: deployment.count, forEach: deployment.forEach },
      hasWireGuard,
      position,
    );
  }
}
