import type { Construct } from "constructs";
import { computedLength } from "../clients/carried-text";
import type { GuardedStep } from "../hosts/guarded-step";
import type { Target } from "../hosts/target";
import { addTask, launcher, type Task, type TaskProps } from "../hosts/task";
import { word, writeDecoded, writeExpanded } from "../shell/quote";
import { type ScriptName, writeScripts } from "../shell/scripts";
import type { CommandList } from "../steps/command-list";
import { type Input, input } from "../steps/input";
import type { Job } from "../steps/job";
import type { Member } from "../steps/member";
import type { Confirmation } from "../steps/terms";
import { onlyIf } from "../terraform/assets";
import { call, greatestKey } from "../terraform/functions";
import { type Piece, Text, text } from "../terraform/text";
import { descriptionOf, modeOf, placesOf, writeInputs, writeJob, writeName } from "./job-folder";
import { Once } from "./once";
import { type TurnOptions, Turns } from "./turns";

/** What drives a run apart from any session. */
export const DETACHED = ["engine/detached.sh", "engine/agent.sh", "engine/sshd.sh", "engine/way-in.awk"] as const;

const LONGEST_LABEL = 200;

/** Jobs in order, and a policy: see `runtime/engine/listing.sh`. */
export interface Run {
  readonly name: string;
  readonly jobs: readonly Job[];
  /** Theirs, in the same order, with spaces between. */
  readonly digests: Piece;
  /** Theirs, where that is not their kind's. */
  readonly modes?: readonly (Piece | undefined)[];
  readonly policy: Policy;
  /** Commands that come before anything is written. They may set variables for the jobs' inputs. */
  readonly opening?: Text;
  /** Its own commands, which need `policy.record`. */
  readonly own?: OwnJob;
  /** Beyond those of its jobs. */
  readonly programs?: readonly ScriptName[];
  /** What a machine that is held back runs in its place. */
  readonly whileHeld?: Text;
}

/** Each is a `policy_` variable on the host. All but `confirm` and `label` are plain words, and may have variables. */
export interface Policy {
  readonly record?: Piece;
  readonly confirm?: Confirmation;
  readonly confirm_record?: Piece;
  readonly label?: string;
  readonly undo?: Piece;
  readonly keeper?: Piece;
  readonly is_whole?: "yes";
  readonly mends?: "yes";
  readonly outside?: Piece;
  readonly sequences?: Piece;
  readonly givers?: Piece;
  readonly first_givers?: Piece;
  readonly elsewhere?: Piece;
}

export interface OwnJob {
  readonly asRoot: boolean;
  readonly commands: Readonly<Partial<Record<"before" | "health" | "after", CommandList>>>;
  readonly inputs?: readonly Input[];
}

export interface RunStepProps extends TurnOptions, Omit<TaskProps, "task" | "mayTakeTurns" | "finisher"> {
  readonly lock: Piece;
  /** Called at synth. */
  readonly run: () => Run;
}

/** The step that sends a run to each machine. It is performed there at once, or in the machine's turn. */
export class RunStep {
  public readonly step: GuardedStep;
  private turns?: Turns;

  public constructor(
    private readonly target: Target,
    private readonly scope: Construct,
    name: string,
    private readonly props: RunStepProps,
  ) {
    this.step = addTask(target, scope, name, { ...props, task: () => this.task(), finisher: () => this.turns });
  }

  /** @param feature - The prop that asks for that. */
  public takeTurns(feature: string): Turns {
    const { target, scope, step, props } = this;
    return (this.turns ??= new Turns(target, scope, step, feature, { ...props, task: () => this.task() }));
  }

  /** Only turns can say on which machine a command is to run once, even if there is one machine. */
  public add(member: Member): void {
    const { once } = member.work;
    if (once) this.takeTurns("once").keys.push(new Once(member, once.key, this.step));
  }

  private task(): Task {
    const { turns, target } = this;
    const listing = listingOf(this.props.run(), Boolean(turns));
    if (!turns) return { ...listing, uses: ["engine/run.sh"], commands: text`perform_run "$run"\n` };
    const commands = text`wait_for_turn ${turns.name} ${target.ready.id}\n`;
    return { ...listing, uses: ["engine/queue.sh"], commands, isInert: true };
  }
}

