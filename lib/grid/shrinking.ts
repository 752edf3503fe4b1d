import { idFor } from "../terraform/ids";
import { Resource } from "../terraform/resource";
import { Text } from "../terraform/text";
import type { GridResource } from "./resource";
import { isKnown } from "./rules";

const BITS = Array.from({ length: 24 }, (_, bit) => bit);

/**
 * References for `replace_triggered_by` that change when a size shrinks, and not when it grows.
 *
 * A plan cannot read the old size, but it can tell whether one key of a map has gone. So a resource stores, for each 1 in
 * the size, its leading bits up to there. A larger number has a 1 at the first place where this one has a 0.
 */
export function shrinkTriggers(deployment: GridResource, { name, size }: { name: string; size: number }): string[] {
  if (!isKnown(size)) return [];
  const keysWhere = (digit: number): string[] =>
    BITS.filter((bit) => ((size >> bit) & 1) === digit).map((bit) => `bit${bit}_after_${size >> (bit + 1)}`);
  const record = new Resource(
    deployment,
    idFor("size_of", Text.of(name, "name").known ?? `${deployment.node.children.length}`),
    {
      type: "terraform_data",
      repetition: deployment.repetition,
      body: () => ({ input: Object.fromEntries(keysWhere(1).map((key) => [key, true])) }),
    },
  );
  return keysWhere(0).map((key) => `${record.triggerAddress}.input.${key}`);
}
