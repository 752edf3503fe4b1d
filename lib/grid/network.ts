import { Lazy, TerraformStack, Token } from "cdktf";
import type { Construct } from "constructs";
import { refuse, show, within } from "../errors";
import { checkProps } from "../props/check";
import { type Expression, wholeToken } from "../terraform/expression";
import { call, lazily, letting, mapFrom, operator } from "../terraform/functions";
import { addPrecondition, literally, type MetaArguments } from "../terraform/meta-arguments";
import { ifIndependent } from "../terraform/references";
import { literal, text } from "../terraform/text";
import { gridArguments, GridResource } from "./resource";
import { checkHex, checkIpRange, checkName, checkRange, isKnown, knownItems } from "./rules";

/** A private network across nodes. */
export interface GridNetworkProps extends MetaArguments {
  /** Letters, digits and `_`, at most 36. It must be unique in the stack, and for the account on each node. */
  readonly name: string;

  /** A /16, such as `10.1.0.0/16`. Each node gets a /24 of it. A new one replaces the deployments that have VMs on it. */
  readonly ipRange: string;

  /**
   * Nodes to span. The node of every VM on the network joins by itself.
   *
   * @default - only the VMs' nodes
   */
  readonly nodes?: readonly number[];

  /**
   * A note for people.
   *
   * @default - none
   */
  readonly description?: string;

  /**
   * Whether to add a WireGuard access point, whose configuration is `accessWgConfig`.
   *
   * @default false
   */
  readonly addWgAccess?: boolean;

  /**
   * Mycelium keys of 64 hex digits, by node.
   *
   * @default - a secret key, made once, for each node where a VM uses Mycelium
   */
  readonly myceliumKeys?: Readonly<Record<string, string>>;

  /**
   * The /24 of each node, by node.
   *
   * @default - chosen by the provider
   */
  readonly nodesIpRange?: Readonly<Record<string, string>>;

  /**
   * A label for the contract. The provider accepts it, and does not pass it on.
   *
   * @default "Network"
   */
  readonly solutionType?: string;
}

/**
 * A deployment with VMs on a network.
 *
 * @internal
 */
export interface Member {
  readonly deployment: GridResource;
  readonly node: number;
  readonly usesMycelium: boolean;
  /** Addresses that the user gave. */
  readonly ips: readonly string[];
  /** The last numbers of the addresses that the library gave. */
  readonly hostNumbers: readonly Expression[];
}

const MOST_NODES = 253;

/**
 * A `grid_network`. From `cdktf-provision/grid`.
 *
 * @example
 * ```ts
 * new GridNetwork(stack, "net", { name: "net", ipRange: "10.1.0.0/16" });
 * ```
 */
export class GridNetwork extends GridResource {
  /** @internal */
  public readonly props: GridNetworkProps;
  private readonly members: Member[] = [];
  private generatedKeys?: Expression;

  public constructor(scope: Construct, id: string, props: GridNetworkProps) {
    super(scope, id, "grid_network", props);
    checkProps(this, "GridNetworkProps", props);
    this.props = props;
    within(this, () => {
      checkName("name", props.name);
      checkIpRange(props.ipRange);
      knownItems(props.nodes).forEach((node) => checkRange("a node", node, 1));
      for (const [node, key] of this.givenKeys) checkHex(`the Mycelium key of node ${node}`, key, 64);
    });
    if (literal(props.name) === undefined) this.checkNameWhenKnown();
    this.node.addValidation({ validate: () => this.mistakes() });
  }

  /** The network's name. What uses it waits for the network. */
  public get name(): string {
    return this.get("name").toString();
  }

  /** The configuration for `wg-quick`, as a sensitive value. It changes with every update of the network. */
  public get accessWgConfig(): string {
    if (!this.props.addWgAccess) within(this, () => refuse("there is no WireGuard access. Set addWgAccess: true."));
    return call("sensitive", this.get("access_wg_config")).toString();
  }

  /** The WireGuard client's range. */
  public get externalIp(): string {
    return this.get("external_ip").toString();
  }

  /** The WireGuard client's private key, as a sensitive value. */
  public get externalSk(): string {
    return call("sensitive", this.get("external_sk")).toString();
  }

  /** The node through which WireGuard clients come in. */
  public get publicNodeId(): number {
    return Token.asNumber(this.get("public_node_id"));
  }

  /** The network's contract on each node. */
  public get nodeDeploymentId(): Record<string, number> {
    return Token.asNumberMap(this.get("node_deployment_id"));
  }

  /** The /24 of each node. */
  public get nodesIpRange(): Record<string, string> {
    return Token.asStringMap(this.get("nodes_ip_range"));
  }

  /**
   * What `replace_triggered_by` takes to follow the range. The provider would update it and leave the VMs stranded.
   *
   * @internal
   */
  public get ipRangeTrigger(): string {
    const instance = { count: "[count.index]", each: "[each.key]", one: "" }[this.repetition.variable ?? "one"];
    return Lazy.stringValue({
      produce: () => `${this.terraformResourceType}.${this.friendlyUniqueId}${instance}.ip_range`,
    });
  }

  /** @internal */
  public addressOn(node: number, hostNumber: Expression): string {
    return call(
      "cidrhost",
      this.lookUp("nodes_ip_range", call("tostring", node), () => this.nodes),
      hostNumber,
    ).toString();
  }

