import {
  type IResolvable,
  type IResolveContext,
  type ITerraformIterator,
  TerraformIterator,
  Tokenization,
} from "cdktf";
import { refuse, show } from "../errors";
import { Expression, hcl, raw, valueOf, withContext } from "./expression";

// CDKTF writes every iterator's key as `each.key`. For a file per item on each machine of a fleet there are two
// iterators at once. The item's is rendered as the `key` and `val` of a `for`; the machine's stays `each`.

let rendering: ITerraformIterator | undefined;

/** The items of an iterator, which only Terraform knows. */
export class Items {
  /** The items as a map. A set's elements are their own keys. */
  public readonly all: Expression;

  public constructor(private readonly iterator: ITerraformIterator) {
    this.all = hcl`{for k, v in ${collectionOf(iterator, "the list")} : k => v}`;
  }

  /** The key of the current item, inside `map` or `at`. */
  public get key(): Expression {
    return raw("key");
  }

  /** The current item, inside `map` or `at`. */
  public get value(): Expression {
    return raw("val");
  }

  /** A map from each item's key to `value`, in which the iterator's tokens mean that item. */
  public map(value: unknown): Expression {
    return hcl`{for key, val in ${this.all} : key => ${this.inside(value)}}`;
  }

  /** `value` for one item. */
  public at(key: Expression, item: Expression, value: unknown): Expression {
    return hcl`[for key, val in {(${key}) = ${item}} : ${this.inside(value)}][0]`;
  }

  private inside(value: unknown): Expression {
    const body = valueOf(value);
    return new Expression((context) => renderWith(this.iterator, () => body.render(context), context));
  }
}

/** What `for_each` takes for this iterator. */
export function collectionOf(iterator: ITerraformIterator, name: string): Expression {
  const { _getForEachExpression: collection } = (iterator ?? {}) as { _getForEachExpression?: () => unknown };
  if (!collection) {
    refuse(`${name} is ${show(iterator)}. Give a TerraformIterator, such as TerraformIterator.fromList(...).`);
  }
  return ofMachine(collection.call(iterator));
}

/** `value`, in which iterator tokens mean this machine even among the items of `addEach`. */
export function ofMachine(value: unknown): Expression {
  const body = valueOf(value);
  return new Expression((context) =>
    renderWith(undefined, () => body.render(context), context, rendering !== undefined),
  );
}

const OF_A_FLEET = Symbol.for("cdktf-provision/fleet-iterator");

/** Makes the tokens of a fleet's iterator mean "this machine" among the items of `addEach`. */
export function claimForMachines(iterator: ITerraformIterator): void {
  Object.assign(iterator, { [OF_A_FLEET]: true });
}

// A token does not know its iterator, and may be read before there is a host. So each is told, when it is made. Outside
// addEach it resolves as it always did.
for (const name of ["_getKey", "_getValue"]) {
  const sources = TerraformIterator.prototype as unknown as Record<string, (this: ITerraformIterator) => unknown>;
  const original = sources[name];
  sources[name] = function (): unknown {
    const token = original.call(this);
    if (!Tokenization.isResolvable(token)) return token;
    const resolve: IResolvable["resolve"] = token.resolve.bind(token);
    token.resolve = (context): unknown => {
      const isMachine = rendering !== undefined && rendering !== this && OF_A_FLEET in this;
      return renderWith(undefined, (): unknown => resolve(context), context, isMachine);
    };
    return token;
  };
}

function renderWith<T>(
  iterator: ITerraformIterator | undefined,
  render: () => T,
  context: IResolveContext,
  applies = true,
): T {
  if (!applies) return render();
  const outer = rendering;
  rendering = iterator;
  try {
    return withContext(context, { iteratorContext: iterator && "FOR_EXPRESSION" }, render);
  } finally {
    rendering = outer;
  }
}
