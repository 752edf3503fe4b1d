import type { Construct } from "constructs";
import { refuse, show } from "../errors";
import type { GuardedStep } from "../hosts/guarded-step";
import { machinesFor } from "../hosts/machines";
import type { MachineOwner } from "../hosts/owner";
import type { Target } from "../hosts/target";
import { checkDependencies, type Dependency } from "../terraform/dependencies";
import type { Enclosure } from "../terraform/enclosure";
import type { Expression } from "../terraform/expression";
import { call, conditional } from "../terraform/functions";
import type { Repetition } from "../terraform/repetition";
import type { Body } from "../terraform/resource";
import { type Text, text } from "../terraform/text";
import { type CommandList, companionCommands, healthCommands } from "./command-list";
import { flag, type Input, input, type LeftOut, unlessLeftOut } from "./input";
import type { Followed, Job } from "./job";
import type { Kind, Work } from "./kind";
import { digestOfInputs, digestOfKey, joinTerms, triggersDigest } from "./membership";
import { moveFrom } from "./moves";
import { StepRecord } from "./record";
import { type ConfirmOptions, RemovalPolicy, type StepOptions } from "./step-options";
import { commentOn } from "./summary";
import { Terms } from "./terms";

/** A sequence, as its members see it. */
export interface SharedRun {
  readonly scope: Construct;
  readonly props: ConfirmOptions & { detectDrift?: boolean; maxUnreachable?: number };
  readonly terms: Terms;
  readonly owner: MachineOwner;
  readonly step: GuardedStep;
  readonly enclosure: Enclosure;
  /** Those of a member's dependencies that are not in the sequence. */
  outsideOf(member: Construct, dependencies: readonly Dependency[]): Dependency[];
}

/** Where a member is, and what is made for it. Each function gets the member before it is whole. */
export interface Setting {
  readonly target: Target;
  readonly sequence?: SharedRun;
  readonly define: (member: Member) => Work<Member>;
  /** Returns its report of drift. */
  readonly watch: (member: Member) => Text;
  /** Returns the step that runs it. */
  readonly run: (member: Member) => GuardedStep;
}

/** A step of any kind, with what all kinds share: a record, a health check, `onlyIf`, drift, removal and moves. */
export class Member {
  public readonly target: Target;
  public readonly sequence?: SharedRun;
  /** Its sequence's, or its own. */
  public readonly terms: Terms;
  public readonly machines: Repetition;
  public readonly record: StepRecord;
  public readonly health?: CommandList;
  public readonly onlyIf?: CommandList;
  public readonly work: Work<Member>;
  public readonly drift?: Text;
  public readonly step: GuardedStep;
  private readonly dependsOn: readonly Dependency[];
  private isFollowed = false;

  public constructor(
    public readonly scope: Construct,
    public readonly props: StepOptions,
    public readonly kind: Kind,
    { target, sequence, define, watch, run }: Setting,
  ) {
    this.target = target;
    this.sequence = sequence;
    this.dependsOn = checkDependencies(props.dependsOn);
    this.health = healthCommands(props.healthCheck, kind.commandSettings);
    this.onlyIf = companionCommands(props.onlyIf, kind.commandSettings ?? {}, { name: "onlyIf" });
    this.terms = sequence
      ? joinTerms(props, sequence)
      : new Terms(target, props, !!this.health && props.onlyOn == null);
    const machines = (this.machines = machinesFor(props, target.repetition));
    const formerName = props.movedFrom == null ? undefined : moveFrom(scope, props.movedFrom);
    const sharedOwner = sequence?.owner;
    this.record = new StepRecord(scope, { target, machines, kind: kind.records, formerName, sharedOwner });
    this.work = define(this);
    this.work.follows?.forEach((other) => (other.isFollowed = true));
    if (props.removalPolicy === RemovalPolicy.DESTROY && !target.keeper) {
      refuse(
        `removalPolicy is ${show(props.removalPolicy)}, which needs removeOrphans: true on ${target.host.node.path}.`,
      );
    }
    if (props.detectDrift ?? (sequence?.props.detectDrift && !kind.runsOnce)) this.drift = watch(this);
    this.step = run(this);
  }

  /** Changes whenever one of the members runs again on this machine. Within a sequence, the host sees to that. */
  public static runsOf(members: readonly Member[]): Expression {
    const ids = members.map((member) => member.fromOutside(member.ifHere(member.step.step.get("id"), "")));
    return call("join", " ", call("sort", ids));
  }

  /** What to wait for. Within its own sequence, that is nothing. */
  public get fqn(): string {
    return this.sequence ? this.fromOutside(this.step.last.fqn).toString() : this.step.last.fqn;
  }

  /** What a resource of its own that comes before it may wait for. */
  public get outerDependencies(): readonly Dependency[] {
    return this.sequence?.outsideOf(this.scope, this.dependsOn) ?? this.dependsOn;
  }

  public get dependencies(): Dependency[] {
    const followed = (this.work.follows ?? []).filter((other) => !this.sharesSequence(other));
    return [...this.dependsOn, ...followed.map(({ step }) => step.last)];
  }

  /** Whether the host can remove it, whatever its policy is. */
  public get isRemovable(): boolean {
    return Boolean(this.target.keeper && this.kind.removalPolicy);
  }

  /** Whether it is removed when it leaves the code. */
  public get isDestroyed(): boolean {
    return this.isRemovable && (this.props.removalPolicy ?? this.kind.removalPolicy) === RemovalPolicy.DESTROY;
  }

