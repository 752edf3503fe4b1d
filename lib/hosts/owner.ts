import type { Construct } from "constructs";
import { asWord, type Expression } from "../terraform/expression";
import { call, operator } from "../terraform/functions";
import { knownOr } from "../terraform/plan-time";
import type { Repetition } from "../terraform/repetition";
import { Resource } from "../terraform/resource";
import type { Text } from "../terraform/text";

/** A resource that is never replaced. Its id names something on a host, apart from its namesakes in other states. */
export class Owner extends Resource {
  /** @param input - Keeps the value that it had at first. */
  public constructor(scope: Construct, id: string, repetition: Repetition, input?: Expression | string) {
    // Release 0.3 kept a plan's name in triggers_replace.
    const body = { input, lifecycle: { ignore_changes: ["input", "triggers_replace"] } };
    super(scope, id, { type: "terraform_data", repetition, body: () => body });
  }

  public get name(): Expression {
    return this.get("id");
  }

  /** The same, but "" in the plan that makes it. */
  public get nameAtPlan(): Expression {
    return knownOr(this.name, "");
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
    const input = { ready: ready.id };
    const body = { input, triggers_replace: identity, lifecycle: { ignore_changes: ["input"] } };
    super(scope, "machine", { type: "terraform_data", repetition, body: () => body });
    this.ready = ready.id;
  }

  public get name(): Expression {
    return this.get("id");
  }

  /** The same, but "new" in the plan that makes it. */
  public get nameAtPlan(): Expression {
    return knownOr(this.name, "new");
  }

  /** "true" if the machine has since got another login, or its work folder was made again. */
  public get isReturning(): Expression {
    return asWord(call("tostring", operator(this.get("input.ready"), "!=", this.ready)));
  }
}
