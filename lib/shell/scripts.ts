import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { assetOf, AssetText } from "../terraform/assets";
import { type Text, text } from "../terraform/text";
import { assemblePlanner } from "./planner";
import { word } from "./quote";

const RUNTIME = join(__dirname, "..", "..", "runtime");

/** A path in the package's `runtime` folder. */
export type ScriptName = `${string}.sh` | `${string}.awk`;

const PLANNER = "kinds/files/planner.awk";

/** All that the installer of files needs, the program first. */
export const INSTALLER = [
  "kinds/files/install.sh",
  "kinds/files/journal.sh",
  PLANNER,
  "kinds/files/edit.awk",
  "kinds/files/merge.awk",
  "run.sh",
] as const;

/** The same for a kind that is one script. */
export const KIND_PROGRAMS = ["kinds/commands/kind.sh", "kinds/commands/script.sh", "run.sh"] as const;

/** What such a kind needs for its folders. */
export const UNPACKER = ["kinds/commands/unpack.sh", PLANNER] as const;

const sources = new Map<string, string>();
const assets = new Map<string, AssetText>();

/** The programs of every kind, with what they run. */
export function kindPrograms(): ScriptName[] {
  const names = ["kinds/commands", "kinds/system"].flatMap((folder) =>
    readdirSync(join(RUNTIME, folder)).map((name) => `${folder}/${name}` as ScriptName),
  );
  const programs = names.filter((name) => name.endsWith(".awk") || read(name).includes("follow_contract "));
  return [...new Set([...INSTALLER, ...KIND_PROGRAMS, ...UNPACKER, ...programs])].sort();
}

/** Scripts as one text without comments. A line `. ./NAME` is replaced by that script, the first time that it is met. */
export function scriptSource(...names: ScriptName[]): string {
  return partsOf(names).join("");
}

function partsOf(names: readonly string[]): string[] {
  const included = new Set<string>();
  const include = (name: string): string[] => {
    if (included.has(name)) return [];
    included.add(name);
    if (name === PLANNER) return [planner()];
    return read(name)
      .split(/^\. \.\/(\S+)\n/m)
      .flatMap((part, i) => (i % 2 ? include(part) : [part]));
  };
  const parts = names.flatMap((name, i) => [i ? "\n" : "", ...include(name)]);
  return isTracing() && included.has("common.sh") ? ["cdktf_provision_trace=yes\n", ...parts] : parts;
}

/** The same as an asset, which all the steps of a stack share. */
export function script(...names: ScriptName[]): AssetText {
  return shared("script", names, () => scriptSource(...names));
}

/** Commands that write the step's programs. A here-document would start two processes for each. */
export function writeScripts(...names: ScriptName[]): Text {
  return text`${shared("write", names, () => commandsToWrite(names))}`;
}

/** What several programs include is sent once, in a variable. */
function commandsToWrite(names: ScriptName[]): string {
  const programs = names.map((name) => partsOf([name]).filter(Boolean));
  const long = programs.flat().filter((part) => part.length > 100);
  const common = [...new Set(long.filter((part, i) => long.indexOf(part) !== i))];
  const wordOf = (part: string): string =>
    common.includes(part) ? `"$part_${common.indexOf(part)}"` : word(part).known!;
  return [
    ...common.map((part, i) => `part_${i}=${word(part).known}\n`),
    ...programs.map((parts, i) => `printf %s ${parts.map(wordOf).join("")} >"$programs/${fileName(names[i])}"\n`),
  ].join("");
}

function shared(form: string, names: ScriptName[], source: () => string): AssetText {
  const key = [isTracing(), form, ...names].join();
  if (!assets.has(key)) assets.set(key, new AssetText(assetOf(source(), `-${form}-${fileName(names.at(-1) ?? "")}`)));
  return assets.get(key)!;
}

function isTracing(): boolean {
  return process.env.CDKTF_PROVISION_TRACE === "1";
}

export function fileName(name: string): string {
  return name.slice(name.lastIndexOf("/") + 1);
}

function read(name: string): string {
  if (!sources.has(name)) sources.set(name, readFileSync(join(RUNTIME, name), "utf8").replace(/^ *#( .*)?\n/gm, ""));
  return sources.get(name)!;
}

function planner(): string {
  if (!sources.has(PLANNER)) {
    const folder = join(RUNTIME, "kinds/files/planner");
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".awk"));
    sources.set(PLANNER, assemblePlanner(names.sort().map((name) => readFileSync(join(folder, name), "utf8"))));
  }
  return sources.get(PLANNER)!;
}
