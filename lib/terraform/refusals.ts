import type { TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import { type Expression, hcl } from "./expression";
import { StackFact } from "./facts";
import { call, conditional, isNotCertain, operator } from "./functions";
import { comesFromResources } from "./references";
import { Repetition } from "./repetition";
import { LocalList, Resource } from "./resource";
import type { Text } from "./text";

/** Why a plan may have to be refused. */
export interface Refusal {
  readonly machines: Repetition;
  /** It counts only if the plan knows it. */
  readonly isRefused: Expression;
  readonly message: Text;
  /** The user's values that it is about. */
  readonly about?: Text;
}

/**
 * A resource that exists only in a plan that is refused. The state lists what has a condition in no fixed order, so with
 * two of those, or two instances of one, an idle apply can raise its serial.
 */
class Refuser extends Resource {
  public constructor(scope: Construct, id: string, refusals: () => Refusal[]) {
    const isUsed = (): boolean => refusals().length > 0;
    const all = new LocalList(scope, `${id}_messages`, Repetition.ONCE, () => refusals().map(messagesOf), isUsed);
    const messages = call("compact", call("flatten", all.here));
    // Terraform echoes whatever a condition refers to.
    const precondition = [{ condition: hcl`count.index < 0`, error_message: call("join", "\n", messages) }];
    const repetition = Repetition.ONCE.where(operator(call("length", messages), "!=", 0));
    super(scope, id, { type: "terraform_data", repetition, body: () => ({ lifecycle: { precondition } }), isUsed });
  }
}

function messagesOf({ machines, isRefused, message }: Refusal): Expression {
  return machines.list(conditional(isNotCertain(isRefused), "", message.expression));
}

const shared = new StackFact((stack) => {
  const refusals: Refusal[] = [];
  const refuser = new Refuser(stack, "cdktf-provision-refusal", () => refusals.filter((each) => canShare(stack, each)));
  return { refusals, refuser };
});

/** What waits for a resource could close a cycle in a refuser that every host waits for. */
function canShare(stack: TerraformStack, { about }: Refusal): boolean {
  return !comesFromResources(stack, about?.unknowns ?? []);
}

/** Has a plan fail, though never a destroy. Returns what to depend on, so that `-target` cannot leave it out. */
export function refuseAtPlan(stack: TerraformStack, id: string, refusal: Refusal): () => Resource {
  const { refusals, refuser } = shared.of(stack);
  refusals.push(refusal);
  const own = new Refuser(stack, id, () => (canShare(stack, refusal) ? [] : [refusal]));
  return () => (canShare(stack, refusal) ? refuser : own);
}
