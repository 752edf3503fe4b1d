import fc from "fast-check";
import { rootTest } from "../../support/needs";
import { STEPS } from "./steps";
import { PURGED, SHARED_WITH_PEOPLE, World } from "./world";

// A seeded walk over three sets and two logins, against a model of the host. STEPS and SEED give other walks.

const COUNT = Number(process.env.STEPS ?? 8);
const SEED = Number(process.env.SEED ?? 1);
const PATHS = [PURGED, SHARED_WITH_PEOPLE].flatMap((root) =>
  ["a", "d", "d/b", "d/e/a"].map((name) => `${root}/${name}`),
);

function walk() {
  const sample = <T>(arbitrary: fc.Arbitrary<T>) => fc.sample(fc.noBias(arbitrary), { seed: SEED, numRuns: COUNT });
  const names = Object.keys(STEPS);
  // In shuffled rounds, so that no kind of step is left out for long.
  const order = sample(fc.shuffledSubarray(names, { minLength: names.length })).flat();
  const choice = { path: fc.constantFrom(...PATHS), set: fc.nat(2), kind: fc.constantFrom("file", "link", "block") };
  return sample(fc.record(choice)).map((each, i) => ({ step: order[i], ...each, text: `v${i}` }));
}

rootTest.on({ client: "openssh" })(
  `${COUNT} seeded steps leave what the model says, do what was previewed, run the hooks that are owed, and lose nothing`,
  async (lab) => {
    const world = await World.start(lab);
    for (const choice of walk()) {
      await STEPS[choice.step](world, choice).catch(async (error) => {
        throw new Error(`${JSON.stringify(choice)}\n${error.message.slice(-1500)}\n${await world.records()}`);
      });
      const { found, expected, output } = world.compare();
      const told = JSON.stringify(found) === JSON.stringify(expected) ? "" : output;
      expect({ choice, told, ...found }).toEqual({ choice, told: "", ...expected });
    }
    expect(await world.project.plan()).toContain("No changes");
  },
  COUNT * 60_000,
);
