import { Aspects, TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { assetWriters } from "./assets";
import { applyNodeDependencies } from "./dependencies";
import { StackFact } from "./facts";

const prepared = new StackFact((stack) => {
  assetWriters.of(stack);
  Aspects.of(stack).add({ visit: applyNodeDependencies });
  return stack;
});

/** The stack of one of the library's constructs, made ready for it. */
export function joinStack(scope: IConstruct): TerraformStack {
  checkFramework(scope, TerraformStack.of(scope));
  return prepared.of(scope);
}

function checkFramework(scope: IConstruct, stack: TerraformStack): void {
  const [theirs, ours] = [frameworkOf(stack.constructor), frameworkOf(TerraformStack)];
  if (theirs === ours) return;
  throw new Error(
    `${scope.node.path}: the stack comes from ${theirs}, but cdktf-provision loaded ${ours}, and the two cannot be mixed. ` +
      'To use CDK Terrain, alias it in package.json: "cdktf": "npm:cdktn@0.24.0", in both dependencies and overrides.',
  );
}

/** The package that a stack class derives from, as jsii recorded it. */
function frameworkOf(stackClass: object | null): string | undefined {
  if (!stackClass) return undefined;
  const { fqn = "" } = (Reflect.get(stackClass, Symbol.for("jsii.rtti")) ?? {}) as { fqn?: string };
  return /^(cdkt[fn])\.TerraformStack$/.exec(fqn)?.[1] ?? frameworkOf(Object.getPrototypeOf(stackClass) as object);
}
