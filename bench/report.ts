import { CASES, type Result } from "./race";
import type { Seconds } from "./scenes";

export const TITLES = { first: "First apply", unchanged: "Unchanged", edit: "One edit" };
export const inSeconds = (value: number) => `${value.toFixed(value < 10 ? 2 : 1)} s`;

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

export function scenesTable(seconds: Seconds) {
  return table(
    ["Case", "Time"],
    Object.entries(seconds).map(([name, value]) => [name, inSeconds(value)]),
  );
}

/** One panel of bars for each case. Each panel has its own scale, and every bar its figure. */
export function chart(results: Result[], title: string) {
  const [panelWidth, left, rowHeight, top] = [230, 140, 26, 64];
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
      const colour = /^(Bundle|Per file)/.test(contender) ? "#2563eb" : "#9ca3af";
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
