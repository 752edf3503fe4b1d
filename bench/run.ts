// Races the library against its peers, and prints the figures and the targets. A whole run publishes them too.
import { availableParallelism, cpus } from "node:os";
import { run } from "../test/support/process";
import { ENGINES, ROOT } from "../test/support/tools";
import { DEFAULT_VARIANT } from "../test/support/variants";
import { fleetTable, raceFleets } from "./fleet";
import { LONGEST_REPEATED, median, ONLY, ROUNDS } from "./measure";
import { headlineTable, publish, publishChart } from "./publish";
import { combine, race, RACES, type Result } from "./race";
import { resultsTable, scenesTable } from "./report";
import { SCENES } from "./scenes";
import { SEQUENCE_SCENES } from "./sequences";
import { targetsTable } from "./targets";
import { vocabularyTable } from "./vocabulary";

async function awsEntryCost() {
  const program = `require("cdktf");
    const [time, memory] = [performance.now(), process.memoryUsage.rss()];
    require("cdktf-provision/aws");
    JSON.stringify([performance.now() - time, (process.memoryUsage.rss() - memory) / 2 ** 20])`;
  const samples: number[][] = [];
  for (let i = 0; i < 9; i++) samples.push(JSON.parse(await run(process.execPath, ["-p", program], { cwd: ROOT })));
  return {
    milliseconds: median(samples.map(([time]) => time)),
    megabytes: median(samples.map(([, memory]) => memory)),
  };
}

async function main() {
  // Round by round, so that a slow minute of the machine falls on all alike.
  const races = RACES.filter(({ contender, files }) => ONLY.test(`${contender}, ${files} files`));
  const rounds = races.map((): Result[] => []);
  const scenes = Object.entries({ ...SCENES, ...SEQUENCE_SCENES })
    .filter(([name]) => ONLY.test(name))
    .map(([name, play]) => ({ name, play, times: [] as number[] }));
  for (let round = 1; round <= ROUNDS; round++) {
    for (const [i, entry] of races.entries()) {
      if (rounds[i][0]?.seconds.first > LONGEST_REPEATED) continue;
      console.error(`Round ${round} of ${ROUNDS}: ${entry.contender}, ${entry.files} files`);
      rounds[i].push(await race(entry));
    }
    for (const { name, play, times } of scenes) {
      if (times[0] > LONGEST_REPEATED) continue;
      times.push(await play());
      console.error(`Round ${round} of ${ROUNDS}: ${name}: ${times.at(-1)!.toFixed(2)} s`);
    }
  }
  const fleets = await raceFleets();
  const results = rounds.map(combine);
  const engine = (await run(ENGINES[DEFAULT_VARIANT.engine]!, ["version"], { env: { CHECKPOINT_DISABLE: "1" } })).split(
    "\n",
  )[0];
  const setting = `${availableParallelism()} cores of ${cpus()[0].model}, ${engine}, Node.js ${process.version}. Medians of ${ROUNDS} rounds; what takes over ${LONGEST_REPEATED} s ran once.`;
  const seconds = Object.fromEntries(scenes.map(({ name, times }) => [name, median(times)]));
  const figures = [setting, resultsTable(results), scenesTable(seconds), fleetTable(fleets)].join("\n\n");
  const targets = targetsTable(results, seconds, fleets, await awsEntryCost());
  console.log(`${figures}\n\n${targets}`);
  if (process.env.ONLY) return;
  const vocabulary = await vocabularyTable();
  console.log(`\n${vocabulary}`);

  const isBaseline = (name: string) => name.includes("on release");
  const scenesThat = (has: typeof isBaseline) =>
    scenesTable(Object.fromEntries(Object.entries(seconds).filter(([name]) => has(name))));
  const forUsers = [setting, resultsTable(results), scenesThat((name) => !isBaseline(name)), fleetTable(fleets)];
  await publish("docs/reference/performance.md", forUsers.join("\n\n"));
  await publish("docs/contributing/benchmark.md", [targets, vocabulary, scenesThat(isBaseline)].join("\n\n"));
  await publish("README.md", headlineTable(results, seconds, fleets));
  publishChart(results);
}

void main();
