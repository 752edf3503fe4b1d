import type { Construct } from "constructs";
import { refuse, show } from "../errors";
import { Drift } from "../hosts/drift";
import type { GuardedStep } from "../hosts/guarded-step";
import { machinesFor } from "../hosts/machines";
import { Orphans, type Removable } from "../hosts/orphans";
import { type LeftOut, Preview } from "../hosts/preview";
import { Target } from "../hosts/target";
import { addTask, launcher, type Task } from "../hosts/task";
import { writeDecoded, writeLines } from "../shell/quote";
import { fileName, writeScripts } from "../shell/scripts";
import { checkDependencies, type Dependency } from "../terraform/dependencies";
import type { Expression } from "../terraform/expression";
import { call, conditional } from "../terraform/functions";
import type { Repetition } from "../terraform/repetition";
import type { Body } from "../terraform/resource";
import { Text, text } from "../terraform/text";
import { companionJob, healthJob, type Job } from "./job";
import type { Kind, Work } from "./kind";
import { moveFrom } from "./moves";
import { previewable } from "./previewable";
import { StepRecord } from "./record";
import { RemovalPolicy, type StepOptions } from "./step-options";

/**
 * A step as the runner on the host sees it: see `runtime/steps/member.sh`. It gives every kind its health check, turns,
 * `onlyIf`, drift, preview, removal and moves.
 */
export class Member {
  public readonly target: Target;
  public readonly machines: Repetition;
  public readonly dependsOn: readonly Dependency[];
  public readonly record: StepRecord;
  public readonly step: GuardedStep;
  public readonly health?: Job;
  public readonly onlyIf?: Job;
  private readonly work: Work<Member>;
  private readonly orphans?: Orphans;
  private readonly removable?: Removable;
  private readonly drift?: Text;
  private isFollowed = false;

  /** @param define - Gets the member before it has its `step`. */
  public constructor(
    private readonly scope: Construct,
    private readonly props: StepOptions,
    private readonly kind: Kind,
    define: (member: Member) => Work<Member>,
  ) {
    this.dependsOn = checkDependencies(props.dependsOn);
    this.health = healthJob(props.healthCheck, kind.jobSettings);
    this.onlyIf = companionJob(props.onlyIf, kind.jobSettings ?? {}, { name: "onlyIf" });
    const target = (this.target = Target.of(scope, props.host));
    this.orphans = Orphans.on(target);
    this.machines = machinesFor(props, target.repetition);
    this.record = new StepRecord(scope, target, this.machines, kind.records, moveFrom(scope, props.movedFrom));
    const work = (this.work = define(this));
    work.follows?.forEach((other) => (other.isFollowed = true));
    if (props.detectDrift) this.drift = this.watch();
    this.step = addTask(target, scope, kind.resource?.id ?? "run", {
      type: kind.resource?.type ?? "terraform_data",
      repetition: this.machines,
      lock: kind.lock,
      onFailure: work.onFailure,
      batchSize: props.batchSize,
      triggers: () => this.triggers(),
      dependsOn: () => [...this.dependsOn, ...(work.follows ?? []).map(({ step }) => step.last)],
      task: () => this.task(),
    });
    this.removable = this.enrol();
    this.addToPreview();
  }

  /** Changes whenever one of the members runs again on this machine. */
  public static runsOf(members: readonly Member[]): Expression {
    const ids = members.map((member) => member.ifHere(member.step.step.get("id"), ""));
    return call("join", " ", call("sort", ids));
  }

  /** Whether it is removed when it leaves the code. */
  private get isDestroyed(): boolean {
    return Boolean(this.orphans) && (this.props.removalPolicy ?? this.kind.removalPolicy) === RemovalPolicy.DESTROY;
  }

  private ifHere(value: Expression, otherwise: unknown): Expression {
    if (this.machines === this.target.repetition) return value;
    return conditional(this.machines.includesThisMachine, value, otherwise);
  }

  /** A prop enters only when it is given, so that the triggers of an earlier release stay as they are. */
  private triggers(): Body {
    const isKept = this.isKept && this.work.keeps !== "nothing";
    return {
      ...this.work.triggers(),
      only_if: this.onlyIf?.digest,
      drift: this.drift,
      kept: isKept ? text`${this.target.ready.id} ${`${this.kind.asRoot}`}` : undefined,
    };
  }

  /** Whether the host must have its job later, so that it runs again to leave that there. */
  private get isKept(): boolean {
    return Boolean(this.drift) || this.isDestroyed || Boolean(this.orphans && this.work.needsMending);
  }

