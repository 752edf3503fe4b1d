import type { IConstruct } from "constructs";
import { markAsOurs } from "../terraform/dependencies";
import { joinStack } from "../terraform/stack";
import { checkProps, type ShapeName } from "./check";

/** What each construct does first: it joins its stack, and has its props checked. */
export function beginConstruct(construct: IConstruct, shape: ShapeName, props: unknown): void {
  joinStack(construct);
  markAsOurs(construct);
  checkProps(construct, shape, props);
}
