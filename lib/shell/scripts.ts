import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { assetOf, AssetText } from "../terraform/assets";
import { type Text, text } from "../terraform/text";
import { assemblePlanner } from "./planner";
import { word } from "./quote";

const RUNTIME = join(__dirname, "..", "..", "runtime");

/** A path in the package's `runtime` folder. */
export type ScriptName = `${string}.sh` | `${string}.awk`;

const PLANNER = "files/planner.awk";

/** All that the installer of files needs in its job folder, the program first. */
export const INSTALLER = ["files/install.sh", "files/journal.sh", PLANNER, "files/edit.awk", "run.sh"] as const;

const sources = new Map<string, string>();
const assets = new Map<string, AssetText>();

/** Scripts as one text without comments. A line `. ./NAME` is replaced by that script, the first time that it is met. */
export function scriptSource(...names: ScriptName[]): string {
  const included = new Set<string>();
  const include = (name: string): string => {
    if (included.has(name)) return "";
    included.add(name);
    return name === PLANNER ? planner() : read(name).replace(/^\. \.\/(\S+)\n/gm, (_, other: string) => include(other));
  };
  const source = names.map(include).join("\n");
  return isTracing() && included.has("common.sh") ? `cdktf_provision_trace=yes\n${source}` : source;
}

/** The same as an asset, which all the steps of a stack share. */
export function script(...names: ScriptName[]): AssetText {
  return shared("script", names, () => scriptSource(...names));
}

/** Commands that write scripts to the step's job folder. A here-document would start two processes for each. */
export function writeScripts(...names: ScriptName[]): Text {
  const each = (): string[] => names.map((name) => writeSource(fileName(name), [name]));
  return text`${shared("write", names, () => each().join(""))}`;
}

/** The same for scripts that are to be one file. */
export function writeAsOne(file: string, ...names: ScriptName[]): Text {
  return text`${shared(file, names, () => writeSource(file, names))}`;
}

function writeSource(file: string, names: ScriptName[]): string {
  return `printf %s ${word(scriptSource(...names)).known} >"$job/${file}"\n`;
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
    const folder = join(RUNTIME, "files/planner");
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".awk"));
    sources.set(PLANNER, assemblePlanner(names.sort().map((name) => readFileSync(join(folder, name), "utf8"))));
  }
  return sources.get(PLANNER)!;
}
