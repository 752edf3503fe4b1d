import {
  DefaultTokenResolver,
  type IResolveContext,
  StringConcat,
  TerraformElement,
  TerraformStack,
  Tokenization,
} from "cdktf";
import type { IConstruct } from "constructs";
import { Expression, valueOf } from "./expression";
import { StackFact } from "./facts";
import { ModuleStack } from "./module-stack";
import { referencesIn, templateSource } from "./syntax";

/** Referring to these adds no edge to a resource. */
const INDEPENDENT = ["var", "each", "count", "key", "val", "path", "terraform"];

/** A plan leaves their results unknown. */
const IMPURE_CALL = /\b(timestamp|uuid|bcrypt)\(/;

/** `expression` if the operands refer to no resource, module or data source, so that it cannot close a cycle. */
export function ifIndependent(operands: Expression[], expression: Expression, otherwise: unknown): Expression {
  return new Expression((context) => {
    const isIndependent = operands.every((operand) => sourcesBehind(operand, ["local"], INDEPENDENT, context));
    return (isIndependent ? expression : valueOf(otherwise)).render(context);
  });
}

/** `expression` if every plan knows the operand: it refers to no resource or module, not even through a data source. */
export function ifKnownAtPlan(operand: Expression, expression: Expression, otherwise: unknown): Expression {
  return new Expression((context) => {
    const sources = sourcesBehind(operand, ["local", "data"], alwaysKnownIn(context.scope), context);
    const isKnown = sources !== undefined && !sources.some((source) => IMPURE_CALL.test(source));
    return (isKnown ? expression : valueOf(otherwise)).render(context);
  });
}

/** Whether any of them refers to a resource, a module, a data source, or a module's input. To be asked only at synth. */
export function mayBeUnknown(stack: TerraformStack, operands: Expression[]): boolean {
  return reachesOthers(stack, operands, ["local"], alwaysKnownIn(stack));
}

/** Whether any of them refers to a resource or a module of this stack, at any distance. The same holds. */
export function comesFromResources(stack: TerraformStack, operands: Expression[]): boolean {
  return reachesOthers(stack, operands, ["local", "data"], INDEPENDENT);
}

/** Whether any of them is sensitive, as far as synth can tell: by a variable or a function, even through locals. The same holds. */
export function isMarkedSensitive(stack: TerraformStack, operands: Expression[]): boolean {
  return inStack(stack, (context) => {
    const sources = new Set(operands.map((operand) => operand.render(context)));
    for (const source of sources) {
      if (/\bsensitive\(/.test(source)) return true;
      for (const [root, name] of referencesIn(source).filter(([each]) => each === "var" || each === "local")) {
        const block = blockOf(root, name, context);
        if (root === "local") sourcesIn(context.resolve(block)).forEach((each) => sources.add(each));
        else if (isSecretVariable(block ?? {})) return true;
      }
    }
    return false;
  });
}

function isSecretVariable({ sensitive, ephemeral }: { sensitive?: boolean; ephemeral?: boolean }): boolean {
  return sensitive === true || ephemeral === true;
}

/** What calls a module may give it the attribute of a resource. */
function alwaysKnownIn(scope: IConstruct): string[] {
  return TerraformStack.of(scope) instanceof ModuleStack ? INDEPENDENT.filter((root) => root !== "var") : INDEPENDENT;
}

function reachesOthers(stack: TerraformStack, operands: Expression[], through: string[], ends: string[]): boolean {
  if (!operands.length) return false;
  return inStack(stack, (context) => !operands.every((operand) => sourcesBehind(operand, through, ends, context)));
}

/** Runs `work` as if the stack were resolving it. */
export function inStack<Result>(stack: TerraformStack, work: (context: IResolveContext) => Result): Result {
  let result!: Result;
  const resolve = (context: IResolveContext): void => void (result = work(context));
  const resolver = new DefaultTokenResolver(new StringConcat());
  Tokenization.resolve({ resolve, creationStack: [] }, { scope: stack, resolver, preparing: true });
  return result;
}

/** Its source, and that of the blocks that it reaches through the given roots. Nothing if it reaches any but those and the ends. */
function sourcesBehind(
  expression: Expression,
  through: string[],
  ends: string[],
  context: IResolveContext,
): string[] | undefined {
  const sources = new Set([expression.render(context)]);
  for (const source of sources) {
    for (const [root, name] of referencesIn(source).filter(([each]) => !ends.includes(each))) {
      const block = through.includes(root) ? blockOf(root, name, context) : undefined;
      if (block === undefined) return undefined;
      sourcesIn(context.resolve(block)).forEach((each) => sources.add(each));
    }
  }
  return [...sources];
}

const elements = new StackFact(() => new Map<string, TerraformElement[]>());

/** The index is made again for a name that it lacks, since a reference to another stack adds an element. */
function elementsNamed(scope: IConstruct, name: string): TerraformElement[] {
  const byName = elements.of(scope);
  if (!byName.has(name)) {
    byName.clear();
    const all = TerraformStack.of(scope)
      .node.findAll()
      .filter((child) => child instanceof TerraformElement);
    for (const each of all) byName.set(each.friendlyUniqueId, [...(byName.get(each.friendlyUniqueId) ?? []), each]);
  }
  return byName.get(name) ?? [];
}

/** A local's value, or the body of a variable or a data source. It asks the one construct, since the stack may be being resolved. */
function blockOf(root: string, name: string, context: IResolveContext): unknown {
  const path = [{ local: "locals", var: "variable" }[root] ?? root, ...name.split(".")];
  return elementsNamed(context.scope, path.at(-1)!)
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
  if (typeof json !== "object" || json === null) return [];
  return Object.entries(json).flatMap(([key, value]) => (key === "//" ? [] : stringsIn(value)));
}
