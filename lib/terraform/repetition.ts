import { type ITerraformIterator, TerraformCount, Token } from "cdktf";
import { refuse, show } from "../errors";
import { Expression, hcl, raw, valueOf } from "./expression";
import { claimForMachines, collectionOf, type Items } from "./items";
import { Text, text } from "./text";

/** How a resource or a host is repeated. Give at most one of the two. */
export interface Repeatable {
  /**
   * Makes this many.
   *
   * @default - one
   */
  readonly count?: number | TerraformCount;

  /**
   * Makes one per item of the iterator.
   *
   * @default - one
   */
  readonly forEach?: ITerraformIterator;
}

/** Terraform's `range` goes no further. */
const MAX_COUNT = 1024;
const FIRST = raw("0");

/**
 * The instances of a resource: one, one per machine of a fleet, or a selection of those.
 *
 * Users' expressions say `count.index` or `each.key` for "this machine". Where the resource is repeated in another way,
 * a `for` with a variable named `count` or `each` gives those words their meaning back.
 */
export class Repetition {
  public static readonly ONCE = new Repetition({});

  public static of({ count, forEach }: Repeatable): Repetition {
    if (count !== undefined && forEach !== undefined) refuse("count and forEach are both given. Keep one of them.");
    if (forEach !== undefined) {
      const collection = collectionOf(forEach, "forEach");
      claimForMachines(forEach);
      const members = hcl`{for k, v in ${collection} : k => v}`;
      return new Repetition({ for_each: collection }, { variable: "each", members });
    }
    if (count === undefined) return Repetition.ONCE;
    const size = TerraformCount.isTerraformCount(count) ? count.toTerraform() : count;
    if (!Token.isUnresolved(size) && !(Number.isInteger(size) && size >= 0 && size <= MAX_COUNT)) {
      refuse(`count is ${show(size)}. Give a whole number from 0 to ${MAX_COUNT}.`);
    }
    return new Repetition({ count: size }, { variable: "count", members: hcl`range(${size})` });
  }

  /** One instance for each entry of a map that is not a fleet. */
  public static over(map: Expression): Repetition {
    return new Repetition({ for_each: map }, undefined, undefined, raw("each.key"));
  }

  private constructor(
    public readonly metaArguments: { count?: unknown; for_each?: unknown },
    private readonly fleet?: { variable: "count" | "each"; members: Expression },
    /** Makes an expression about "this machine" valid inside a resource that is repeated this way. */
    public readonly bind: (value: Expression) => Expression = (value) => value,
    private readonly instanceKey: Expression | undefined = fleet && machineKey(fleet.variable),
  ) {}

  /** `count` or `each` for a fleet. */
  public get variable(): "count" | "each" | undefined {
    return this.fleet?.variable;
  }

  /** This machine's index or key. */
  public get key(): Expression | undefined {
    return this.fleet && machineKey(this.fleet.variable);
  }

  /** For `over`: the value of this instance's entry. */
  public get value(): Expression {
    return raw("each.value");
  }

  /** This machine's position in the fleet. Keys are counted in sorted order. */
  public get index(): Expression {
    if (this.fleet?.variable === "each") return hcl`index(keys(${this.fleet.members}), each.key)`;
    return this.key ?? FIRST;
  }

  /** This machine's instance of a resource, or element of a `collect`, that is repeated this way. */
  public here(repeated: unknown): Expression {
    return this.instanceKey ? hcl`${repeated}[${this.instanceKey}]` : valueOf(repeated);
  }

  /** What follows a resource's address to name this machine's instance on a command line. */
  public get addressSuffix(): Text {
    if (!this.instanceKey) return text``;
    if (this.instanceKey === FIRST) return text`[0]`;
    const key = this.metaArguments.for_each === undefined ? this.instanceKey : hcl`tostring(${this.instanceKey})`;
    return text`[${hcl`jsonencode(${key})`}]`;
  }

