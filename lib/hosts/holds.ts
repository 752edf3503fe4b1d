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

/** A step that leaves some machines of its fleet as they are, for now. */
export interface Hold {
  readonly host: Host;
  readonly step: Resource;
  /** Whether this machine is one of those. Every plan knows it. */
  readonly isHeld: Expression;
}

const holds = new StackFact(() => ({ all: [] as Hold[], isLooking: false }));

export function addHold(hold: Hold): void {
  holds.of(hold.step).all.push(hold);
}

/**
 * Whether this machine is held back at a step, or at any that the step waits for: it must not act as if that had changed.
 * Nothing, if none of the host's steps has a hold. To be asked for only at synth.
 */
export function heldAt(step: Resource, host: Host): Expression | undefined {
  const candidates = holds.of(step).all.filter((hold) => hold.host === host || haveSameMachines(hold.host, host));
  if (!candidates.length) return undefined;
  return new Expression((context) => {
    const awaited = context.preparing ? undefined : awaitedBy(step.cdktfStack, step);
    const conditions = candidates.filter((hold) => awaited?.has(hold.step.address)).map(({ isHeld }) => isHeld);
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
