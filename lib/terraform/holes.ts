import type { IResolveContext } from "cdktf";
import { Expression } from "./expression";
import type { Text } from "./text";

/** The expressions of a text whose literal parts go into an asset. Each is written and computed once, however often it is used. */
export class Holes {
  public readonly values: Expression[] = [];
  private readonly numbers = new Map<string, number>();

  /** Text that is built at synth, with its holes. */
  public static with(build: (holes: Holes) => Text | Expression): Expression {
    return new Expression((context) => {
      const built = build(new Holes(context));
      return (built instanceof Expression ? built : built.expression).render(context);
    });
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
