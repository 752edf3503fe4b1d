import type { TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { assetOf } from "./assets";
import { Expression, hcl } from "./expression";
import { StackFact } from "./facts";
import { call, conditional } from "./functions";
import { ifIndependent, refersToResources } from "./references";
import type { Repetition } from "./repetition";
import { Block, Local } from "./resource";
import type { Text } from "./text";

// What an apply can know of the plan that it carries out.

const RANDOM = "/proc/sys/kernel/random/uuid";
const EMPTY_STATE = JSON.stringify({
  version: 4,
  terraform_version: "1.0.0",
  serial: 0,
  lineage: "empty",
  outputs: {},
});

/**
 * A value as it was at plan. An expression is evaluated again at apply, but a data source is read once. This one is built in.
 *
 * @param isUsed - Asked at synth.
 */
function asAtPlan(stack: TerraformStack, id: string, value: Expression, isUsed = (): boolean => true): Expression {
  const source = { backend: "local", config: { path: assetOf(EMPTY_STATE, "-empty-state.json") }, defaults: { value } };
  const block = new Block(stack, id, (name) =>
    isUsed() ? { data: { terraform_remote_state: { [name]: source } } } : {},
  );
  return new Expression(() => `data.terraform_remote_state.${block.friendlyUniqueId}.outputs.value`);
}

const nonce = new StackFact((stack) => {
  // Not with try, which would read it twice, and Terraform would call that inconsistent.
  const random = conditional(call("fileexists", RANDOM), call("trimspace", call("file", RANDOM)), "");
  return asAtPlan(stack, "cdktf-provision-plan", random);
});

/** Text that is known at plan and differs from one plan to the next: within a second too, where Terraform runs on Linux. */
export function planName(scope: IConstruct): Expression {
  return hcl`join("/", [plantimestamp(), ${nonce.of(scope)}])`;
}

/** Whether the plan did not know this machine's value, as is so for the id of a resource that the apply makes. */
export function isUnknownAtPlan(stack: TerraformStack, id: string, machines: Repetition, value: Text): Expression {
  if (value.known !== undefined) return hcl`false`;
  // An error in a branch counts only once the condition is known. An engine that differs in that answers false.
  const isUnknown = hcl`can(length([${value.digest.expression} != "" ? [][0] : 0]))`;
  // Through a local, since a data source that names a resource itself is put off whenever that changes.
  const local = new Local(stack, id, machines, () => isUnknown);
  const all = asAtPlan(stack, `${id}_at_plan`, local.all, () => refersToResources(stack, value.unknowns));
  return ifIndependent(value.unknowns, hcl`false`, machines.here(all));
}
