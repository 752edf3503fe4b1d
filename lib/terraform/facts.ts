import { TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";

const FACTS = Symbol("cdktf-provision/facts");

/** Something that the library knows about a stack as a whole. All of a stack's facts are in one map, on the stack. */
export class StackFact<T> {
  public constructor(private readonly initial: (stack: TerraformStack) => T) {}

  /** The fact of the stack that holds `scope`, made when it is first asked for. */
  public of(scope: IConstruct): T {
    const stack: TerraformStack & { [FACTS]?: Map<object, unknown> } = TerraformStack.of(scope);
    const facts = (stack[FACTS] ??= new Map<object, unknown>());
    if (!facts.has(this)) facts.set(this, this.initial(stack));
    return facts.get(this) as T;
  }
}
