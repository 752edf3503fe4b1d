import { Token } from "cdktf";
import type { Construct } from "constructs";
import { refuse, show, within } from "../errors";
import { checkProps } from "../props/check";
import { valueOf } from "../terraform/expression";
import { element } from "../terraform/functions";
import type { MetaArguments } from "../terraform/meta-arguments";
import { literal } from "../terraform/text";
import { GridProvider } from "./provider";
import { gridArguments, GridResource } from "./resource";
import { checkRange, knownItems } from "./rules";

/** What one node must have. A request that needs no Yggdrasil, WireGuard or public feature gets a "light" node. */
export interface GridRequest {
  /** Names the node that is chosen. */
  readonly name: string;

  /**
   * Virtual CPUs. The provider accepts this, and does not look at it.
   *
   * @default - any
   */
  readonly cru?: number;

  /**
   * Memory, in MB.
   *
   * @default - any
   */
  readonly mru?: number;

  /**
   * SSD space, in MB.
   *
   * @default - any
   */
  readonly sru?: number;

  /**
   * Hard disk space, in MB.
   *
   * @default - any
   */
  readonly hru?: number;

  /**
   * The farm to choose from.
   *
   * @default - any
   */
  readonly farmId?: number;

  /**
   * Free public IPv4 addresses.
   *
   * @default 0
   */
  readonly publicIpsCount?: number;

  /**
   * Whether the node needs a public configuration with a domain.
   *
   * @default false
   */
  readonly publicConfig?: boolean;

  /**
   * Whether the node must be certified.
   *
   * @default false
   */
  readonly certified?: boolean;

  /**
   * Whether the node must be rentable.
   *
   * @default false
   */
  readonly dedicated?: boolean;

  /**
   * Whether the node must differ from those of the other requests.
   *
   * @default false
   */
  readonly distinct?: boolean;

  /**
   * Nodes not to choose.
   *
   * @default - none
   */
  readonly nodeExclude?: readonly number[];

  /**
   * Whether the node must support planetary addresses. A light node drops them without a word.
   *
   * @default true
   */
  readonly yggdrasil?: boolean;

  /**
   * Whether the node must support WireGuard.
   *
   * @default true
   */
  readonly wireguard?: boolean;
}

/** The nodes to find. */
export interface GridSchedulerProps extends MetaArguments {
  /** One request for each node. A request keeps its node once it has one, even if it is edited. */
  readonly requests: readonly GridRequest[];
}

/**
 * A `grid_scheduler`, which chooses nodes. From `cdktf-provision/grid`.
 *
 * @example
 * ```ts
 * const scheduler = new GridScheduler(stack, "scheduler", { requests: [{ name: "web", mru: 1024 }] });
 * new GridVm(stack, "vm", { network, node: scheduler.nodeFor("web"), name: "web", memory: 1024 });
 * ```
 */
export class GridScheduler extends GridResource {
  private readonly requests: readonly GridRequest[];

  public constructor(scope: Construct, id: string, props: GridSchedulerProps) {
    super(scope, id, "grid_scheduler", props);
    checkProps(this, "GridSchedulerProps", props);
    this.requests = props.requests;
    this.node.addValidation({ validate: () => this.checkProvider() });
    within(this, () => {
      if (!props.requests?.length) refuse("requests is empty. Give at least one.");
      props.requests.forEach((request, i) => {
        if (!request.name) refuse(`requests[${i}] has no name. Give one.`);
        if (this.names.indexOf(request.name) < i) {
          refuse(`request name ${show(request.name)} is given twice. Rename one.`);
        }
        for (const key of ["cru", "mru", "sru", "hru", "farmId", "publicIpsCount"] as const) {
          checkRange(`requests[${i}].${key}`, request[key] ?? 0, 0);
        }
        knownItems(request.nodeExclude).forEach((node) => checkRange(`a node in requests[${i}].nodeExclude`, node, 1));
      });
    });
  }

  /** The chosen nodes, in the order of the requests. */
  public get nodes(): number[] {
    return Token.asNumberList(valueOf(this.names.map((name) => this.nodeFor(name))));
  }

  /** The chosen nodes, by the names of the requests. */
  public get nodesByName(): Record<string, number> {
    return Token.asNumberMap(this.get("nodes"));
  }

  /** The node that was chosen for a request. The name may be a token, such as an iterator's key. */
  public nodeFor(name: string): number {
    const areKnown = [name, ...this.names].every((each) => literal(each) !== undefined);
    if (areKnown && !this.names.includes(name)) {
      within(this, () => refuse(`there is no request ${show(name)}. Use one of ${this.names.map(show).join(", ")}.`));
    }
    return Token.asNumber(this.lookUp("nodes", name, () => valueOf(this.names)));
  }

  /** The node that was chosen for the request at an index. The index may be a token, such as a count's. */
  public nodeAt(index: number): number {
    within(this, () => checkRange("the index of the request", index, 0, this.requests.length - 1));
    return this.nodeFor(element(this.names, index).toString());
  }

  private checkProvider(): string[] {
    const isTooOld = this.cdktfStack.node
      .findAll()
      .some((each) => each instanceof GridProvider && each.hasOldScheduler);
    return isTooOld
      ? [
          "version 1.11.2-dev of the provider refuses a request's yggdrasil and wireguard. Give GridProvider a later version, or name the nodes yourself.",
        ]
      : [];
  }

  private get names(): string[] {
    return this.requests.map(({ name }) => name);
  }

  /** @internal */
  protected override synthesizeAttributes(): Record<string, unknown> {
    const withDefaults = (request: GridRequest): GridRequest => ({
      ...request,
      yggdrasil: request.yggdrasil ?? true,
      wireguard: request.wireguard ?? true,
    });
    return gridArguments({ requests: this.requests.map(withDefaults) });
  }
}
