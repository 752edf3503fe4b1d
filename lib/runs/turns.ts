import { Token } from "cdktf";
import type { Construct } from "constructs";
import type { DestroyOptions, Script } from "../clients/client";
import { refuse, show } from "../errors";
import { type Finisher, GuardedStep } from "../hosts/guarded-step";
import type { Target } from "../hosts/target";
import { type TaskProps, taskScript } from "../hosts/task";
import type { ScriptName } from "../shell/scripts";
import { call } from "../terraform/functions";
import { sha256 } from "../terraform/ids";
import { Repetition } from "../terraform/repetition";
import type { Body, Resource } from "../terraform/resource";
import { type Piece, Text, text } from "../terraform/text";
import type { Once } from "./once";

export interface TurnOptions {
  /** How many machines take their turn at a time. */
  readonly batchSize?: number;
  /** How many machines may be passed over, until a later apply. */
  readonly maxUnreachable?: number;
  /** Whether the new machines are one batch. */
  readonly startTogether?: boolean;
  /** One of `UndoScope`. */
  readonly undoScope?: Text;
  /** Whether to send a run twice does no harm, since the host knows what is due. */
  readonly isHarmlessToRepeat?: boolean;
}

/**
 * Terraform cannot order the instances of a resource. So each instance of a step only leaves its run on its machine,
 * and this one resource then gives the machines their turns.
 *
 * When a turn fails, only this resource is tried again. So it also carries the runs that its own apply has not sent.
 */
export class Turns implements Finisher {
  public readonly step: GuardedStep;
  public readonly mayPassOver: boolean;
  public readonly makesUp: boolean;
  /** Its commands that run once. */
  public readonly keys: Once[] = [];
  private readonly sender: Resource;

  /** @param feature - The prop that asks for turns. */
  public constructor(
    target: Target,
    scope: Construct,
    sending: GuardedStep,
    feature: string,
    props: TurnOptions & Pick<TaskProps, "repetition" | "task"> & { lock: Piece },
  ) {
    const { batchSize, maxUnreachable, startTogether, undoScope, repetition: machines = target.repetition } = props;
    const { step, isFresh, wasHeld } = sending;
    this.sender = step;
    this.mayPassOver = maxUnreachable != null;
    this.makesUp = Boolean(props.isHarmlessToRepeat);
    const client = target.openSshFor(feature);
    checkWholeNumber("batchSize", batchSize, 1);
    checkWholeNumber("maxUnreachable", maxUnreachable, 0);
    if (machines.key) target.ready.turns.push(() => this.name);
    const id = step.get("id");
    const construct = target.pathOf(scope);
    const obeying = (script: ScriptName): Script => {
      const entering = this.keys.length ? 'shift 3\nenter_state "$@"\n' : "";
      const commands = text`turn_name=${this.name} turn_step=$1 turn_lock=$2 turn_address=$3\n${entering}eval "$order"\n`;
      return { construct, uses: [script], commands };
    };
    const run = (carriesWork: boolean): Body[] =>
      client.takeTurns({
        ...{ machines, startTogether, undoScope, isFresh, fleet: target.fleet, address: step.instanceAddress },
        batchSize: batchSize == null ? undefined : Text.of(batchSize, "batchSize"),
        mostSilent: maxUnreachable == null ? undefined : Text.of(maxUnreachable, "maxUnreachable"),
        keys: this.keys.map(({ assignments }) => assignments),
        name: machines.key ? call("tostring", machines.key) : target.host.node.id,
        ready: target.ready.id,
        isHeld: sending.isHeld,
        mayHaveMissed: this.makesUp || this.mayPassOver || wasHeld,
        prelude: text`${target.sudoPassword}${target.whereabouts(scope)}set -- ${id} ${props.lock} ${step.instanceAddress.base64}${this.keys.length ? text` ${target.state()}` : ""}\n`,
        question: { ...obeying("engine/standing.sh"), isInert: true },
        script: obeying("engine/turns.sh"),
        work: carriesWork ? taskScript(target, scope, id, props.lock, props.task()) : undefined,
      });
    this.step = new GuardedStep(scope, `${step.node.id}_turns`, {
      type: "terraform_data",
      repetition: Repetition.ONCE,
      triggers: () => ({ steps: call("sha256", call("join", " ", machines.list(sending.unlessHeld(id, "-")))) }),
      dependsOn: () => [],
      run: () => run(true),
      check: () => run(false),
    });
  }

  /** The step's folder on each machine. */
  public get name(): string {
    return sha256(`${this.sender.cdktfStack.node.path} ${this.sender.friendlyUniqueId}`).slice(0, 16);
  }
}

function checkWholeNumber(name: string, value: number | undefined, least: number): void {
  if (value == null || Token.isUnresolved(value) || (Number.isInteger(value) && value >= least)) return;
  refuse(`${name} is ${show(value)}. Give a whole number from ${least}.`);
}

export function turnsOnDestroy(target: Target, scope: Construct, batchSize?: number): DestroyOptions["turns"] {
  return batchSize ? { fleet: target.fleet, step: sha256(scope.node.path).slice(0, 12), batchSize } : undefined;
}
