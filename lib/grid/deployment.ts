import { dependable, Token } from "cdktf";
import type { Construct } from "constructs";
import { refuse, show, within } from "../errors";
import { checkProps } from "../props/check";
import { BaseHost } from "../hosts/base-host";
import { checkDuration, checkSshOf } from "../provisioners/ssh-checks";
import type { SshOptions } from "../provisioners/ssh-options";
import { finishHost } from "../runs/finish-host";
import { declareLacks } from "../system/needs";
import { type Expression, valueOf, wholeToken } from "../terraform/expression";
import { call, element, operator } from "../terraform/functions";
import { sha256 } from "../terraform/ids";
import type { Repeatable } from "../terraform/repetition";
import { literal } from "../terraform/text";
import { chooseAddress, usesMycelium } from "./addresses";
import type { GridDeploymentProps } from "./deployment-props";
import { lackOf } from "./image-lacks";
import { refuseLosingGuard, refuseReplacement, replaceOnEdit, type Shape, vmShape, zdbShape } from "./replacement";
import { gridArguments, GridResource } from "./resource";
import { checkName, checkPrivateIp, checkRange, isKnown } from "./rules";
import { shrinkTriggers } from "./shrinking";
import { checkDisk, checkQsfs, checkWorkloadNames, checkZdb, withLowerCaseKey } from "./storage-rules";
import { imageOf, vmBlock } from "./vm-block";
import type { GridMachineOptions, GridQsfsOutputs, GridVmOutputs, GridZdbOutputs } from "./workloads";

/** The provider hands out addresses from .2 up, so those that the library fixes start higher. */
const FIXED_HOST_NUMBERS = { first: 32, count: 223 };

/** What a node's boot program writes into a micro VM before it starts the entrypoint. */
const WRITTEN_AT_BOOT = ["/etc/hosts", "/etc/resolv.conf", "/root/.ssh/authorized_keys"];

/**
 * A `grid_deployment`, whose plan shows a replacement wherever an update would fail. From `cdktf-provision/grid`.
 *
 * It is replaced for any change to a VM, even its name or public key, and for a VM that is inserted or reordered. So it
 * is for a new node, a network's new name or `ipRange`, a new size of a mounted disk, a ZDB's new mode, and a smaller
 * ZDB or disk, unless that size is a token. All else changes in place, and storage that is dropped from the code is
 * deleted. The grid refuses to add a VM with a public IPv4 address to a deployment that exists.
 *
 * Every attribute is covered but `zlogs`, which the provider cannot take. Synth checks names, sizes, ranges and keys.
 * Only the grid can check capacity, the flist and the node's subnet.
 *
 * @example
 * ```ts
 * new GridDeployment(stack, "pair", { network, node: 1, vms: [{ name: "a", memory: 512 }, { name: "b", memory: 512 }] });
 * ```
 */
export class GridDeployment extends GridResource {
  private readonly blocks: Record<string, unknown>[];
  private readonly hosts: GridHost[] = [];

  public constructor(
    scope: Construct,
    id: string,
    private readonly props: GridDeploymentProps,
  ) {
    super(scope, id, "grid_deployment", props);
    checkProps(this, "GridDeploymentProps", props);
    const { node, disks = [], zdbs = [], qsfs = [] } = props;
    const place = id === "Default" ? scope : this;
    const vms = within(place, () => this.checkedVms());
    this.blocks = within(place, () => this.joinNetwork(vms));
    const shapes: Shape[] = [
      { id: "shape", path: "", values: { node: valueOf(node) } },
      ...vms.map((vm, i) => vmShape(i, { ...this.blocks[i], ip: vm.ip }, props.network!.name, disks)),
    ];
    const mounted = new Set(props.vms?.flatMap(({ mounts }) => mounts?.map(({ name }) => name) ?? []));
    const resizable = [...disks.filter(({ name }) => !mounted.has(name)), ...zdbs];
    replaceOnEdit(
      this,
      [...shapes, ...zdbs.map(zdbShape)],
      [
        ...(vms.length ? [props.network!.ipRangeTrigger] : []),
        ...resizable.flatMap((each) => shrinkTriggers(this, each)),
      ],
    );
    if (!props.allowDataLoss) {
      if (disks.length + zdbs.length + qsfs.length) refuseReplacement(this, shapes, place);
      else if (vms.length) refuseLosingGuard(this);
    }
    props.vms?.forEach((vm, i) => vm.removeOrphans && this.host(i));
  }

