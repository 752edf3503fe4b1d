import type { Construct } from "constructs";
import { refuse, show } from "../errors";
import { Drift } from "../hosts/drift";
import type { GuardedStep } from "../hosts/guarded-step";
import { machinesFor } from "../hosts/machines";
import { Orphans, type Removable } from "../hosts/orphans";
import { type LeftOut, Preview } from "../hosts/preview";
import { Target } from "../hosts/target";
import { addTask, type Task } from "../hosts/task";
import { writeDecoded } from "../shell/quote";
import { writeScripts } from "../shell/scripts";
import { checkDependencies, type Dependency } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { call, conditional } from "../terraform/functions";
import type { Repetition } from "../terraform/repetition";
import type { Body } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { whereAndWhen } from "./circumstances";
import { companionJob, healthJob, type Job } from "./job";
import { JobFolder } from "./job-folder";
import type { Kind, Work } from "./kind";
import { digestOfInputs, refuseOnMember } from "./membership";
import { moveFrom } from "./moves";
import { StepRecord } from "./record";
import { Sequence } from "./sequence";
import { type ConfirmOptions, RemovalPolicy, type StepOptions } from "./step-options";
import { loginTimeoutOf, type Participant, transactionTask } from "./transaction";

/**
 * A step as the runner on the host sees it: see `runtime/steps/member.sh`. It gives every kind its health check, turns,
 * `onlyIf`, drift, preview, removal and moves. It has a resource of its own, or shares that of its sequence.
 */
export class Member {
  public readonly target: Target;
  public readonly sequence?: Sequence;
  public readonly machines: Repetition;
  public readonly record: StepRecord;
  public readonly step: GuardedStep;
  public readonly health?: Job;
  public readonly onlyIf?: Job;
  public readonly batchSize?: number;
  private readonly dependsOn: readonly Dependency[];
  private readonly work: Work<Member>;
  private readonly orphans?: Orphans;
  private readonly removable?: Removable;
  private readonly drift?: Text;
  private readonly folder: JobFolder;

