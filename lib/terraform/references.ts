import {
  DefaultTokenResolver,
  type IResolveContext,
  StringConcat,
  TerraformElement,
  TerraformStack,
  Tokenization,
} from "cdktf";
import { Expression, valueOf } from "./expression";
import { StackFact } from "./facts";
import { referencesIn, templateSource } from "./syntax";

/** Referring to these adds no edge to a resource. */
const INDEPENDENT = ["var", "each", "count", "key", "val", "path", "terraform"];

/** A plan leaves their results unknown. */
const IMPURE_CALL = /\b(timestamp|uuid|bcrypt)\(/;

/** `expression` if the operands refer to no resource, module or data source, so that it cannot close a cycle. */
export function ifIndependent(operands: Expression[], expression: Expression, otherwise: unknown): Expression {
  return new Expression((context) => {
    const chosen = operands.every((operand) => isIndependent(operand, context)) ? expression : valueOf(otherwise);
    return chosen.render(context);
  });
}

/** `expression` if every plan knows the operand: it refers to no resource or module, not even through a data source. */
export function ifKnownAtPlan(operand: Expression, expression: Expression, otherwise: unknown): Expression {
  return new Expression((context) => {
    const sources = sourcesBehind(operand, ["local", "data"], context);
    const isKnown = sources !== undefined && !sources.some((source) => IMPURE_CALL.test(source));
    return (isKnown ? expression : valueOf(otherwise)).render(context);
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
  return sourcesBehind(expression, ["local"], context) !== undefined;
}

/** Its source, and that of the blocks that it reaches through the given roots. Nothing if it reaches any other block. */
function sourcesBehind(expression: Expression, through: string[], context: IResolveContext): string[] | undefined {
  const sources = new Set([expression.render(context)]);
  for (const source of sources) {
    for (const [root, name] of referencesIn(source).filter(([each]) => !INDEPENDENT.includes(each))) {
      const block = through.includes(root) ? blockOf(root, name, context) : undefined;
      if (block === undefined) return undefined;
      sourcesIn(context.resolve(block)).forEach((each) => sources.add(each));
    }
  }
  return [...sources];
}

/** A local's value, or a data source's body. It asks the one construct, since the stack may be being resolved. */
function blockOf(root: string, name: string, context: IResolveContext): unknown {
  const path = [root === "local" ? "locals" : root, ...name.split(".")];
  return TerraformStack.of(context.scope)
    .node.findAll()
    .filter((child) => child instanceof TerraformElement)
    .filter((element) => element.friendlyUniqueId === path.at(-1))
    .map((element) => path.reduce((json, key) => (json as Blocks | undefined)?.[key], element.toTerraform() as unknown))
    .find((block) => block !== undefined);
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
    for (const reference of sourcesIn(blocks.of(stack)[type]?.[name]).flatMap(referencesIn)) {
      found.add(reference.join("."));
    }
  }
  return found;
}

/** The expressions in a block's JSON. Those of `depends_on` are bare, and the others are templates. */
function sourcesIn(block: unknown): string[] {
  const named = (block as { depends_on?: string[] } | null | undefined)?.depends_on;
  return [...stringsIn(named), ...stringsIn(block).map(templateSource)];
}

function stringsIn(json: unknown): string[] {
  if (typeof json === "string") return [json];
  return typeof json === "object" && json !== null ? Object.values(json).flatMap(stringsIn) : [];
}
