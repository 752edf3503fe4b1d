import { Aspects, TerraformElement, TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { adviceFor } from "../core";
import { assetWriters } from "./assets";
import { applyNodeDependencies } from "./dependencies";
import { StackFact } from "./facts";

/** An earlier version would fail on some expression, and not say why. The stack's own `addOverride` comes later, and wins. */
class RequiredVersion extends TerraformElement {
  public override toTerraform(): unknown {
    return { terraform: { required_version: ">= 1.9" } };
  }
}

const prepared = new StackFact((stack) => {
  assetWriters.of(stack);
  new RequiredVersion(stack, "cdktf-provision-version");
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
  throw new Error(`${scope.node.path}: the stack comes from ${theirs}. ${adviceFor(theirs!)}`);
}

/** The package that a stack class derives from, as jsii recorded it. */
function frameworkOf(stackClass: object | null): string | undefined {
  if (!stackClass) return undefined;
  const { fqn = "" } = (Reflect.get(stackClass, Symbol.for("jsii.rtti")) ?? {}) as { fqn?: string };
  return /^(cdkt[fn])\.TerraformStack$/.exec(fqn)?.[1] ?? frameworkOf(Object.getPrototypeOf(stackClass) as object);
}
