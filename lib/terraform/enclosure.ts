import type { IConstruct } from "constructs";
import { AssetText } from "./assets";
import { Expression, valueOf } from "./expression";
import type { Text } from "./text";

const enclosures = new WeakMap<IConstruct, Enclosure>();
let rendering: Enclosure | undefined;

/**
 * Constructs whose work is all done by one resource. A value that waits for one of them would make that resource wait for
 * itself. So it waits only where it is used outside.
 */
export class Enclosure {
  public static around(construct: IConstruct | undefined): Enclosure | undefined {
    return construct && enclosures.get(construct);
  }

  public add(construct: IConstruct): void {
    enclosures.set(construct, this);
  }

  /** `value` outside, and `otherwise` inside. */
  public outside(value: unknown, otherwise: unknown): Expression {
    return new Expression((context) => {
      if (rendering === this) return valueOf(otherwise).render(context);
      // In depends_on, an address must stand alone.
      const isAddress = context.suppressBraces && typeof value === "string";
      return isAddress ? (context.resolve(value) as string) : valueOf(value).render(context);
    });
  }

  public inside(value: Expression): Expression {
    return new Expression((context) => whileRendering(this, () => value.render(context)), value.isWord);
  }

  public insideText(value: Text): Text {
    return value.map(
      (literal) => literal,
      (part) => (part instanceof AssetText ? part : this.inside(part)),
    );
  }
}

/** For work that renders other resources than the one in hand. */
export function outsideAnyEnclosure<Result>(work: () => Result): Result {
  return whileRendering(undefined, work);
}

function whileRendering<Result>(enclosure: Enclosure | undefined, render: () => Result): Result {
  const before = rendering;
  rendering = enclosure;
  try {
    return render();
  } finally {
    rendering = before;
  }
}