  /** `value` for every machine, in the form that `here` reads: a list, a map, or the one value. */
  public collect(value: unknown): Expression {
    if (!this.fleet) return valueOf(value);
    return this.fleet.variable === "count" ? this.list(value) : this.map(value);
  }

  public list(value: unknown): Expression {
    if (!this.fleet) return hcl`[${value}]`;
    return hcl`[for member, of in ${this.fleet.members} : ${this.forMember(value)}]`;
  }

  public map(value: unknown, condition: unknown = true): Expression {
    const members = this.fleet?.members ?? raw("[0]");
    return hcl`{for member, of in ${members} : member => ${this.forMember(value)} if ${this.forMember(condition)}}`;
  }

  /** The same machines, but as a collection even if there is only one. */
  public get collected(): Repetition {
    return this.fleet ? this : new Repetition({ count: 1 }, undefined, undefined, FIRST);
  }

  /** Whether this machine's instance of a `collected` resource exists. A refresh may find none. */
  public exists(repeated: unknown): Expression {
    if (this.metaArguments.for_each === undefined) return hcl`(${this.instanceKey} < length(${repeated}))`;
    return hcl`contains(keys(${repeated}), tostring(${this.instanceKey}))`;
  }

  /** For a selection of a fleet: whether this machine of the whole fleet is in it. */
  public get includesThisMachine(): Expression {
    return hcl`contains(keys(${this.fleet!.members}), tostring(${this.key}))`;
  }

  /** The machines for which `condition` holds. It must be known at plan. */
  public where(condition: Expression): Repetition {
    if (!this.fleet) return new Repetition({ count: hcl`${condition} ? 1 : 0` }, undefined, undefined, FIRST);
    return this.subset(this.map(raw("of"), condition));
  }

  /** One machine, or none while the fleet is empty. Terraform refuses a key that the fleet does not have. */
  public only(key: unknown): Repetition {
    const { members } = this.fleet!;
    return this.subset(hcl`{for k in (length(${members}) > 0 ? [${key}] : []) : k => ${members}[k]}`);
  }

  /** One instance per item on each machine. Expressions may then use the item's tokens too. */
  public times(items: Items): Repetition {
    const { fleet } = this;
    if (!fleet) {
      const bind = (value: Expression): Expression => items.at(raw("each.key"), raw("each.value"), value);
      return new Repetition({ for_each: items.all }, undefined, bind, items.key);
    }
    // Each instance is handed its machine and its item: looking them up would take time for all the others.
    const key = hcl`join("/", [urlencode(${this.key}), ${items.key}])`;
    const machine = binding(fleet.variable, raw("member"), raw("of"));
    const pair = { machine, key: items.key, value: items.value };
    const pairs = this.list(hcl`{for k, pair in ${items.map([key, pair])} : pair[0] => pair[1]}`);
    const bind = (value: Expression): Expression => {
      const body = items.at(raw("pair.key"), raw("pair.value"), value);
      return hcl`[for pair in [each.value] : [for ${raw(fleet.variable)} in [pair.machine] : ${body}][0]][0]`;
    };
    return new Repetition({ for_each: hcl`merge(${pairs}...)` }, fleet, bind, key);
  }

  private subset(members: Expression): Repetition {
    const { variable } = this.fleet!;
    const bind = (value: Expression): Expression =>
      variable === "each" ? value : hcl`[for count in [{index = each.value}] : ${value}][0]`;
    return new Repetition({ for_each: members }, { variable, members }, bind);
  }

  private forMember(value: unknown): Expression {
    if (!this.fleet || typeof value === "boolean") return valueOf(value);
    const { variable } = this.fleet;
    return hcl`[for ${raw(variable)} in [${binding(variable, raw("member"), raw("of"))}] : ${value}][0]`;
  }
}

function machineKey(variable: "count" | "each"): Expression {
  return raw(variable === "count" ? "count.index" : "each.key");
}

function binding(variable: "count" | "each", key: Expression, value: Expression): Expression {
  return variable === "count" ? hcl`{index = ${value}}` : hcl`{key = ${key}, value = ${value}}`;
}
