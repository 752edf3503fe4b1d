import {
  DefaultTokenResolver,
  type IResolveContext,
  StringConcat,
  TerraformLocal,
  TerraformStack,
  Tokenization,
} from "cdktf";
import { Expression, valueOf } from "./expression";
import { StackFact } from "./facts";
import { referencesIn, templateSource } from "./syntax";

/** Referring to these adds no edge to a resource. */
const INDEPENDENT = ["var", "each", "count", "key", "val", "path", "terraform"];

/** `expression` if the operands refer to no resource, module or data source, so that it cannot close a cycle. */
export function ifIndependent(operands: Expression[], expression: Expression, otherwise: unknown): Expression {
  return new Expression((context) => {
    const chosen = operands.every((operand) => isIndependent(operand, context)) ? expression : valueOf(otherwise);
    return chosen.render(context);
  });
}

/** Whether any of them refers to a resource, a module or a data source. To be asked only at synth. */
export function refersToResources(stack: TerraformStack, operands: Expression[]): boolean {
  if (!operands.length) return false;
  const resolve = (context: IResolveContext): boolean => !operands.every((operand) => isIndependent(operand, context));
  const resolver = new DefaultTokenResolver(new StringConcat());
  return Tokenization.resolve({ resolve, creationStack: [] }, { scope: stack, resolver, preparing: true }) as boolean;
}

function isIndependent(expression: Expression, context: IResolveContext): boolean {
  return referencesIn(expression.render(context)).every(([root, name]) => {
    if (root !== "local") return INDEPENDENT.includes(root);
    const local = TerraformStack.of(context.scope)
      .node.findAll()
      .find((child) => child instanceof TerraformLocal && child.friendlyUniqueId === name) as
      TerraformLocal | undefined;
    const { locals } = (local?.toTerraform() ?? {}) as { locals?: Record<string, unknown> };
    return locals !== undefined && isIndependent(valueOf({ resolve: () => locals[name], creationStack: [] }), context);
  });
}

type Blocks = Record<string, Record<string, unknown> | undefined>;

/** The stack's resources and locals, by the two names that refer to each. To be asked for only at synth. */
const blocks = new StackFact((stack): Blocks => {
  const { resource, locals } = stack.toTerraform() as { resource?: Blocks; locals?: Record<string, unknown> };
  return { ...resource, local: locals };
});

/** The addresses of all that a resource depends on, at any distance. */
export function dependenciesIn(stack: TerraformStack, address: string): Set<string> {
  const found = new Set([address]);
  for (const each of found) {
    const [type, name] = each.split(".");
    const block = blocks.of(stack)[type]?.[name];
    const named = ((block as { depends_on?: string[] } | undefined)?.depends_on ?? []).flatMap(referencesIn);
    for (const reference of [...named, ...stringsIn(block).map(templateSource).flatMap(referencesIn)]) {
      found.add(reference.join("."));
    }
  }
  return found;
}

function stringsIn(json: unknown): string[] {
  if (typeof json === "string") return [json];
  return typeof json === "object" && json !== null ? Object.values(json).flatMap(stringsIn) : [];
}
