import { Token } from "cdktf";
import type { Construct } from "constructs";
import type { DestroyOptions } from "../clients/client";
import { refuse, show } from "../errors";
import type { Dependency } from "../terraform/dependencies";
import { call } from "../terraform/functions";
import { sha256 } from "../terraform/ids";
import { Repetition } from "../terraform/repetition";
import type { Body, Resource } from "../terraform/resource";
import { Text, text } from "../terraform/text";
import { GuardedStep } from "./guarded-step";
import type { Target } from "./target";

export interface TurnOptions {
  /** Makes the machines take turns, this many at a time. */
  readonly batchSize?: number;
  /** How many machines may be passed over, and left to the step's repair. */
  readonly maxUnreachable?: number;
  /** Whether the new machines are one batch, as they are by default. */
  readonly startTogether?: boolean;
}

/**
 * Terraform cannot order the instances of a resource. So each instance of a step only leaves its work on its machine,
 * and this one resource then gives the machines their turns.
 */
export class Turns {
  /** What to wait for until every machine has had its turn. */
  public readonly done: Dependency;
  private readonly step: Resource;

  public constructor(
    target: Target,
    scope: Construct,
    stepName: string,
    { step, isFresh }: GuardedStep,
    machines: Repetition,
    { batchSize, maxUnreachable, startTogether = true }: TurnOptions,
  ) {
    this.step = step;
    const feature = batchSize == null ? "maxUnreachable" : "batchSize";
    const client = target.openSshFor(feature);
    if (!machines.key) refuse(`${feature} is given, but the host is not a fleet. Remove it.`);
    checkWholeNumber("batchSize", batchSize, 1);
    checkWholeNumber("maxUnreachable", maxUnreachable, 0);
    target.ready.turns.push(() => this.name);
    const run = (): Body[] =>
      client.takeTurns({
        machines,
        batchSize: batchSizeOf(batchSize),
        lenience: maxUnreachable == null ? undefined : { most: Text.of(maxUnreachable, "maxUnreachable"), isFresh },
        startTogether,
        fleet: target.fleet,
        prelude: text`${target.sudoPassword}${target.whereabouts(scope)}set -- ${step.get("id")} ${call("tostring", isFresh)} "$(echo ${step.instanceAddress.base64} | base64 -d)"\n`,
        script: { construct: target.pathOf(scope), uses: ["turn.sh"], commands: text`"$action" ${this.name} "$@"\n` },
      });
    this.done = new GuardedStep(scope, `${stepName}_turns`, {
      type: "terraform_data",
      repetition: Repetition.ONCE,
      triggers: () => ({ steps: call("sha256", call("join", " ", machines.list(step.get("id")))) }),
      dependsOn: () => [],
      run,
      check: run,
    }).last;
  }

  /** The step's folder on each machine. */
  public get name(): string {
    return sha256(`${this.step.cdktfStack.node.path} ${this.step.friendlyUniqueId}`).slice(0, 16);
  }
}

/** Without one, all the machines are one batch. */
export function batchSizeOf(batchSize: number | undefined): Text {
  return Text.of(batchSize ?? 1_000_000, "batchSize");
}

function checkWholeNumber(name: string, value: number | undefined, least: number): void {
  if (value == null || Token.isUnresolved(value) || (Number.isInteger(value) && value >= least)) return;
  refuse(`${name} is ${show(value)}. Give a whole number from ${least}.`);
}

export function turnsOnDestroy(target: Target, scope: Construct, batchSize?: number): DestroyOptions["turns"] {
  if (batchSize == null) return undefined;
  const step = sha256(scope.node.path).slice(0, 12);
  return { fleet: target.fleet, step, batchSize: knownBatchSize(batchSize) };
}

/** What runs without the code cannot read a token, so with one the machines go singly. */
export function knownBatchSize(batchSize: number): number {
  return Token.isUnresolved(batchSize) ? 1 : batchSize;
}
