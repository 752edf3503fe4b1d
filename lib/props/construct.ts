import type { IConstruct } from "constructs";
import { refuse, within } from "../errors";
import { markAsOurs } from "../terraform/dependencies";
import { joinStack } from "../terraform/stack";
import { checkProps, hasProp, type Shape, type ShapeName } from "./check";

const written = new WeakMap<IConstruct, { props: Record<string, unknown>; number: number }>();
let count = 0;

/** What each construct does first: it joins its stack, and has its props checked. */
export function beginConstruct(construct: IConstruct, shape: ShapeName | Shape, props: unknown): void {
  joinStack(construct);
  markAsOurs(construct);
  if (typeof shape === "string") within(construct, () => refuseMeaningless(shape, props));
  checkProps(construct, shape, props);
  written.set(construct, { props: { ...(props as object) }, number: count++ });
}

export function givenProps(construct: IConstruct): Record<string, unknown> {
  return written.get(construct)?.props ?? {};
}

/** For a construct that the library makes for itself. People are shown nothing of it. */
export function hideProps(construct: IConstruct): void {
  written.delete(construct);
}

/** Those that the user has written. The tree has another order, if they were added to its branches by turns. */
export function inOrderWritten(constructs: readonly IConstruct[]): IConstruct[] {
  return constructs.filter((each) => written.has(each)).sort((a, b) => written.get(a)!.number - written.get(b)!.number);
}

/** What most steps take, so that one of these is no slip of the pen. */
const STEP_PROPS = [
  "healthCheck",
  "batchSize",
  "detectDrift",
  "removalPolicy",
  "onlyIf",
  "movedFrom",
  "undo",
  "runOn",
  "confirmLogin",
  "maxUnreachable",
  "beforeChange",
  "afterChange",
];

function refuseMeaningless(shape: ShapeName, props: unknown): void {
  const given = (props ?? {}) as Record<string, unknown>;
  const key = STEP_PROPS.find((each) => (given[each] ?? false) !== false && !hasProp(shape, each));
  if (key) refuse(`${key} has no meaning for a ${shape.replace(/Props$/, "")}. Remove it.`);
}
