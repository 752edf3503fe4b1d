import type { Construct } from "constructs";
import type { Expression } from "../terraform/expression";
import { call, conditional, operator } from "../terraform/functions";
import { planName } from "../terraform/plan-time";
import type { Repetition } from "../terraform/repetition";
import { Resource } from "../terraform/resource";
import type { Text } from "../terraform/text";

/** A resource that is never replaced. Its id names something on a host, apart from its namesakes in other states. */
export class Owner extends Resource {
  /** @param input - Keeps the value that it had at first. */
  public constructor(scope: Construct, id: string, repetition: Repetition, input?: Expression | string) {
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

interface Machines {
  readonly repetition: Repetition;
  readonly identity: Text;
  readonly ready: { readonly id: Expression };
}

/** The same for as long as a machine keeps its identity. What a new machine has from its image is then not its own. */
export class MachineOwner extends Resource {
  private readonly ready: Expression;

  public constructor(scope: Construct, { repetition, identity, ready }: Machines) {
    const input = { plan: planName(scope), ready: ready.id };
    const body = { input, triggers_replace: identity, lifecycle: { ignore_changes: ["input"] } };
    super(scope, "machine", { type: "terraform_data", repetition, body: () => body });
    this.ready = ready.id;
  }

  public get name(): Expression {
    return this.get("id");
  }

  /** Whether this plan makes it. That is always known. */
  public get isNew(): Expression {
    return operator(this.get("input.plan"), "==", planName(this));
  }

  /** "true" if the machine has since got another login, or its work folder was made again. */
  public get isReturning(): Expression {
    return call("tostring", operator(this.get("input.ready"), "!=", this.ready));
  }
}
