import { CASES, type Result } from "./race";
import { table, TITLES } from "./report";
import type { SCENES, Seconds } from "./scenes";

export function targetsTable(
  results: Result[],
  seconds: Seconds,
  awsEntry: { milliseconds: number; megabytes: number },
) {
  const of = (contender: string, files: number) =>
    results.find((each) => each.contender === contender && each.files === files)!;
  const ratio = (name: (typeof CASES)[number], slow: Result, fast: Result) => slow.seconds[name] / fast.seconds[name];
  const scene = (name: keyof typeof SCENES) => seconds[name];
  const [large, small] = [of("Bundle", 5000), of("Bundle", 500)];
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
  return table(
    ["Case", "Target", "Measured", "Met"],
    [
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
        1.5,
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
      ...["Bundle, OpenSSH", "Per file, OpenSSH"].map((name) =>
        atMost(`${name}, one 50 MB file, first apply: time over \`scp\``, ratio("first", of(name, 1), of("scp", 1)), 2),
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
    ],
  );
}
