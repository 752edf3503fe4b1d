import type { Construct } from "constructs";
import { type MachineOwner, Owner } from "../hosts/owner";
import type { Target } from "../hosts/target";
import { asWord, type Expression } from "../terraform/expression";
import { call, conditional, operator } from "../terraform/functions";
import { sha256 } from "../terraform/ids";
import { knownOr } from "../terraform/plan-time";
import type { Repetition } from "../terraform/repetition";
import { type Piece, type Text, text } from "../terraform/text";

/**
 * Where a kind keeps its records in the work folder. Those that release 0.2 had, other than sets, can get no resource to
 * name them, since an upgrade must plan nothing. They go by their path in the code, after the host's number for the state.
 */
export type RecordKind = "sets by owner" | "steps by owner" | "steps by path";

export interface RecordProps {
  readonly target: Target;
  readonly machines: Repetition;
  readonly kind: RecordKind;
  /** The path that `movedFrom` names. */
  readonly formerName?: string;
  /** For a member, that of its sequence. */
  readonly sharedOwner?: MachineOwner;
}

/** What a member's resources remember first, in place of an apply's name or a `ready`. Its first former tag follows. */
export const MEMBER = "member";

/** The name of a record, at the apply and as a plan knows it. */
interface Name {
  readonly now: string | Expression;
  readonly atPlan: string | Expression;
}

/** A step's folder in the work folder of each machine. */
export class StepRecord {
  /** A lone step's own. A member has one only to take over the record of a lone step. */
  public readonly owner?: Owner;
  /** Stands for the step's path in the code. */
  public readonly tag: string;
  public readonly formerTag: string;
  /** The folder's name, on a machine where the step is. */
  public readonly name: string | Expression;
  /** The same in the step's own script, with the host's number for the state. */
  public readonly nameInScript: Text;
  /** The same for any machine of the host: "" where the step is not. */
  public readonly id: Piece;
  /** It is also "" in the plan that makes its owner. */
  public readonly idAtPlan: Piece;
  /** It ends in a slash on a machine where the step is not. */
  public readonly path: Text;
  public readonly pathAtPlan: Text;
  public readonly formerPath: Text;
  public readonly formerPathAtPlan: Text;
  /** Its path, and then each other place where it may be: see `runtime/engine/moves.sh`. */
  public readonly places: Text[];
  public readonly placesAtPlan: Text[];
  /** The same in the step's own script. A sequence has its owner in a variable, which spares Terraform many expressions. */
  public readonly placesInScript: Text[];
  /** "true" or "false" in the step's own script: whether the step is older than the work folder. */
  public readonly isReturning: Piece;
  private readonly sharedOwner?: MachineOwner;
  private readonly pathOfTag: (tag: Piece, owner: Piece) => Text;

  public constructor(scope: Construct, { target, machines, kind, formerName, sharedOwner }: RecordProps) {
    this.tag = tagOf(scope.node.path);
    this.formerTag = tagOf(formerName ?? scope.node.path);
    const isByPath = kind === "steps by path";
    if (!isByPath && (!sharedOwner || formerName !== undefined)) {
      this.owner = new Owner(scope, "owner", machines, sharedOwner ? `${MEMBER}-${this.formerTag}` : target.ready.id);
    }
    const [name, former] = isByPath ? [plainName(this.tag), plainName(this.formerTag)] : this.namesBy(sharedOwner);
    const orNothing = (id: string | Expression): Piece =>
      machines === target.repetition ? id : conditional(machines.includesThisMachine, id, "");
    const folder = { "sets by owner": "sets/", "steps by owner": "steps/", "steps by path": "steps/${state_prefix}" }[
      kind
    ];
    const pathOf = (id: Piece): Text => text`${folder}${id}`;
    this.name = name.now;
    this.nameInScript = text`${isByPath ? "${state_prefix}" : ""}${name.now}`;
    this.id = orNothing(name.now);
    this.idAtPlan = orNothing(name.atPlan);
    this.path = pathOf(this.id);
    this.pathAtPlan = pathOf(this.idAtPlan);
    this.formerPath = pathOf(orNothing(former.now));
    this.formerPathAtPlan = pathOf(orNothing(former.atPlan));

    // A member that is enrolled for removal may have had another owner, or may be leaving its sequence.
    const tags = isByPath ? [] : [...new Set([this.tag, this.formerTag])];
    const enrolled = (keeper?: Expression): Text[] =>
      keeper ? tags.map((tag) => text`orphans/${keeper}/*-${tag}`) : [];
    const ifMoved = (place: Text): Text[] => (formerName === undefined ? [] : [place]);
    const inScript = (tag: string): Text => pathOf(isByPath ? tag : `$owner-${tag}`);
    this.places = [this.path, ...ifMoved(this.formerPath), ...enrolled(target.keeper?.name)];
    this.placesAtPlan = [this.pathAtPlan, ...ifMoved(this.formerPathAtPlan), ...enrolled(target.keeper?.nameAtPlan)];
    this.placesInScript = sharedOwner
      ? [
          inScript(this.tag),
          ...ifMoved(inScript(this.formerTag)),
          ...(this.owner ? [pathOf(orNothing(this.owner.name))] : []),
          ...enrolled(target.keeper?.name),
        ]
      : this.places;
    this.pathOfTag = (tag, owner) => pathOf(isByPath ? tag : text`${owner}-${tag}`);
    this.sharedOwner = sharedOwner;
    if (sharedOwner && this.owner) this.addFirstName(orNothing(this.owner.get("input")));
    const ownerIsOlder =
      this.owner && asWord(call("tostring", operator(this.owner.get("input"), "!=", target.ready.id)));
    this.isReturning = sharedOwner ? "$is_returning" : (ownerIsOlder ?? "false");
  }

  /**
   * A machine that was away during one rename knows the member by the name before that.
   *
   * @param remembered - What a resource that has moved with the member has kept since its first `movedFrom`.
   */
  public addFirstName(remembered: Piece): void {
    const tag = call("trimprefix", call("coalesce", text`${remembered}`.expression, "none"), `${MEMBER}-`);
    const owner = this.sharedOwner!;
    this.placesInScript.push(this.pathOfTag(tag, "$owner"));
    this.placesAtPlan.push(this.pathOfTag(tag, owner.nameAtPlan));
  }

  /** Its name, and its former one. */
  private namesBy(sharedOwner: MachineOwner | undefined): [Name, Name] {
    const own = this.owner && { now: this.owner.name, atPlan: this.owner.nameAtPlan };
    if (!sharedOwner) return [own!, own!];
    const [name, former] = [this.tag, this.formerTag].map((tag) => ({
      now: text`${sharedOwner.name}-${tag}`.expression,
      atPlan: knownOr(text`${sharedOwner.name}-${tag}`.expression, ""),
    }));
    if (!own) return [name, name];
    const wasMember = call("can", call("regex", `^${MEMBER}`, this.owner.get("input")));
    const either = (key: keyof Name): Expression => conditional(wasMember, former[key], own[key]);
    return [name, { now: either("now"), atPlan: either("atPlan") }];
  }
}

function plainName(tag: string): Name {
  return { now: tag, atPlan: tag };
}

export function tagOf(path: string): string {
  return sha256(path).slice(0, 16);
}
