import { Token } from "cdktf";
import type { Construct } from "constructs";
import type { DestroyOptions } from "../clients/client";
import { refuse, show } from "../errors";
import { GuardedStep } from "../hosts/guarded-step";
import type { Target } from "../hosts/target";
import { type Finisher, type TaskProps, taskScript } from "../hosts/task";
import { optionForTurns } from "../steps/terms";
import { call } from "../terraform/functions";
import { sha256 } from "../terraform/ids";
import { Repetition } from "../terraform/repetition";
import type { Body, Resource } from "../terraform/resource";
import { Text, text } from "../terraform/text";

export interface TurnOptions {
  /** How many machines take their turn at a time. */
  readonly batchSize?: number;
  /** How many machines may be passed over, until a later apply. */
  readonly maxUnreachable?: number;
  /** Whether the new machines are one batch. */
  readonly startTogether?: boolean;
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
  private readonly sender: Resource;

  public constructor(
    target: Target,
    scope: Construct,
    stepName: string,
    { step, isFresh }: GuardedStep,
    props: TurnOptions & Pick<TaskProps, "repetition" | "lock" | "task">,
  ) {
    const { batchSize, maxUnreachable, startTogether, repetition: machines = target.repetition } = props;
    this.sender = step;
    this.mayPassOver = maxUnreachable != null;
    const feature = optionForTurns(props) ?? "startTogether: false";
    const client = target.openSshFor(feature);
    if (!machines.key) refuse(`${feature} is given, but the host is not a fleet. Remove it.`);
    checkWholeNumber("batchSize", batchSize, 1);
    checkWholeNumber("maxUnreachable", maxUnreachable, 0);
    target.ready.turns.push(() => this.name);
    const id = step.get("id");
    const run = (carriesWork: boolean): Body[] =>
      client.takeTurns({
        ...{ machines, startTogether, isFresh, fleet: target.fleet, address: step.instanceAddress },
        batchSize: batchSize == null ? undefined : Text.of(batchSize, "batchSize"),
        mostSilent: maxUnreachable == null ? undefined : Text.of(maxUnreachable, "maxUnreachable"),
        prelude: text`${target.sudoPassword}${target.whereabouts(scope)}set -- ${id} "$(echo ${step.instanceAddress.base64} | base64 -d)"\n`,
        script: {
          construct: target.pathOf(scope),
          uses: ["engine/turns.sh"],
          commands: text`"$action" ${this.name} "$@" "$freshness"\n`,
        },
        work: carriesWork ? taskScript(target, scope, id, props.lock, props.task()) : undefined,
      });
    this.step = new GuardedStep(scope, `${stepName}_turns`, {
      type: "terraform_data",
      repetition: Repetition.ONCE,
      triggers: () => ({ steps: call("sha256", call("join", " ", machines.list(id))) }),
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
