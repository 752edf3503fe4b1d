import type { TerraformStack } from "cdktf";
import { applyNodeDependencies } from "../terraform/dependencies";
import { outsideAnyEnclosure } from "../terraform/enclosure";
import { Expression, valueOf } from "../terraform/expression";
import { StackFact } from "../terraform/facts";
import { call } from "../terraform/functions";
import { dependenciesIn } from "../terraform/references";
import type { Resource } from "../terraform/resource";
import type { Host } from "./host";
import { haveSameMachines } from "./machines";

/** A step, and the machines that it is on. */
interface HostStep {
  readonly host: Host;
  readonly step: Resource;
}

/** A step that leaves some machines of its fleet as they are, for now. */
export interface Hold extends HostStep {
  /** Whether this machine is one of those. Every plan knows it. */
  readonly isHeld: Expression;
  /** Whether there are any. */
  readonly isAnyHeld: Expression;
}

const holds = new StackFact(() => ({ all: [] as Hold[], forAll: [] as HostStep[], isLooking: false }));

export function addHold(hold: Hold): void {
  holds.of(hold.step).all.push(hold);
}

/** For a step that one machine does for all. Unless it has a hold of its own, it waits until those before it have ended. */
export function actForAll(step: HostStep): void {
  holds.of(step.step).forAll.push(step);
}

/**
 * Whether this machine is held back at a step, or at any that the step waits for: it must not act as if that had changed.
 * Nothing, if none of the host's steps can be held. To be asked for only at synth.
 */
export function heldAt(step: Resource, host: Host): Expression | undefined {
  const { all, forAll } = holds.of(step);
  const isHere = (other: HostStep): boolean => other.host === host || haveSameMachines(other.host, host);
  const waiting = forAll.filter((other) => isHere(other) && !all.some((hold) => hold.step === other.step));
  if (!all.some(isHere) && !(all.length && waiting.length)) return undefined;
  return new Expression((context) => {
    const before = <Each extends HostStep>(later: Resource, steps: Each[]): Each[] => {
      const awaited = context.preparing ? undefined : awaitedBy(step.cdktfStack, later);
      return steps.filter((each) => awaited?.has(each.step.address));
    };
    const conditions = [
      ...before(step, all.filter(isHere)).map(({ isHeld }) => isHeld),
      ...(waiting.length ? before(step, waiting) : [])
        .flatMap((other) => before(other.step, all))
        .map(({ isAnyHeld }) => isAnyHeld),
    ];
    return (conditions.length ? call("anytrue", conditions) : valueOf(false)).render(context);
  });
}

/** The graph is read from the stack's JSON, which asks for the holds in turn. That reading gets none. */
function awaitedBy(stack: TerraformStack, step: Resource): Set<string> | undefined {
  const fact = holds.of(stack);
  if (fact.isLooking) return undefined;
  fact.isLooking = true;
  try {
    stack.node.findAll().forEach(applyNodeDependencies);
    return outsideAnyEnclosure(() => dependenciesIn(stack, step.address));
  } finally {
    fact.isLooking = false;
  }
}
