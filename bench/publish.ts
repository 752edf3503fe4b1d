// Writes the figures of one whole run into the README and the docs.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { ROOT } from "../test/support/tools";
import type { FleetResult } from "./fleet";
import type { Result } from "./race";
import { chart, inSeconds, table } from "./report";
import type { Seconds } from "./scenes";

/** Replaces what stands between the page's marks. */
export async function publish(name: string, figures: string) {
  const page = join(ROOT, name);
  const text = readFileSync(page, "utf8").replace(
    /(?<=<!-- figures -->)[^]*(?=<!-- end of figures -->)/,
    `\n\n${figures}\n\n`,
  );
  writeFileSync(page, await format(text, { ...(await resolveConfig(page)), filepath: page }));
}

export function publishChart(results: Result[]) {
  const hundred = results.filter(({ files }) => files === 100);
  writeFileSync(join(ROOT, "docs/reference/performance.svg"), chart(hundred, "100 files of 1 KB, 50 ms round trip"));
}

/** Only the cases in which every tool looks at all that it keeps. */
export function headlineTable(results: Result[], seconds: Seconds, fleets: FleetResult[]) {
  const files = (contender: string) =>
    results.find((each) => each.contender === contender && each.files === 20)!.seconds.first;
  const fleet = (contender: string) =>
    fleets.find((each) => each.contender === contender && each.machines === 50)!.first.seconds;
  const rows = {
    "20 files, the first time": ["Bundle, OpenSSH", "pyinfra", "Ansible"].map(files),
    "A server of 20 steps: check it, and change a file": ["`detectDrift`", "pyinfra", "Ansible"].map(
      (name) => seconds[`The same with ${name}`],
    ),
    "50 machines at once, the first time": ["Sequence", "pyinfra", "Ansible with Mitogen"].map(fleet),
  };
  return table(
    ["Case", "This library", "pyinfra", "Ansible"],
    Object.entries(rows).map(([name, times]) => [name, ...times.map(inSeconds)]),
  );
}
