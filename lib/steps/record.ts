import type { Construct } from "constructs";
import { Owner } from "../hosts/owner";
import type { Target } from "../hosts/target";
import type { Expression } from "../terraform/expression";
import { conditional } from "../terraform/functions";
import { sha256 } from "../terraform/ids";
import type { Repetition } from "../terraform/repetition";
import { type Piece, type Text, text } from "../terraform/text";

/**
 * Where a kind keeps its records in the work folder. Those that release 0.2 had, other than sets, can get no resource to
 * name them, since an upgrade must plan nothing. They go by their path in the code.
 */
export type RecordKind = "sets by owner" | "steps by owner" | "steps by path";

/** A step's folder in the work folder of each machine. */
export class StepRecord {
  public readonly owner?: Owner;
  /** Stands for the step's path in the code. */
  public readonly tag: string;
  public readonly id: Piece;
  /** The same for any machine of the host: "" where the step is not, and in the plan that makes its owner. */
  public readonly idAtPlan: Piece;
  /** It ends in a slash on a machine where the step is not. */
  public readonly path: Text;
  public readonly pathAtPlan: Text;
  public readonly formerPath: Text;
  public readonly formerPathAtPlan: Text;

  public constructor(scope: Construct, target: Target, machines: Repetition, kind: RecordKind, formerName: string) {
    this.tag = tagOf(scope.node.path);
    if (kind !== "steps by path") this.owner = new Owner(scope, "owner", machines, target.ready.id);
    const orNothing = (id: string | Expression): Piece =>
      machines === target.repetition ? id : conditional(machines.includesThisMachine, id, "");
    const pathOf = (id: Piece): Text => text`${kind === "sets by owner" ? "sets" : "steps"}/${id}`;
    this.id = orNothing(this.owner?.name ?? this.tag);
    this.idAtPlan = orNothing(this.owner?.nameAtPlan ?? this.tag);
    this.path = pathOf(this.id);
    this.pathAtPlan = pathOf(this.idAtPlan);
    const former = this.owner ? undefined : pathOf(orNothing(tagOf(formerName)));
    this.formerPath = former ?? this.path;
    this.formerPathAtPlan = former ?? this.pathAtPlan;
  }
}

function tagOf(path: string): string {
  return sha256(path).slice(0, 16);
}
