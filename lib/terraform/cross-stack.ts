import { type TerraformElement, TerraformOutput, type TerraformRemoteState, TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { Expression, withContext } from "./expression";
import { element } from "./functions";
import { idFor } from "./ids";
import type { Repetition } from "./repetition";

/**
 * This machine's value, which only the stack of `scope` can compute. Another stack reads it from an output, which has that
 * value alone, and nothing of what it was made from.
 *
 * @param name - Tells it from the scope's other values.
 */
export function inItsStack(scope: IConstruct, name: string, machines: Repetition, value: Expression): Expression {
  return new Expression((context) => {
    const [home, reader] = [TerraformStack.of(scope), TerraformStack.of(context.scope)];
    if (home === reader) return value.render(context);
    const id = idFor("cross-stack-output", `${scope.node.path} ${name}`);
    const state = stateOf(home, reader);
    const output =
      home.node.tryFindChild(id) ?? new TerraformOutput(home, id, { value: machines.map(value), sensitive: true });
    return element(state.get((output as TerraformOutput).friendlyUniqueId), machines.key ?? 0).render(context);
  });
}

/** A token for `depends_on`, which can name nothing inside another stack. There it is that stack's state. */
export function awaitable(resource: TerraformElement, fqn: string): string {
  return new Expression((context) => {
    const reader = TerraformStack.of(context.scope);
    const address = reader === resource.cdktfStack ? fqn : stateOf(resource.cdktfStack, reader).fqn;
    return withContext(context, { suppressBraces: true }, () => context.resolve(address) as string);
  }).toString();
}

function stateOf(home: TerraformStack, reader: TerraformStack): TerraformRemoteState {
  reader.addDependency(home);
  return reader.registerIncomingCrossStackReference(home);
}
