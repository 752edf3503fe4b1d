import { CASES, type Result } from "./race";

const TITLES = { first: "First apply", unchanged: "Unchanged", edit: "One edit" };
const inSeconds = (value: number) => `${value.toFixed(value < 10 ? 2 : 1)} s`;

export function table(header: string[], rows: unknown[][]) {
  return [header, header.map(() => "---"), ...rows]
    .map((row) => `| ${row.map((cell) => `${cell}`.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

export function resultsTable(results: Result[]) {
  return table(
    ["Files", "Contender", ...Object.values(TITLES), "Connections", "State", "Peak memory", "Synth"],
    results.map((result) => [
      result.bytes ? `one of ${result.bytes / 1e6} MB` : result.files,
      result.contender,
      ...CASES.map((name) => inSeconds(result.seconds[name])),
      result.connections.join(", "),
      result.stateBytes ? `${Math.round(result.stateBytes / 1000)} KB` : "",
      result.stateBytes ? `${Math.round(result.megabytes)} MB` : "",
      result.synth ? `${inSeconds(result.synth.seconds)}, ${Math.round(result.synth.megabytes)} MB` : "",
    ]),
  );
}

export function targetsTable(results: Result[], awsEntry: { milliseconds: number; megabytes: number }) {
  const of = (contender: string, files: number) =>
    results.find((each) => each.contender === contender && each.files === files)!;
  const ratio = (name: (typeof CASES)[number], slow: Result, fast: Result) => slow.seconds[name] / fast.seconds[name];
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
      atMost("Importing `cdktf-provision/aws` after `cdktf`: time", awsEntry.milliseconds, 100, " ms"),
      atMost("Importing `cdktf-provision/aws` after `cdktf`: memory", awsEntry.megabytes, 20, " MB"),
    ],
  );
}

/** One panel of bars for each case. Each panel has its own scale, and every bar its figure. */
export function chart(results: Result[], title: string) {
  const [panelWidth, left, rowHeight, top] = [230, 80, 26, 64];
  const [width, height] = [left + 3 * panelWidth, top + results.length * rowHeight + 10];
  const label = (x: number, y: number, text: string, more = "") => `<text x="${x}" y="${y}" ${more}>${text}</text>`;
  const panels = CASES.flatMap((name, column) => {
    const x = left + column * panelWidth;
    const longest = Math.max(...results.map(({ seconds }) => seconds[name]));
    const bars = results.map(({ contender, seconds }, row) => {
      const [length, y] = [
        Math.max(1, Math.round((seconds[name] / longest) * (panelWidth - 70))),
        top + row * rowHeight,
      ];
      const colour = ["Bundle", "Per file"].includes(contender) ? "#2563eb" : "#9ca3af";
      return `<rect x="${x}" y="${y}" width="${length}" height="18" fill="${colour}"/>${label(x + length + 5, y + 14, inSeconds(seconds[name]))}`;
    });
    return [label(x, top - 10, TITLES[name], 'font-weight="bold"'), ...bars];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="13" fill="#111827">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    label(10, 24, title, 'font-size="15"'),
    ...results.map(({ contender }, row) => label(left - 8, top + row * rowHeight + 14, contender, 'text-anchor="end"')),
    ...panels,
    "</svg>\n",
  ].join("\n");
}
