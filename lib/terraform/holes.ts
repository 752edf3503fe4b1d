import type { IResolveContext } from "cdktf";
import { type Asset, assetOf } from "./assets";
import { Expression } from "./expression";
import { call } from "./functions";

/** The expressions of a text whose literal parts go into an asset. Each is written and computed once, however often it is used. */
export class Holes {
  public readonly values: Expression[] = [];
  private readonly numbers = new Map<string, number>();

  /** Text that is built at synth, with its holes. */
  public static with(build: (holes: Holes) => Expression): Expression {
    return new Expression((context) => build(new Holes(context)).render(context));
  }

  private constructor(public readonly context: IResolveContext) {}

  /** Its place among the values, from 1. */
  public numberOf(value: Expression): number {
    const source = value.render(this.context);
    if (!this.numbers.has(source)) {
      this.numbers.set(source, this.values.push(new Expression(() => source, value.isWord)));
    }
    return this.numbers.get(source)!;
  }
}

/** The pieces, joined by Terraform's `format`. Its pattern is an asset, whose text `read` gives. */
export function formatted(pieces: readonly (string | Expression)[], read: (asset: Asset) => Expression): Expression {
  return Holes.with((holes) => {
    const pattern = pieces.map((piece) =>
      typeof piece === "string" ? piece.replaceAll("%", "%%") : `%[${holes.numberOf(piece)}]s`,
    );
    return call("format", read(assetOf(pattern.join(""))), ...holes.values);
  });
}