  private task(): Task {
    const { work, health, drift, record, removable } = this;
    const keepsOnlyIf = drift && this.onlyIf ? 'echo only-if run.sh >"$job/kept"\n' : "";
    const files = [
      writeScripts(...this.kind.scripts),
      ...work.files(),
      ...this.ownFiles(record.path, record.formerPath, (other) => text`${other.path} ${other.formerPath}`),
      ...(this.onlyIf ? [this.onlyIf.write("only-if")] : []),
      ...(health ? [health.write("health")] : []),
      ...(this.isFollowed ? [text`true >"$job/followed"\n`] : []),
    ];
    // A failure that the user accepts counts as done. Being cut off does not: the signal ends the script first.
    const tolerance = work.onFailure === "continue" ? " || :" : "";
    const commands = Text.join([
      work.keeps === "nothing" ? keepsOnlyIf : this.isKept || removable ? "keep_all\n" : "",
      work.opening?.() ?? "",
      drift ? writeDecoded('"$job/drift"', drift.base64) : "",
      removable ? this.orphans!.enrol(removable) : "",
      `run_members .${tolerance}\n`,
    ]);
    return { uses: [removable ? "steps/orphans.sh" : "steps/runner.sh"], files, commands };
  }

  private ownFiles(record: Text, former: Text, recordsOf: (other: StepRecord) => Text): Text[] {
    const follows = this.work.follows?.map((other) => text`${other.record.tag} ${recordsOf(other.record)}\n`) ?? [];
    return [
      writeLines('"$job/member"', text`${this.line(record, former)}\n`),
      ...(follows.length ? [writeLines('"$job/follows"', Text.join(follows))] : []),
    ];
  }

  private line(record: Text, former: Text): Text {
    const { scripts, asRoot, lock = "-" } = this.kind;
    return Text.join([fileName(scripts[0]), launcher(asRoot), lock, record, former], " ");
  }

  private watch(): Text {
    const { record, kind, target } = this;
    const drift = Drift.on(target);
    if (kind.asRoot) target.refuseSudoPassword("detectDrift");
    return drift.watch({
      key: text`${record.idAtPlan}`.expression,
      line: this.line(record.pathAtPlan, record.formerPathAtPlan),
      scripts: this.work.keeps === "nothing" ? kind.scripts : [],
    });
  }

  private enrol(): Removable | undefined {
    const { record, props, kind, work } = this;
    if (props.removalPolicy === RemovalPolicy.DESTROY && !this.orphans) {
      refuse(
        `removalPolicy is ${show(props.removalPolicy)}, which needs removeOrphans: true on ${props.host.node.path}.`,
      );
    }
    if (!this.orphans || !kind.removalPolicy) return undefined;
    const removal = {
      id: record.id,
      name: this.scope.node.path,
      repairAddress: (record.owner ?? this.step.step).instanceAddress,
      sudo: kind.asRoot,
      batchSize: props.batchSize,
      spec: work.removalSpec ?? text``,
    };
    const removable = {
      record: record.path,
      formerRecord: record.formerPath,
      recordsAtPlan: text`${record.pathAtPlan} ${record.formerPathAtPlan}`,
      done: this.step.last,
      line: this.line(record.path, record.formerPath),
      address: this.step.step.instanceAddress,
      removal: this.isDestroyed ? removal : undefined,
    };
    this.orphans.add(removable);
    return removable;
  }

  private addToPreview(): void {
    const { record, kind, target, work } = this;
    const preview = Preview.on(target);
    if (preview && kind.asRoot) target.refuseSudoPassword("preview");
    const commands = (isLeftOut: LeftOut): Text | undefined => {
      const files = work.preview ? work.preview(isLeftOut) : isLeftOut(...work.files()) ? undefined : work.files();
      const onlyIf = this.onlyIf ? [this.onlyIf.writeInParts("only-if")] : [];
      if (!files || isLeftOut(...onlyIf)) return undefined;
      const own = this.ownFiles(
        record.pathAtPlan,
        record.formerPathAtPlan,
        (other) => text`${other.pathAtPlan} ${other.formerPathAtPlan}`,
      );
      const name = writeDecoded('"$job/name"', text`${this.scope.node.path}`.base64);
      return text`add_member ${record.tag}\n${name}lend_scripts\n${previewable([...files, ...onlyIf, ...own])}`;
    };
    preview?.add({ willRun: this.ifHere(this.step.willRun, false), scripts: kind.scripts, commands });
  }
}
