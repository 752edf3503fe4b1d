import type { Construct } from "constructs";
import type { Expression } from "../terraform/expression";
import { conditional, operator } from "../terraform/functions";
import { planName } from "../terraform/plan-name";
import type { Repetition } from "../terraform/repetition";
import { Resource } from "../terraform/resource";

/** A resource that is never replaced. Its id names something on a host, apart from its namesakes in other states. */
export class Owner extends Resource {
  /** @param input - Keeps the value that it had at first. */
  public constructor(scope: Construct, id: string, repetition: Repetition, input?: Expression) {
    const now = planName(scope);
    // An owner from an earlier release has no plan's name, and is not given one.
    const body = { input, triggers_replace: now, lifecycle: { ignore_changes: ["input", "triggers_replace"] } };
    super(scope, id, { type: "terraform_data", repetition, body: () => body });
  }

  public get name(): Expression {
    return this.get("id");
  }

  /** The same, but "" in the plan that makes it. So it is always known, and puts off no data source. */
  public get nameAtPlan(): Expression {
    return conditional(operator(this.get("triggers_replace"), "==", planName(this)), "", this.name);
  }
}