  /** A prop enters only when it is given, so that the triggers of an earlier release stay as they are. */
  public get triggers(): Body {
    const workFolder = this.sequence ? "" : this.target.ready.id;
    return {
      triggers: this.props.triggers == null ? undefined : triggersDigest(this.props.triggers),
      ...this.work.triggers(),
      only_if: this.onlyIf?.digest,
      drift: this.drift,
      kept: this.needsKeptJob ? text`${workFolder} ${`${this.kind.asRoot}`}` : undefined,
    };
  }

  public get comment(): Body {
    return commentOn(this.scope, this.work);
  }

  /** Its triggers as one word, by which a sequence knows whether it is due. */
  public get digest(): Text {
    return digestOfInputs(this.triggers);
  }

  /** The digest of a lone command, by which a host can tell that the code is back at what it has run. */
  public get version(): Text | undefined {
    return this.kind.runsOnce && !this.sequence && !this.work.once ? this.digest : undefined;
  }

  /** By which hosts and the state know its `once`. */
  public get keyDigest(): Text | undefined {
    return this.work.once && digestOfKey(this.target.stack, this.work.once.key);
  }

  /** To be asked for only at synth, when all files and siblings are known. */
  public get job(): Job {
    const { work, kind, health, onlyIf, drift } = this;
    return {
      ...this.outline,
      inputs: [
        ...work.inputs(),
        ...(onlyIf ? [onlyIf.input("only-if")] : []),
        ...(health ? [health.input("health")] : []),
        ...flag("followed", this.isFollowed),
        ...flag("tolerated", work.onFailure === "continue"),
        ...flag("once", kind.runsOnce),
        ...this.keyAsInput,
      ],
      lateInputs: [
        ...(work.lateInputs?.() ?? []),
        ...(drift ? [input("drift", "base64", drift.base64)] : []),
        ...this.digestAsInput,
        ...this.versionAsInput,
      ],
      uploads: work.uploads ?? [],
      keep: this.whatToKeep(),
      leaving: this.leaving,
    };
  }

  /** The job with no inputs of its kind's. */
  public get outline(): Job {
    const { scope, kind, record, isHere } = this;
    const nothing = { inputs: [], lateInputs: [], uploads: [], keep: "nothing" } as const;
    return { name: scope.node.path, kind, record, isHere, follows: this.follows, ...nothing };
  }

  public get leaving(): Job["leaving"] {
    if (!this.isRemovable) return undefined;
    const terms = this.terms.line(this.sequence?.owner, this.record);
    return { terms, spec: this.isDestroyed ? (this.work.removalSpec ?? text``) : undefined };
  }

  /** The job as a preview gets it. Nothing, if it must be left out. */
  public previewedJob(isLeftOut: LeftOut): Job | undefined {
    const { work, onlyIf } = this;
    const own = work.preview ? work.preview(isLeftOut) : unlessLeftOut(isLeftOut, work.inputs());
    const condition: Input[] | undefined = unlessLeftOut(isLeftOut, onlyIf ? [onlyIf.inputInParts("only-if")] : []);
    const digest = unlessLeftOut(isLeftOut, [...this.digestAsInput, ...this.keyAsInput]) ?? [];
    const version = unlessLeftOut(isLeftOut, this.step.isHeld ? this.versionAsInput : []) ?? [];
    return own && condition && { ...this.outline, inputs: [...own, ...condition, ...digest, ...version] };
  }

  public ifHere<Value>(value: Value, otherwise: unknown): Value | Expression {
    return this.isHere ? conditional(this.isHere, value, otherwise) : value;
  }

  /** Whether it is on this machine, unless it is on all. */
  private get isHere(): Expression | undefined {
    return this.machines === this.target.repetition ? undefined : this.machines.includesThisMachine;
  }

  /** Whether the host must have its job later, so that it runs again to leave that there. */
  private get needsKeptJob(): boolean {
    const isNeeded = this.drift ?? (this.isDestroyed || (this.target.keeper && this.work.mayBeUndoneByRemovals));
    return Boolean(isNeeded) && this.work.keeps !== "nothing";
  }

  /** For a lone command that may have left a sequence. */
  private get digestAsInput(): Input[] {
    const mayHaveLeft = this.kind.runsOnce && !this.sequence && this.props.movedFrom != null;
    return mayHaveLeft ? [input("digest", "lines", text`${this.digest}\n`)] : [];
  }

  private get versionAsInput(): Input[] {
    const { version } = this;
    return version ? [input("version", "lines", text`${version}\n`)] : [];
  }

  private get keyAsInput(): Input[] {
    const { keyDigest } = this;
    return keyDigest ? [input("once-key", "expanded", text`\${state_prefix}${keyDigest}\n`)] : [];
  }

  private get follows(): Followed[] {
    return (this.work.follows ?? []).map((other) => ({
      record: other.record,
      isInSameRun: this.sharesSequence(other),
      reaction: this.work.reloadsOn?.includes(other) ? "reload" : "restart",
    }));
  }

  private whatToKeep(): Job["keep"] {
    if (this.work.keeps === "nothing") return this.drift && this.onlyIf ? "only-if" : "nothing";
    return this.work.keeps ?? (this.needsKeptJob || this.isRemovable ? "all" : "nothing");
  }

  private sharesSequence({ sequence }: Member): boolean {
    return sequence !== undefined && sequence === this.sequence;
  }

  private fromOutside<Value>(value: Value): Value | Expression {
    return this.sequence?.enclosure.outside(value, "") ?? value;
  }
}
