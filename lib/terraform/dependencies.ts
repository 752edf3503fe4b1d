import { dependable, type ITerraformDependable, TerraformResource, TerraformStack } from "cdktf";
import { Construct, type IConstruct } from "constructs";
import { refuse, show } from "../errors";
import { Enclosure } from "./enclosure";
import { StackFact } from "./facts";

/** Something to wait for: a construct of this library, a resource, a module, or any construct that holds resources. */
export type Dependency = ITerraformDependable | IConstruct;

const OURS = Symbol.for("cdktf-provision/construct");

/** Lets `node.addDependency()` work to and from this construct. */
export function markAsOurs(construct: IConstruct): void {
  if (!isOurs(construct)) Object.defineProperty(construct, OURS, { value: true });
}

export function isOurs(value: object): boolean {
  return OURS in value;
}

export function checkDependencies(given: readonly Dependency[] | undefined): readonly Dependency[] {
  const dependencies = given ?? [];
  dependencies.forEach((dependency, i) => {
    if (Construct.isConstruct(dependency) || isDependable(dependency)) return;
    refuse(`dependsOn[${i}] is ${show(dependency)}. Give the resource or construct itself.`);
  });
  return dependencies;
}

/** The value of `depends_on` for a resource in `scope`. A dependency in another stack orders the stacks instead. */
export function dependsOnOf(scope: IConstruct, dependencies: readonly Dependency[]): string[] {
  const stack = TerraformStack.of(scope);
  return dependencies.flatMap((dependency) => {
    if (!Construct.isConstruct(dependency)) return [dependable(dependency)];
    if (TerraformStack.of(dependency) !== stack) {
      stack.addDependency(TerraformStack.of(dependency));
      return [];
    }
    return partsOf(dependency)
      .filter((part) => part !== scope)
      .map((part) => dependable(part));
  });
}

/** The construct, or if it only holds others, the resources and the members of sequences among those. */
export function partsOf(dependency: IConstruct): (IConstruct & ITerraformDependable)[] {
  if (isDependable(dependency)) return [dependency];
  return dependency.node
    .findAll()
    .filter((child) => TerraformResource.isTerraformResource(child) || Enclosure.around(child))
    .filter((child) => isDependable(child));
}

const appliedIn = new StackFact(() => new Map<IConstruct, Set<IConstruct>>());

/** CDKTF ignores `node.addDependency()`. This turns it into `depends_on` where either side is the library's. */
export function applyNodeDependencies(construct: IConstruct): void {
  if (!TerraformResource.isTerraformResource(construct)) return;
  const { scopes } = construct.node;
  const isInOurs = scopes.some(isOurs);
  const applied = appliedIn.of(construct);
  // A sequence sorts its members' dependencies itself.
  const enclosure = Enclosure.around(construct.node.scope);
  const done = applied.get(construct) ?? new Set();
  const dependencies = scopes
    .flatMap((scope) => scope.node.dependencies)
    .filter((dependency) => !enclosure || partsOf(dependency).every((part) => Enclosure.around(part) !== enclosure))
    .filter((dependency) => (isInOurs || isOurs(dependency)) && !done.has(dependency));
  if (!dependencies.length) return;
  applied.set(construct, new Set([...done, ...dependencies]));
  construct.dependsOn = [...(construct.dependsOn ?? []), ...dependsOnOf(construct, dependencies)];
}

function isDependable(value: unknown): value is ITerraformDependable {
  return typeof value === "object" && value !== null && "fqn" in value;
}