  /** The provider never fills this in. Use the network's `nodesIpRange`. */
  public get ipRange(): string {
    return this.get("ip_range").toString();
  }

  /** A VM, by its name or its position, as a host for files and commands. */
  public host(vm: string | number = 0): GridHost {
    const { vms = [], network } = this.props;
    const position = this.positionOf("vms", vm);
    return (this.hosts[position] ??= new DeployedVm(this, vms[position], network?.props.addWgAccess, position));
  }

  /** What the grid says of a VM, by its name or its position. */
  public vm(vm: string | number = 0): GridVmOutputs {
    const get = this.outputsOf("vms", vm);
    const withoutMask = (address: Expression): string => element(call("split", "/", address), 0).toString();
    return {
      ip: get("ip").toString(),
      planetaryIp: get("planetary_ip").toString(),
      myceliumIp: get("mycelium_ip").toString(),
      publicIp: withoutMask(get("computedip")),
      publicIp6: withoutMask(get("computedip6")),
      computedIp: get("computedip").toString(),
      computedIp6: get("computedip6").toString(),
      consoleUrl: get("console_url").toString(),
    };
  }

  /** What the grid says of a ZDB, by its name or its position. */
  public zdb(zdb: string | number = 0): GridZdbOutputs {
    const get = this.outputsOf("zdbs", zdb);
    return { ips: Token.asList(get("ips")), port: Token.asNumber(get("port")), namespace: get("namespace").toString() };
  }

  /** What the grid says of a QSFS, by its name or its position. */
  public qsfs(qsfs: string | number = 0): GridQsfsOutputs {
    return { metricsEndpoint: this.outputsOf("qsfs", qsfs)("metrics_endpoint").toString() };
  }

  /** @internal */
  protected override synthesizeAttributes(): Record<string, unknown> {
    const { name = "vm", node, network, solutionProvider, timeouts, disks, zdbs, qsfs } = this.props;
    const lists = {
      // Without each VM's node, and without a solution type, the plan is never empty.
      vms: this.blocks.map((block) => ({ ...block, node })),
      disks,
      zdbs,
      qsfs: qsfs?.map((each) => ({ ...withLowerCaseKey(each), metadata: [withLowerCaseKey(each.metadata)] })),
    };
    const solutionType = this.props.solutionType ?? `vm/${name}`;
    const filled = Object.fromEntries(Object.entries(lists).filter(([, list]) => list?.length));
    return gridArguments({
      name,
      node,
      networkName: network?.name,
      solutionType,
      solutionProvider,
      timeouts,
      ...filled,
    });
  }

  private checkedVms(): Record<string, unknown>[] {
    const { name = "vm", node, network, timeouts, vms = [], disks = [], zdbs = [], qsfs = [] } = this.props;
    checkRange("node", node, 1);
    checkDuration("timeouts.create", timeouts?.create);
    disks.forEach(checkDisk);
    zdbs.forEach(checkZdb);
    qsfs.forEach(checkQsfs);
    if (vms.length && typeof network?.join !== "function") {
      refuse(`network is ${show(network)}, but VMs need one. Give a GridNetwork.`);
    }
    const namesOf = (workloads: readonly { name: string }[]): string[] => workloads.map((each) => each.name);
    const blocks = vms.map((vm) => {
      chooseAddress(vm, network!.props.addWgAccess);
      checkPrivateIp("ip", vm.ip, network!.props.ipRange);
      const shared = (["ip", "myceliumIpSeed"] as const).find((key) => literal(vm[key]) && isKnown(node));
      if (shared && this.repetition.key && !network!.repetition.key) {
        refuse(`${shared} would be the same for every machine of the fleet. Leave it out.`);
      }
      return vmBlock(vm, namesOf(disks), namesOf([...disks, ...qsfs]));
    });
    const publicIps = vms.filter((vm) => vm.publicIp === true || vm.publicIp6 === true).map((vm) => `${vm.name}ip`);
    checkWorkloadNames([...namesOf([...vms, ...disks, ...zdbs, ...qsfs]), ...publicIps]);
    checkName("name", name);
    return blocks;
  }