  /**
   * Returns the deployments that must be made first, because at the same time they could be given the same address.
   *
   * @internal
   */
  public join(member: Member): GridResource[] {
    const { deployment, node, ips } = member;
    if (TerraformStack.of(deployment) !== TerraformStack.of(this)) {
      refuse(
        `network ${this.node.path} is in another stack, where the provider keeps its subnets. Put both in one stack.`,
      );
    }
    if (this.repetition.key && (deployment.count !== this.count || deployment.forEach !== this.forEach)) {
      refuse(`network ${this.node.path} is repeated. Give this the same count or forEach.`);
    }
    if (["ygg", "pub", "mycelium"].includes(this.props.name)) {
      refuse(`no VM can join a network named ${show(this.props.name)}. Rename the network.`);
    }
    const taken = [...this.members.flatMap((other) => other.ips), ...ips];
    const twice = taken.find((ip, i) => taken.indexOf(ip) < i);
    if (twice) refuse(`ip ${show(twice)} is given to two VMs. Change one.`);

    if (member.usesMycelium) this.generatedKeys ??= this.generateKeys();
    if (member.hostNumbers.length && !this.members.some((other) => other.hostNumbers.length)) this.checkHostNumbers();
    const rivals = this.members.filter((other) => !isKnown(node) || !isKnown(other.node) || other.node === node);
    this.members.push(member);
    return rivals.map((other) => other.deployment);
  }

  /** @internal */
  protected override synthesizeAttributes(): Record<string, unknown> {
    const { name, ipRange, description, addWgAccess, solutionType, nodesIpRange, myceliumKeys } = this.props;
    const given = myceliumKeys && call("sensitive", myceliumKeys);
    return {
      ...gridArguments({ name, ipRange, description, addWgAccess, solutionType }),
      nodes: this.nodes,
      nodes_ip_range: literally(nodesIpRange),
      mycelium_keys: this.generatedKeys ? call("merge", this.generatedKeys, given ?? {}) : given,
    };
  }

  private get givenKeys(): [string, string][] {
    const { myceliumKeys = {} } = this.props;
    return wholeToken(myceliumKeys) ? [] : Object.entries(myceliumKeys);
  }

  /** All the nodes, if all are known. */
  private get knownNodes(): number[] | undefined {
    const { nodes = [] } = this.props;
    const all = [...nodes, ...this.members.map(({ node }) => node)];
    return !Token.isUnresolved(nodes) && all.every(isKnown) ? [...new Set(all)] : undefined;
  }

  private get nodes(): number[] | Expression {
    return (
      this.knownNodes ??
      call("distinct", call("flatten", [this.props.nodes ?? [], this.ofMembers(({ node }) => [node])]))
    );
  }

  /** One flat list of what `pick` gives for every instance of every member. */
  private ofMembers(pick: (member: Member) => unknown[]): Expression {
    const each = (member: Member): unknown =>
      this.repetition.key ? pick(member) : member.deployment.repetition.list(pick(member));
    return call("flatten", this.members.filter((member) => pick(member).length).map(each));
  }

  private generateKeys(): Expression {
    const nodes = lazily(() =>
      call(
        "distinct",
        this.ofMembers(({ node, usesMycelium }) => (usesMycelium ? [node] : [])),
      ),
    );
    return mapFrom(nodes, (node) => [node, this.secret(node)]);
  }

  private checkHostNumbers(): void {
    const places = lazily(() =>
      this.ofMembers(({ node, hostNumbers }) => hostNumbers.map((number) => call("join", ".", [node, number]))),
    );
    const message = text`${this.node.path}: two VMs of fleets on one node would get the same private IP, which follows from the construct's id and the key. Give the new one another id or key, or its fleet an ip.`;
    addPrecondition(this, areDistinct(places), message);
  }

  /** A name that comes from a resource is left out: that could close a cycle. */
  private checkNameWhenKnown(): void {
    const names = lazily(() =>
      this.networksInStack.map(({ repetition, props }) => {
        const each = repetition.list(props.name);
        return ifIndependent([each], each, []);
      }),
    );
    const message = text`${this.node.path}: two networks have the same name, so each would get the other's subnets. Rename one.`;
    addPrecondition(this, areDistinct(call("flatten", names)), message);
  }

  private get networksInStack(): GridNetwork[] {
    return this.cdktfStack.node.findAll().filter((each) => each instanceof GridNetwork);
  }

  private mistakes(): string[] {
    return [...this.nameMistakes(), ...this.nodeMistakes()];
  }

  /** The provider keeps every network's subnets in one file, by name alone. */
  private nameMistakes(): string[] {
    const { name } = this.props;
    const namesake = this.networksInStack.find((other) => other !== this && other.props.name === name);
    if (namesake) {
      return [
        `name ${show(name)} is also that of ${namesake.node.path}, so each would get the other's subnets. Rename one.`,
      ];
    }
    // A count that only Terraform knows may be a switch between none and one.
    const { count, for_each: each } = this.repetition.metaArguments as { count?: number; for_each?: unknown };
    const areSeveral = each !== undefined || (isKnown(count) && count > 1);
    return areSeveral && literal(name) !== undefined
      ? [`name ${show(name)} is the same for every instance. Put the index or the key in it.`]
      : [];
  }

  private nodeMistakes(): string[] {
    const nodes = this.knownNodes;
    if (!nodes) return [];
    const strays = this.givenKeys
      .map(([node]) => node)
      .filter((node) => literal(node) !== undefined && !nodes.map(String).includes(node));
    return [
      ...(nodes.length ? [] : ["the network has no nodes. Give nodes, or put a VM on it."]),
      ...(nodes.length > MOST_NODES
        ? [`the network has ${nodes.length} nodes, but subnets for only ${MOST_NODES}. Split it.`]
        : []),
      ...strays.map(
        (node) =>
          `myceliumKeys has a key for ${show(node)}, which is not one of the nodes ${nodes.join(", ")}. Remove it.`,
      ),
    ];
  }
}

function areDistinct(list: Expression): Expression {
  return letting(list, (all) => operator(call("length", call("distinct", all)), "==", call("length", all)));
}
