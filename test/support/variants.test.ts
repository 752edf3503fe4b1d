import { type Dimension, DIMENSIONS, eachValue, pairwise } from "./variants";

const all = Object.keys(DIMENSIONS) as Dimension[];

test("every value of each dimension meets every value of each other, in the fewest rows that can hold them", () => {
  const rows = pairwise(all);
  const pairs = all.flatMap((a, i) =>
    all.slice(i + 1).flatMap((b) => DIMENSIONS[a].flatMap((x) => DIMENSIONS[b].map((y) => ({ [a]: x, [b]: y })))),
  );
  for (const pair of pairs) expect(rows).toContainEqual(expect.objectContaining(pair));
  expect([pairs.length, rows.length]).toEqual([44, DIMENSIONS.shell.length * DIMENSIONS.engine.length]);
});

test("onEach leaves out no value, and pairs them off differently from one test to the next", () => {
  const coverings = Array.from({ length: 10 }, (_, i) => eachValue(all, `title ${i}`));
  for (const rows of coverings) {
    for (const name of all) expect(new Set(rows.map((row) => row[name]))).toEqual(new Set(DIMENSIONS[name]));
  }
  expect(new Set(coverings.map(([{ delivery }]) => delivery))).toEqual(new Set(DIMENSIONS.delivery));
});
