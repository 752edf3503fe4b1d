import type { FleetResult } from "./fleet";
import { CASES, type Result } from "./race";
import { table, TITLES } from "./report";
import type { SCENES, Seconds } from "./scenes";
import { fleetPeaks, type SEQUENCE_SCENES } from "./sequences";

const atLeast = (name: string, value: number, goal: number) => [
  name,
  `at least ${goal}x`,
  `${value.toFixed(2)}x`,
  value >= goal ? "yes" : "**no**",
];
const atMost = (name: string, value: number, goal: number, unit = "x") => [
  name,
  `at most ${goal}${unit}`,
  `${value.toFixed(unit === "x" ? 2 : 0)}${unit}`,
  value <= goal ? "yes" : "**no**",
];

/** Without the rows whose cases have not run. */
const tableOf = (rows: string[][]) =>
  table(
    ["Case", "Target", "Measured", "Met"],
    rows.filter(([, , measured]) => !/NaN|Infinity/.test(measured)),
  );

function fleetTargets(fleets: FleetResult[]) {
  const of = (contender: FleetResult["contender"], machines = 50) =>
    fleets.find((each) => each.contender === contender && each.machines === machines);
  const first = (...which: Parameters<typeof of>) => of(...which)?.first.seconds ?? NaN;
  const edit = (...which: Parameters<typeof of>) => of(...which)?.edit?.seconds ?? NaN;
  return [
    atMost("50 machines, one edit: time over `tar | ssh`", edit("Sequence") / edit("tar | ssh"), 2.3),
    atLeast(
      "50 machines, one edit: speed over the faster peer",
      Math.min(edit("pyinfra"), edit("Ansible with Mitogen")) / edit("Sequence"),
      1.7,
    ),
    atLeast("50 machines, first apply: speed over pyinfra", first("pyinfra") / first("Sequence"), 1.4),
    atMost("First apply on 200 machines: time over 20", first("Sequence", 200) / first("Sequence", 20), 11),
    atMost(
      "That apply: the memory of Terraform and all that it starts",
      of("Sequence", 200)?.first.megabytes ?? NaN,
      1024,
      " MB",
    ),
  ];
}

export const fleetTargetsTable = (fleets: FleetResult[]) => tableOf(fleetTargets(fleets));

