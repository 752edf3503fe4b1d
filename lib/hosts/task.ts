import { Token } from "cdktf";
import type { Construct } from "constructs";
import type { Script, Upload } from "../clients/client";
import { warn } from "../errors";
import type { OnFailure } from "../provisioners/commands";
import { word } from "../shell/quote";
import type { ScriptName } from "../shell/scripts";
import type { Expression } from "../terraform/expression";
import { StackFact } from "../terraform/facts";
import type { Repetition } from "../terraform/repetition";
import type { Body } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import { GuardedStep, type GuardedStepProps } from "./guarded-step";
import { heldAt } from "./holds";
import type { Target } from "./target";

const MOST_INSTANCES_WITHOUT_WARNING = 500;
const instances = new StackFact(() => ({ count: 0 }));

/** What a step does on the host. All its text is ASCII. */
export interface Task extends Pick<Script, "isInert" | "whileHeld"> {
  /** Scripts that define what `files` and `commands` call, beyond `runtime/step.sh`. */
  readonly uses?: readonly ScriptName[];
  /** Commands that fill the job folder. */
  readonly files: readonly Text[];
  readonly commands: Text;
  readonly uploads?: readonly Upload[];
  /** What an error calls it if it is more than the client can carry. By default, the construct. */
  readonly subject?: Piece;
}

export interface TaskProps extends Pick<GuardedStepProps, "type" | "triggers" | "dependsOn" | "comment" | "finisher"> {
  /** @default - every machine */
  readonly repetition?: Repetition;
  /** Steps that name the same lock never overlap on a machine. Without one, a step excludes only its own repair. */
  readonly lock?: Piece;
  readonly onFailure?: OnFailure;
  /** Whether the host may ask for a turn, where the client can give one. */
  readonly mayTakeTurns?: boolean;
  readonly task: () => Task;
}

/** Adds a task that runs from the work folder, at least once for each set of triggers. */
export function addTask(target: Target, scope: Construct, name: string, props: TaskProps): GuardedStep {
  const { client, ready } = target;
  const repetition = props.repetition ?? target.repetition;
  warnIfLarge(target, repetition);
  const fleet = props.mayTakeTurns && repetition.key ? target.fleet : undefined;
  const run = (id: Expression, task: Task, more: Partial<Script> = {}): Body[] =>
    client.run({ ...taskScript(target, scope, id, props.lock, task), onFailure: props.onFailure, fleet, ...more });
  const failUnlessDone = (id: Expression, address: Text): Body[] => {
    const message = text`this step was interrupted again. To finish it, run:\nterraform apply -replace=${word(address)}`;
    return run(id, { files: [], commands: text`fail ${word(message)}\n` });
  };
  const finish = ({ commands, ...task }: Task): Task => ({ ...task, commands: text`${commands}write_receipt\n` });
  const begin = (id: Expression): Body[] => {
    const [later, isHeld] = [props.finisher?.(), step.isHeld];
    if (!later) return run(id, finish(props.task()), { isHeld });
    const finisher = `${step.step.address} ${later.step.step.address}`;
    return run(id, props.task(), { isHeld, finisher, mayPassOver: later.mayPassOver });
  };

  const step: GuardedStep = new GuardedStep(scope, name, {
    type: props.type,
    repetition,
    triggers: props.triggers,
    comment: props.comment,
    dependsOn: () => [ready.done, ...props.dependsOn()],
    isHeld: (resource) => heldAt(resource, target.host),
    finisher: props.finisher,
    run: begin,
    // A repair comes after the finisher, and must not do the work in its place.
    repair: (id, address) => (props.finisher?.() ? failUnlessDone(id, address) : run(id, finish(props.task()))),
    check: failUnlessDone,
  });
  return step;
}

/** Only a count that is known at synth can be counted. */
function warnIfLarge({ host, stack }: Target, { metaArguments: { count } }: Repetition): void {
  if (typeof count !== "number" || Token.isUnresolved(count)) return;
  if ((instances.of(stack).count += count) <= MOST_INSTANCES_WITHOUT_WARNING) return;
  warn(
    host,
    `The stack has more than ${MOST_INSTANCES_WITHOUT_WARNING} steps times machines, and Terraform will plan it slowly. Merge steps, or split the fleet over stacks.`,
  );
}

/** A task as a script, under the id of a step. */
export function taskScript(target: Target, scope: Construct, id: Piece, lock: Piece | undefined, task: Task): Script {
  const opening = text`${target.sudoPassword}${target.whereabouts(scope)}require_work_folder ${target.ready.inboxLink.repairAddress}\nbegin ${id} ${lock ?? id}\nenter_state ${target.state()}\n`;
  const uses = ["step.sh", ...(task.uses ?? [])] as const;
  const commands = Text.join([opening, ...task.files, task.commands]);
  const { uploads, subject, isInert, whileHeld } = task;
  return { construct: target.pathOf(scope), uses, commands, uploads, subject, isInert, whileHeld };
}

/** The function of `runtime/step.sh` that starts a program. */
export function launcher(asRoot: boolean | undefined): string {
  return asRoot ? "launch_as_root" : "launch";
}
