import { createHash } from "node:crypto";
import type { Delivery, SshClient } from "cdktf-provision";

/** What a test can be varied by. The first value of each is the default. */
export const DIMENSIONS = {
  client: ["openssh", "built-in"] as SshClient[],
  delivery: ["per-file", "bundle"] as Delivery[],
  /** The host's sh, with its awk: mawk, gawk, and BusyBox's own. */
  shell: ["dash", "bash", "busybox"] as const,
  engine: ["terraform", "terraform-1.9", "opentofu-1.9", "opentofu"] as const,
};

export type Dimension = keyof typeof DIMENSIONS;
export type Variant = { [D in Dimension]: (typeof DIMENSIONS)[D][number] };

/** ENGINE=opentofu runs on that engine every test that does not choose its own. */
export const DEFAULT_VARIANT = {
  ...Object.fromEntries(Object.entries(DIMENSIONS).map(([name, values]) => [name, values[0]])),
  ...(process.env.ENGINE && { engine: process.env.ENGINE }),
} as Variant;

/** Rows in which each value of a dimension meets each value of every other. The first row has the defaults. */
export function pairwise(dimensions: Dimension[]) {
  const candidates = dimensions.reduce<Partial<Variant>[]>(
    (rows, name) => rows.flatMap((row) => DIMENSIONS[name].map((value) => ({ ...row, [name]: value }))),
    [{}],
  );
  if (dimensions.length < 3) return candidates;
  const pairsOf = (row: Partial<Variant>) =>
    dimensions.flatMap((a, i) => dimensions.slice(i + 1).map((b) => `${row[a]} ${row[b]}`));
  const unmet = new Set(candidates.flatMap(pairsOf));
  const gain = (row: Partial<Variant>) => pairsOf(row).filter((pair) => unmet.has(pair)).length;
  const rows: Partial<Variant>[] = [];
  while (unmet.size) {
    rows.push(candidates.reduce((best, row) => (gain(row) > gain(best) ? row : best)));
    pairsOf(rows.at(-1)!).forEach((pair) => unmet.delete(pair));
  }
  return rows;
}

/** The fewest rows that have each value once. The first dimension begins at its default; `seed` pairs off the others. */
export function eachValue(dimensions: Dimension[], seed: string) {
  const offsets = [0, ...createHash("sha256").update(seed).digest()];
  const length = Math.max(1, ...dimensions.map((name) => DIMENSIONS[name].length));
  return Array.from({ length }, (_, row): Partial<Variant> =>
    Object.fromEntries(
      dimensions.map((name, i) => [name, DIMENSIONS[name][(row + offsets[i]) % DIMENSIONS[name].length]]),
    ),
  );
}
