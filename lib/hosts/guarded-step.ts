import type { Construct } from "constructs";
import type { Dependency } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { conditional, isNotCertain, lazily, operator, self } from "../terraform/functions";
import { applyName, isOfThisApply } from "../terraform/plan-time";
import type { Repetition } from "../terraform/repetition";
import { type Body, Resource, type ResourceType } from "../terraform/resource";
import type { Text } from "../terraform/text";

/** The outlook of a step that does not run. */
export const IDLE = "-";

/** What a step keeps in place of an apply's name, on a machine that was held back. */
const HELD = "held";

export interface GuardedStepProps {
  readonly type: ResourceType;
  readonly repetition: Repetition;
  /** Its keys must be known at plan. */
  readonly triggers: () => Body;
  readonly dependsOn: () => readonly Dependency[];
  readonly comment?: () => Body;
  /** Whether this machine is held back, if any can be. The provisioners then do nothing there. Asked at synth. */
  readonly isHeld?: (step: Resource) => Expression | undefined;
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
 * apply that made them. If the two differ, the follower was not reached in the step's own apply, and a repair runs the step
 * again. The repair can be lost in the same way, so a check follows it.
 *
 * A step that has passed over a machine that was held back is repaired in the same way, once that machine is let go.
 */
export class GuardedStep {
  public readonly step: Resource;
  /** What to depend on in order to wait for the step and for any repair of it. */
  public readonly last: Resource;
  /** Whether this machine's step is made by this apply. */
  public readonly isFresh: Expression;
  /** Always known: "" if this apply makes it on this machine, its id if this apply repairs it, and otherwise `IDLE`. */
  public readonly outlook: Expression;
  /** Whether this machine was held back when its step was made. */
  public readonly wasHeld: Expression;

  public constructor(
    scope: Construct,
    name: string,
    private readonly props: GuardedStepProps,
  ) {
    const { type, repetition } = props;
    const now = applyName(scope);
    const isNull = type === "null_resource";

    this.step = new Resource(scope, name, {
      type,
      repetition,
      dependsOn: props.dependsOn,
      comment: props.comment,
      body: () => ({
        ...(isNull
          ? { triggers: { ...props.triggers(), planned: this.unlessHeld(now, HELD) } }
          : { triggers_replace: props.triggers(), input: this.unlessHeld(now, HELD) }),
        lifecycle: { ignore_changes: [isNull ? 'triggers["planned"]' : "input"] },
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
    this.isFresh = isOfThisApply(scope, planned);
    this.wasHeld = operator(planned, "==", HELD);
    const mayDiffer = isNotCertain(operator(planned, "==", follower.get("input")));
    const repair = new Resource(scope, `${name}_repair`, {
      type: "terraform_data",
      repetition: repetition.where(this.unlessHeld(conditional(this.isFresh, false, mayDiffer), false)),
      body: () => ({
        triggers_replace: id,
        input: now,
        lifecycle: { ignore_changes: ["input"] },
        provisioner: props.repair?.(id, this.step.instanceAddress) ?? props.run(id),
      }),
    });
    // A step stays doubtful for good, but is repaired only once.
    const isRepaired = conditional(repair.exists, isOfThisApply(scope, repair.get("input")), false);
    this.outlook = this.unlessHeld(conditional(this.isFresh, "", conditional(isRepaired, id, IDLE)), IDLE);
    this.last = new Resource(scope, `${name}_check`, {
      type: "terraform_data",
      repetition: repetition.where(repair.exists),
      body: () => ({ triggers_replace: repair.get("id"), provisioner: props.check(id, repair.instanceAddress) }),
    });
  }

  /** Nothing, unless a machine can be held back. To be asked for only at synth. */
  public get isHeld(): Expression | undefined {
    return this.props.isHeld?.(this.step);
  }

  public unlessHeld(value: Expression, otherwise: unknown): Expression {
    return lazily(() => (this.isHeld ? conditional(this.isHeld, otherwise, value) : value));
  }
}