  /** Returns the VMs' blocks with the seeds and addresses that the library supplies. */
  private joinNetwork(blocks: Record<string, unknown>[]): Record<string, unknown>[] {
    const { node, network, vms = [] } = this.props;
    if (!network || !vms.length) return blocks;
    // The instances of one resource cannot be made to wait for each other, so each gets its address beforehand.
    const isFleet = this.repetition.key && !network.repetition.key;
    const hostNumbers = vms.map((vm, i) => (isFleet && vm.ip === undefined ? this.hostNumber(i) : undefined));
    const rivals = network.join({
      deployment: this,
      node,
      usesMycelium: vms.some(usesMycelium),
      ips: vms.flatMap((vm) => literal(vm.ip) ?? []),
      hostNumbers: hostNumbers.filter((number) => number !== undefined),
    });
    if (rivals.length) this.dependsOn = [...(this.dependsOn ?? []), ...rivals.map(dependable)];
    return blocks.map((block, i) => ({
      ...block,
      ip: hostNumbers[i] ? network.addressOn(node, hostNumbers[i]) : block.ip,
      myceliumIpSeed:
        block.myceliumIpSeed ?? (usesMycelium(vms[i]) ? call("substr", this.secret(i), 0, 12) : undefined),
    }));
  }

  /** It depends on nothing that changes when other machines or fleets come and go. */
  private hostNumber(position: number): Expression {
    const { key, variable } = this.repetition;
    const start = parseInt(sha256(`${this.friendlyUniqueId} ${position}`).slice(0, 6), 16);
    const step = variable === "count" ? key : call("parseint", call("substr", call("sha256", key), 0, 6), 16);
    return operator(FIXED_HOST_NUMBERS.first, "+", operator(operator(start, "+", step), "%", FIXED_HOST_NUMBERS.count));
  }

  private outputsOf(list: "vms" | "zdbs" | "qsfs", which: string | number): (name: string) => Expression {
    const position = this.positionOf(list, which);
    return (name) => this.get(`${list}[${position}].${name}`);
  }

  private positionOf(list: "vms" | "zdbs" | "qsfs", which: string | number): number {
    const names = (this.props[list] ?? []).map(({ name }) => name);
    const position = typeof which === "number" ? which : names.indexOf(which);
    if (position in names) return position;
    return within(this, () =>
      refuse(`${list} has no ${show(which)}. It has ${names.map(show).join(", ") || "nothing"}.`),
    );
  }
}

/**
 * A VM of a deployment, as a host. A `GridVm` is one, and a `GridDeployment` gives one for each of its VMs.
 *
 * @example
 * ```ts
 * const vm = { name: "web", memory: 512, mycelium: true, sshPublicKeyPath: "id.pub" };
 * const web = new GridDeployment(stack, "site", { network, node: 1, vms: [vm] }).host("web");
 * new RemoteCommand(stack, "hello", { host: web, inline: [`echo ${web.outputs.ip} >/root/private-ip`] });
 * ```
 */
export abstract class GridHost extends BaseHost {
  /** The deployment that holds the VM. */
  public abstract readonly deployment: GridDeployment;
  public readonly ssh?: SshOptions;
  /** Why the address might be empty. */
  public readonly emptyAddressHint?: string;
  /** Whether steps wait for cloud-init. */
  public readonly waitForCloudInit: boolean;
  /** The files that a micro VM gets anew at each boot. */
  public readonly rewrittenAtBoot: readonly string[];
  /** The machines that an apply makes take their first turn together. */
  public readonly makesMachines = true;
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
    this.waitForCloudInit = vm.waitForCloudInit ?? true;
    const image = within(this, () => imageOf(vm));
    this.rewrittenAtBoot = image.fullVm ? [] : WRITTEN_AT_BOOT;
    declareLacks(this, (need) => lackOf(image, need));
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

class DeployedVm extends GridHost {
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
    finishHost(this, vm);
  }
}