  /** @param define - Gets the member before it has its `step`. */
  public constructor(
    private readonly scope: Construct,
    private readonly props: StepOptions & ConfirmOptions,
    private readonly kind: Kind,
    define: (member: Member) => Work<Member>,
  ) {
    this.dependsOn = checkDependencies(props.dependsOn);
    this.health = healthJob(props.healthCheck, kind.jobSettings);
    this.onlyIf = companionJob(props.onlyIf, kind.jobSettings ?? {}, { name: "onlyIf" });
    const target = (this.target = Target.of(scope, props.host));
    const sequence = (this.sequence = Sequence.of(props.host));
    if (sequence) refuseOnMember(props, sequence.scope);
    this.batchSize = (sequence?.props ?? props).batchSize;
    this.orphans = Orphans.on(target);
    const machines = (this.machines = machinesFor(props, target.repetition));
    const formerName = props.movedFrom == null ? undefined : moveFrom(scope, props.movedFrom);
    const sharedOwner = sequence?.owner;
    this.record = new StepRecord(scope, { target, machines, kind: kind.records, formerName, sharedOwner });
    this.work = define(this);
    const { record, work, health, onlyIf } = this;
    this.folder = new JobFolder({ name: scope.node.path, kind, record, sequence, work, health, onlyIf });
    work.follows?.forEach((other) => (other.folder.isFollowed = true));
    if (props.detectDrift ?? (sequence?.props.detectDrift && !kind.runsOnce)) this.drift = this.watch();
    this.step = sequence ? this.join(sequence) : this.addOwnStep();
    this.removable = this.enrol();
    this.addToPreview();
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

  /** Whether it is removed when it leaves the code. */
  private get isDestroyed(): boolean {
    return Boolean(this.orphans) && (this.props.removalPolicy ?? this.kind.removalPolicy) === RemovalPolicy.DESTROY;
  }

  /** Whether the host must have its job later, so that it runs again to leave that there. */
  private get isKept(): boolean {
    const isNeeded =
      Boolean(this.drift) || this.isDestroyed || Boolean(this.orphans && this.work.mayBeUndoneByRemovals);
    return isNeeded && this.work.keeps !== "nothing";
  }

  /** Whether it is on this machine, unless it is on all. */
  private get isHere(): Expression | undefined {
    return this.machines === this.target.repetition ? undefined : this.machines.includesThisMachine;
  }

  private ifHere<Value>(value: Value, otherwise: unknown): Value | Expression {
    return this.isHere ? conditional(this.isHere, value, otherwise) : value;
  }

  private fromOutside<Value>(value: Value): Value | Expression {
    return this.sequence?.enclosure.outside(value, "") ?? value;
  }

  private dependencies(): Dependency[] {
    const followed = (this.work.follows ?? []).filter((other) => !this.folder.sharesSequence(other));
    return [...this.dependsOn, ...followed.map(({ step }) => step.last)];
  }

  /** A prop enters only when it is given, so that the triggers of an earlier release stay as they are. */
  private triggers(): Body {
    const workFolder = this.sequence ? "" : this.target.ready.id;
    return {
      ...this.work.triggers(),
      only_if: this.onlyIf?.digest,
      drift: this.drift,
      kept: this.isKept ? text`${workFolder} ${`${this.kind.asRoot}`}` : undefined,
    };
  }

  private addOwnStep(): GuardedStep {
    const { scope, kind, target, record } = this;
    const loginTimeout = loginTimeoutOf(target, this.props.confirmLogin);
    const confirmed = (): Task =>
      transactionTask({
        ...{ name: scope.node.path, owner: record.owner!.name, asRoot: kind.asRoot, loginTimeout },
        participants: [{ ...this.participant(), isHere: undefined }],
        // The step's id, so that it is due whenever Terraform runs it.
        digests: '"${receipt##*/}"',
      });
    return addTask(target, scope, kind.resource?.id ?? "run", {
      type: kind.resource?.type ?? "terraform_data",
      repetition: this.machines,
      // A retry has another id, and must wait for the run that was interrupted.
      lock: loginTimeout ? undefined : (kind.lock ?? `step-${record.tag}`),
      onFailure: this.work.onFailure,
      batchSize: this.batchSize,
      triggers: () => this.triggers(),
      dependsOn: () => this.dependencies(),
      task: () => (loginTimeout ? confirmed() : this.task()),
    });
  }

  private join(sequence: Sequence): GuardedStep {
    sequence.add({
      scope: this.scope,
      dependsOn: () => this.dependencies(),
      digest: () => this.ifHere(digestOfInputs(this.triggers()).expression, "-"),
      triggers: () => {
        const uploads = this.work.triggers().uploads as Text | undefined;
        return {
          drift: this.drift,
          uploads: uploads?.unknowns.length ? this.ifHere(uploads.expression, "") : undefined,
        };
      },
      participant: () => this.participant(),
    });
    return sequence.step;
  }

  private task(): Task {
    const { removable } = this;
    return {
      uses: [removable ? "steps/orphans.sh" : "steps/runner.sh"],
      files: [writeScripts(...this.kind.scripts), ...this.folder.files],
      commands: Text.join([...this.lateFiles(), removable ? this.orphans!.enrol(removable) : "", "run_members .\n"]),
    };
  }

  private participant(): Participant {
    const { scope, record, kind, removable, orphans } = this;
    const inherited = orphans && kind.records !== "steps by path" ? [orphans.enrolmentsOf(record.tag)] : [];
    const enrolment = removable && writeDecoded('"$job/opening"', orphans!.enrol(removable).base64);
    return {
      ...{ name: scope.node.path, tag: record.tag, scripts: kind.scripts, lock: kind.lock, isHere: this.isHere },
      description: this.folder.description([record.pathInScript, ...record.formerPathsInScript, ...inherited]),
      files: this.folder.files,
      lateFiles: [...this.lateFiles(), text`${kind.runsOnce ? 'true >"$job/once"\n' : ""}${enrolment ?? ""}`],
      uses: removable ? ["steps/orphans.sh"] : [],
      uploads: this.work.uploads ?? [],
    };
  }

  private lateFiles(): Text[] {
    const { work, drift, onlyIf, removable } = this;
    const keepsOnlyIf = drift && onlyIf ? 'echo only-if run.sh >"$job/kept"\n' : "";
    return [
      text`${work.keeps === "nothing" ? keepsOnlyIf : this.isKept || removable ? "keep_all\n" : ""}`,
      text`${work.opening && !this.sequence ? whereAndWhen(this.target, this.machines) : ""}${work.opening?.() ?? ""}${drift ? writeDecoded('"$job/drift"', drift.base64) : ""}`,
    ];
  }

  private watch(): Text {
    const { record, kind, target } = this;
    const drift = Drift.on(target);
    if (kind.asRoot) target.refuseSudoPassword("detectDrift");
    return drift.watch({
      key: text`${record.idAtPlan}`.expression,
      line: this.folder.line(record.placesAtPlan),
      scripts: this.work.keeps === "nothing" ? kind.scripts : [],
    });
  }

  private enrol(): Removable | undefined {
    const { record, props, kind, work } = this;
    if (props.removalPolicy === RemovalPolicy.DESTROY && !this.orphans) {
      refuse(
        `removalPolicy is ${show(props.removalPolicy)}, which needs removeOrphans: true on ${this.target.host.node.path}.`,
      );
    }
    if (!this.orphans || !kind.removalPolicy) return undefined;
    const removal = {
      id: record.id,
      name: this.scope.node.path,
      repairAddress: ((!this.sequence && record.owner) || this.step.step).instanceAddress,
      sudo: kind.asRoot,
      batchSize: this.batchSize,
      spec: work.removalSpec ?? text``,
    };
    const removable = {
      record: record.path,
      formerRecord: record.formerPath,
      recordsAtPlan: record.placesAtPlan,
      done: this.step.last,
      line: this.folder.line(text`${record.path} ${record.formerPath}`),
      address: this.step.step.instanceAddress,
      removal: this.isDestroyed ? removal : undefined,
    };
    this.orphans.add(removable);
    return removable;
  }

  private addToPreview(): void {
    const { kind, target, sequence } = this;
    const preview = Preview.on(target);
    if (preview && kind.asRoot) target.refuseSudoPassword("preview");
    const inside = (each: Text): Text => sequence?.enclosure.insideText(each) ?? each;
    const commands = (isLeftOut: LeftOut): Text | undefined => {
      const isLeftOutInside: LeftOut = (...texts) => isLeftOut(...texts.map(inside));
      const [files, joining] = [this.folder.preview(isLeftOutInside), this.joiningInPreview(isLeftOutInside)];
      return files && joining !== undefined ? inside(text`${files}${joining}`) : undefined;
    };
    preview?.add({ willRun: this.ifHere(this.step.willRun, false), scripts: kind.scripts, commands });
  }

  /** What lets the host say whether a member is due. Without a digest, only what converges can be asked all the same. */
  private joiningInPreview(isLeftOut: LeftOut): Piece | undefined {
    const { sequence, record, kind } = this;
    if (!sequence) return "";
    const digest = this.drift ? undefined : digestOfInputs(this.triggers());
    const known = digest && !isLeftOut(digest) ? digest : undefined;
    if (!known && kind.runsOnce) return undefined;
    const description = this.folder.description([record.pathAtPlan, record.formerPathAtPlan]);
    return text`join_sequence ${sequence.inPreview} ${record.tag} ${known ?? "-"} ${description}\n`;
  }
}