export function targetsTable(
  results: Result[],
  seconds: Seconds,
  fleets: FleetResult[],
  awsEntry: { milliseconds: number; megabytes: number },
) {
  const notRun = { seconds: {}, megabytes: NaN, synth: { seconds: NaN, megabytes: NaN } } as Result;
  const of = (contender: string, files: number) =>
    results.find((each) => each.contender === contender && each.files === files) ?? notRun;
  const ratio = (name: (typeof CASES)[number], slow: Result, fast: Result) => slow.seconds[name] / fast.seconds[name];
  const scene = (name: keyof typeof SCENES | keyof typeof SEQUENCE_SCENES) => seconds[name];
  const server = scene("A server of 20 members, one changed");
  const [large, small] = [of("Bundle", 5000), of("Bundle", 500)];
  return tableOf([
    atLeast(
      "Bundle, first apply, 100 files: speed over by hand",
      ratio("first", of("By hand", 100), of("Bundle", 100)),
      3,
    ),
    atLeast("Bundle, first apply, 500 files: speed over by hand", ratio("first", of("By hand", 500), small), 12),
    atLeast("Bundle, unchanged, 500 files: speed over by hand", ratio("unchanged", of("By hand", 500), small), 10),
    atMost(
      "Bundle, one edit, 100 files: time over `tar | ssh`",
      ratio("edit", of("Bundle", 100), of("tar | ssh", 100)),
      2.5,
    ),
    ...CASES.map((name) =>
      atMost(
        `Per file, ${TITLES[name].toLowerCase()}, 100 files: time over by hand`,
        ratio(name, of("Per file", 100), of("By hand", 100)),
        1.35,
      ),
    ),
    atMost(
      "Bundle, 5,000 files: time over 500, in the worst case",
      Math.max(...CASES.map((name) => ratio(name, large, small))),
      12,
    ),
    atMost("Bundle, 5,000 files: Terraform's memory", large.megabytes, 500, " MB"),
    atMost("Synth of 5,000 files: time over 500", large.synth!.seconds / small.synth!.seconds, 12),
    atMost("Synth of 5,000 files: memory", large.synth!.megabytes, 500, " MB"),
    ...["Bundle", "Per file"].flatMap((name) => [
      atMost(`${name}, one 50 MB file, first apply: time over \`scp\``, ratio("first", of(name, 1), of("scp", 1)), 4),
      atMost(`${name}, one 50 MB file: Terraform's memory`, of(name, 1).megabytes, 300, " MB"),
    ]),
    atMost(
      "OpenSSH bundle, one edit, 100 files: time over `tar | ssh`",
      ratio("edit", of("Bundle, OpenSSH", 100), of("tar | ssh", 100)),
      1.4,
    ),
    atLeast(
      "OpenSSH bundle, first apply, 100 files: speed over by hand",
      ratio("first", of("By hand", 100), of("Bundle, OpenSSH", 100)),
      8,
    ),
    atLeast(
      "OpenSSH bundle, first apply, 500 files: speed over by hand",
      ratio("first", of("By hand", 500), of("Bundle, OpenSSH", 500)),
      25,
    ),
    atLeast(
      "OpenSSH per file, first apply, 100 files: speed over by hand",
      ratio("first", of("By hand", 100), of("Per file, OpenSSH", 100)),
      2,
    ),
    atLeast(
      "20 commands in a chain: speed of OpenSSH over built-in",
      scene("20 commands in a chain, built-in") / scene("20 commands in a chain, OpenSSH"),
      3,
    ),
    ...Object.entries({ "Bundle, OpenSSH": 1.8, "Per file, OpenSSH": 2 }).map(([name, goal]) =>
      atMost(
        `${name}, one 50 MB file, first apply: time over \`scp\``,
        ratio("first", of(name, 1), of("scp", 1)),
        goal,
      ),
    ),
    atMost(
      "OpenSSH: logins in one apply",
      Math.max(
        ...results.filter(({ contender }) => contender.endsWith("OpenSSH")).flatMap(({ connections }) => connections),
      ),
      1,
      "",
    ),
    atMost(
      "1,000 links: time over 1,000 files",
      scene("First apply of 1,000 links, OpenSSH") / scene("First apply of 1,000 small files, OpenSSH"),
      1.5,
    ),
    atMost(
      "Clean plan with `detectDrift`, 500 files: time over `tar | ssh`",
      scene("Clean plan of 500 files with `detectDrift`") / of("tar | ssh", 500).seconds.unchanged,
      2,
    ),
    atMost(
      "Clean plan of 20 mixed steps, with drift and preview: time over `tar | ssh`",
      scene("Clean plan of 20 mixed steps with `detectDrift` and `preview`") / of("tar | ssh", 100).seconds.unchanged,
      2.5,
    ),
    atMost(
      "Synth of 50 bundles: time over 5",
      scene("Synth of 50 bundles of 100 files") / scene("Synth of 5 bundles of 100 files"),
      12,
    ),
    atMost("Importing `cdktf-provision/aws` after `cdktf`: time", awsEntry.milliseconds, 100, " ms"),
    atMost("Importing `cdktf-provision/aws` after `cdktf`: memory", awsEntry.megabytes, 20, " MB"),
    atMost("A server, one member changed: time over `tar | ssh`", server / of("tar | ssh", 100).seconds.edit, 2),
    atLeast("The same: speed over pyinfra", scene("The same with pyinfra") / server, 10),
    atLeast("The same: speed over Ansible", scene("The same with Ansible") / server, 25),
    atLeast(
      "20 commands as members: speed over a chain on release 0.2",
      scene("20 commands in a chain, on release 0.2") / scene("20 commands as members"),
      3,
    ),
    atMost("A sequence: resources for each machine", fleetPeaks.resourcesPerMachine || NaN, 5, ""),
    ...(["200", "1,000"] as const).map((count) =>
      atMost(
        `First plan of 20 members on ${count} machines: time over one command on release 0.2`,
        scene(`First plan of 20 members on ${count} machines`) /
          scene(`First plan of one command on ${count} machines, on release 0.2`),
        1.5,
      ),
    ),
    atMost("Those plans: Terraform's memory", fleetPeaks.megabytes || NaN, 2048, " MB"),
    atMost(
      "First apply on 100 machines: time over 10",
      scene("First apply of three members on 100 machines") / scene("First apply of three members on 10 machines"),
      12,
    ),
    ...fleetTargets(fleets),
  ]);
}