/** Commands that write the policy of the run in the step's folder. */
export function writePolicy({ confirm, label, ...rest }: Policy): Text {
  const plainTimeout = confirm?.timeout.known;
  const words = { ...rest, confirm: plainTimeout, way_in_only: confirm?.isOnlyForWayIn ? "yes" : undefined };
  const lines = Object.entries<Piece | undefined>(words).map(([key, value]) =>
    value === undefined ? "" : text`policy_${key}='${value}'\n`,
  );
  return Text.join([
    writeExpanded('"$job/policy"', Text.join(["state_prefix=$state_prefix\n", ...lines])),
    confirm && !plainTimeout ? addToPolicy("confirm", confirm.timeout) : "",
    label == null ? "" : addToPolicy("label", labelAsJson(label)),
  ]);
}

function addToPolicy(name: string, value: Piece): Text {
  return writeDecoded('>"$job/policy"', text`policy_${name}=${word(value)}\n`.base64);
}

/** A token may be null. */
function labelAsJson(label: string): Piece {
  const { known } = Text.of(label, "label");
  if (known !== undefined) return JSON.stringify([...known].slice(0, LONGEST_LABEL).join(""));
  return call("jsonencode", call("try", call("substr", label, 0, LONGEST_LABEL), null));
}

function listingOf(run: Run, waits: boolean): Pick<Task, "files" | "uploads" | "subject" | "whileHeld"> {
  const { jobs, policy } = run;
  const programs = [...jobs.flatMap(({ kind }) => kind.scripts), ...(policy.confirm ? DETACHED : [])];
  // A removal may concern any job that stays.
  const needsAllJobs = waits || policy.keeper;
  return {
    files: [
      run.opening ?? text``,
      writePolicy(policy),
      text`begin_listing "$job" ${needsAllJobs ? "all" : "due"}\n`,
      writeScripts(...[...new Set<ScriptName>(["run.sh", ...programs, ...(run.programs ?? [])])].sort()),
      text`set -- ${run.digests}\n`,
      ...jobs.map((job, i) => listJob(job, run.modes?.[i])),
      ...(run.own ? writeOwnJob(run, run.own) : []),
    ],
    uploads: jobs.flatMap(({ uploads }) => uploads),
    subject: subjectOf(run),
    whileHeld: run.whileHeld,
  };
}

function listJob(job: Job, mode: Piece = modeOf(job)): Text {
  const description = descriptionOf(job, mode, placesOf(job.record, "apply"));
  const inputs = onItsMachines(job, writeJob(job, "apply"));
  return text`if list_job ${job.record.tag} "$1" ${description}; then :\n${inputs}fi\nshift\n`;
}

/** A machine is not even sent what is for another. */
function onItsMachines({ isHere }: Job, commands: Text): Text {
  return isHere ? Text.join(onlyIf(isHere, commands.pieces)) : commands;
}

function carriedBy(job: Job): Text {
  return onItsMachines(job, Text.join(writeInputs(job.inputs)));
}

function writeOwnJob({ name, policy }: Run, { asRoot, commands, inputs = [] }: OwnJob): Text[] {
  return [
    text`make_job "$run/self"\n${writeName(name)}`,
    ...writeInputs([
      input("member", "expanded", text`run.sh ${launcher(asRoot)} - ${policy.record!}\n`),
      ...Object.entries(commands).flatMap(([file, each]) => each?.input(file) ?? []),
      ...inputs,
    ]),
  ];
}

function subjectOf({ name, jobs }: Run): Piece {
  const sizes = jobs.flatMap((job) => {
    const size = computedLength([carriedBy(job)]);
    return size ? [[job.name, call("nonsensitive", size)] as const] : [];
  });
  if (!sizes.length || jobs[0].name === name) return name;
  return text`${name}, whose largest member is ${greatestKey(Object.fromEntries(sizes))}`;
}
