import type { TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { assetOf } from "./assets";
import { asWord, type Expression, hcl, raw } from "./expression";
import { StackFact } from "./facts";
import { asKnownAs, call, conditional, isNotCertain, operator } from "./functions";
import { comesFromResources } from "./references";
import { Repetition } from "./repetition";
import { Block, Local, Resource } from "./resource";
import type { Text } from "./text";

// What a plan and its apply can know of each other, with nothing that an idle apply would have to store.

/** Whether text is unknown, as the id of a resource is in the plan that makes it. It must not be empty. */
export function isUnknown(word: unknown): Expression {
  return isNotCertain(operator(word, "!=", ""));
}

/** A word that is always known, and so puts off no data source: `otherwise` in a plan that does not know it. */
export function knownOr(word: Expression, otherwise: string): Expression {
  return asWord(conditional(isUnknown(word), otherwise, word));
}

const names = new StackFact((stack) => {
  const apply = asWord(new Local(stack, "cdktf-provision-apply", Repetition.ONCE, () => call("uuid")).here);
  return { apply, known: new Local(stack, "cdktf-provision-now", Repetition.ONCE, () => knownOr(apply, "")).here };
});

/** A random word for each apply. A resource keeps it, under `ignore_changes`, to say which apply made it. */
export function applyName(scope: IConstruct): Expression {
  return names.of(scope).apply;
}

/** Whether a resource that keeps this name is made by this apply. The plan knows that too, and gives the same answer. */
export function isOfThisApply(scope: IConstruct, kept: Expression): Expression {
  // A refresh has no instance that is yet to be made.
  return isNotCertain(call("try", operator(kept, "!=", names.of(scope).known), false));
}

const EMPTY_STATE = JSON.stringify({
  version: 4,
  terraform_version: "1.0.0",
  serial: 0,
  lineage: "empty",
  outputs: {},
});

/**
 * Whether the plan did not know this machine's value, as is so for the id of a resource that the apply makes.
 *
 * A witness is replaced whenever the value is unknown. But it is also made when it first meets a value that is known. Only
 * then is a data source read, which is the one way for a plan to tell its apply something. The next apply drops it.
 */
export function wasUnknownAtPlan(stack: TerraformStack, id: string, machines: Repetition, value: Text): Expression {
  const isUsed = (): boolean => comesFromResources(stack, value.unknowns);
  const digest = value.digest.expression;
  const body = {
    input: applyName(stack),
    triggers_replace: asKnownAs(digest),
    lifecycle: { ignore_changes: ["input"] },
  };
  const witness = new Resource(stack, id, { type: "terraform_data", repetition: machines, body: () => body, isUsed });
  const isNew = isOfThisApply(stack, witness.get("input"));
  // Through a local, since a data source that names a resource itself is put off whenever that changes.
  const found = new Local(stack, `${id}_found`, machines, () => hcl`${isNew} && !${isUnknown(digest)}`, isUsed);
  const source = {
    count: conditional(call("anytrue", machines.list(found.here)), 1, 0),
    backend: "local",
    config: { path: assetOf(EMPTY_STATE, "-empty-state.json") },
    defaults: { found: found.all },
  };
  const told = new Block(
    stack,
    `${id}_at_plan`,
    (name) => ({ data: { terraform_remote_state: { [name]: source } } }),
    isUsed,
  );
  const answer = (): unknown => {
    const all = raw(`data.terraform_remote_state.${told.friendlyUniqueId}[0].outputs.found`);
    return isUsed() && hcl`${isNew} && !try(${machines.here(all)}, false)`;
  };
  return new Local(stack, `${id}_now`, machines, answer).here;
}
