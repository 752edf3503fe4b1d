import { TerraformVariable } from "cdktf";
import type { Construct } from "constructs";
import type { Dependency } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { StackFact } from "../terraform/facts";
import { call, conditional, operator, self } from "../terraform/functions";
import { planName } from "../terraform/plan-time";
import type { Repetition } from "../terraform/repetition";
import { type Body, nonEmpty, Resource, type ResourceType } from "../terraform/resource";
import type { Text } from "../terraform/text";

/** `terraform import` plans nothing, so it cannot count a step's repairs. With this variable it need not. */
const isImporting = new StackFact((stack) => {
  const description = "Set to true for terraform import, and for nothing else.";
  const variable = new TerraformVariable(stack, "cdktf_provision_import", {
    type: "bool",
    default: false,
    description,
  });
  return variable.booleanValue;
});

export interface GuardedStepProps {
  readonly type: ResourceType;
  readonly repetition: Repetition;
  /** Its keys must be known at plan. */
  readonly triggers: () => Body;
  readonly dependsOn: () => readonly Dependency[];
  readonly preconditions?: () => Body[];
  /** What finishes the work that the step only begins. */
  readonly finishedBy?: () => readonly Dependency[];
  /** The provisioners that do the step with this id, unless the host has a receipt for it. */
  readonly run: (id: Expression) => Body[];
  /** The provisioners of a repair, if they differ. */
  readonly repair?: (id: Expression, step: Text) => Body[];
  /** The provisioners that fail, naming the resource to replace, unless the step with this id has been done. */
  readonly check: (id: Expression, repair: Text) => Body[];
}

/**
 * A provisioner that is not lost when Terraform is killed.
 *
 * Terraform can save a resource as healthy while its provisioner still runs. So the step and a follower each record the
 * plan that made them. If the two differ, the follower was not reached in the step's own apply, and a repair runs the step
 * again. The repair can be lost in the same way, so a check follows it.
 */
export class GuardedStep {
  public readonly step: Resource;
  /** What to depend on in order to wait for the step and for any repair of it. */
  public readonly last: Resource;
  /** Whether this machine's step was made by the plan that is being applied. */
  public readonly isFresh: Expression;
  /** Whether that plan runs it on this machine, anew or as a repair. */
  public readonly willRun: Expression;
  /** Its id, if an earlier plan has made it, or else "". That is always known. */
  public readonly earlierId: Expression;

  public constructor(scope: Construct, name: string, props: GuardedStepProps) {
    const { type, repetition, preconditions } = props;
    const now = planName(scope);
    const isNull = type === "null_resource";

    this.step = new Resource(scope, name, {
      type,
      repetition,
      dependsOn: props.dependsOn,
      body: () => ({
        ...(isNull
          ? { triggers: { ...props.triggers(), planned: now } }
          : { triggers_replace: props.triggers(), input: now }),
        lifecycle: {
          ignore_changes: [isNull ? 'triggers["planned"]' : "input"],
          precondition: nonEmpty(preconditions?.()),
        },
        provisioner: props.run(self("id")),
      }),
    });
    const id = this.step.get("id");

    const follower = new Resource(scope, `${name}_seen`, {
      type: "terraform_data",
      repetition: repetition.collected,
      dependsOn: props.finishedBy,
      body: () => ({ triggers_replace: id, input: now, lifecycle: { ignore_changes: ["input"] } }),
    });

    const planned = this.step.get(isNull ? "triggers.planned" : "input");
    this.isFresh = call("nonsensitive", operator(planned, "==", now));
    const differ = call("nonsensitive", operator(planned, "!=", follower.get("input")));
    const isDoubtful = conditional(isImporting.of(scope), false, conditional(follower.exists, differ, false));
    const doubtful = repetition.where(isDoubtful);
    const repair = new Resource(scope, `${name}_repair`, {
      type: "terraform_data",
      repetition: doubtful,
      body: () => ({
        triggers_replace: id,
        input: now,
        lifecycle: { ignore_changes: ["input"] },
        provisioner: props.repair?.(id, this.step.instanceAddress) ?? props.run(id),
      }),
    });
    // A step stays doubtful for good, but is repaired only once.
    const isRepaired = conditional(repair.exists, operator(repair.get("input"), "==", now), false);
    this.willRun = conditional(this.isFresh, true, isRepaired);
    this.earlierId = conditional(this.isFresh, "", id);
    this.last = new Resource(scope, `${name}_check`, {
      type: "terraform_data",
      repetition: doubtful,
      body: () => ({ triggers_replace: repair.get("id"), provisioner: props.check(id, repair.instanceAddress) }),
    });
  }
}
