// Usage: tsx bench/compare.ts OTHER_CHECKOUT
//
// Times this checkout and another, which must be built, in turns. The peers are the same for both, so a change in one of
// these times is the change in each ratio of targets.ts that has it.
import { join } from "node:path";
import { run } from "../test/support/process";
import { ROOT } from "../test/support/tools";
import { FLEET_RACES, nameOf } from "./fleet";
import { median, ONLY, ROUNDS } from "./measure";
import { CASES, RACES } from "./race";
import { table, TITLES } from "./report";
import { SCENES, type Seconds } from "./scenes";
import { SEQUENCE_SCENES } from "./sequences";

/** Programs that give seconds by name, with either checkout's own benchmark. */
const TRIALS = [
  ...RACES.filter(({ contender }) => /^(Bundle|Per file|tar)/.test(contender)).map((entry) => {
    const name = `${entry.contender}, ${entry.bytes ? "50 MB" : `${entry.files} files`}`;
    const rows = CASES.map((each) => `"${name}: ${TITLES[each]}": seconds.${each}`);
    const answer = `({ seconds, synth }) => ({ ${rows}, "${name}: Synth": synth?.seconds })`;
    return [name, `require("./bench/race").race(${JSON.stringify(entry)}).then(${answer})`];
  }),
  ...Object.keys(SCENES).map((name) => [
    name,
    `Promise.resolve(require("./bench/scenes").SCENES["${name}"]?.()).then((seconds) => ({ "${name}": seconds }))`,
  ]),
  ...Object.keys(SEQUENCE_SCENES)
    .filter((name) => !/^The same|release 0/.test(name))
    .map((name) => [
      name,
      `require("./bench/sequences").SEQUENCE_SCENES["${name}"]().then((seconds) => ({ "${name}": seconds }))`,
    ]),
  ...FLEET_RACES.filter(({ contender }) => contender === "Sequence").map((entry) => {
    const name = nameOf(entry);
    const rows = (["first", "edit"] as const).flatMap((each) => [
      `"${name}: ${TITLES[each]}": ${each}?.seconds`,
      `"${name}: ${TITLES[each]}, CPU here": ${each}?.cpuHere`,
      `"${name}: ${TITLES[each]}, CPU of the hosts": ${each}?.cpuOfHosts`,
    ]);
    const answer = `({ first, edit }) => ({ ${rows} })`;
    return [name, `require("./bench/fleet").raceFleet(${JSON.stringify(entry)}).then(${answer})`];
  }),
].filter(([name]) => ONLY.test(name));

async function main(other: string) {
  const samples: Record<string, number[][]> = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, program] of TRIALS) {
      console.error(`Round ${round + 1} of ${ROUNDS}: ${name}`);
      for (const [side, cwd] of round % 2 ? [...[other, ROOT].entries()].reverse() : [other, ROOT].entries()) {
        const printing = `${program}.then((seconds) => console.log(JSON.stringify(seconds)))`;
        const seconds: Seconds = JSON.parse(await run(join(ROOT, "node_modules/.bin/tsx"), ["-e", printing], { cwd }));
        for (const [row, value] of Object.entries(seconds)) (samples[row] ??= [[], []])[side].push(value);
      }
    }
  }
  const rows = Object.entries(samples).map(([row, sides]) => {
    const [theirs, ours] = sides.map(median);
    return [row, theirs?.toFixed(2) ?? "", ours.toFixed(2), theirs ? `${(ours / theirs).toFixed(2)}x` : ""];
  });
  console.log(table(["Case", "There, s", "Here, s", "Here over there"], rows));
}

void main(process.argv[2]);
