import { readFileSync } from "node:fs";
import { join } from "node:path";

type ScriptName = "common.sh" | "ready.sh" | "step.sh" | "run.sh" | "local.sh" | "install.sh" | `planner/${string}.awk`;

const loaded = new Map<ScriptName, string>();

/** The text of scripts from the package's `host` folder, one after another. */
export function hostScript(...names: ScriptName[]): string {
  for (const name of names) {
    if (!loaded.has(name)) loaded.set(name, readFileSync(join(__dirname, "..", "..", "host", name), "utf8"));
  }
  return names.map((name) => loaded.get(name)).join("\n");
}

/** The installer's planner, as one awk program. */
export function planner(): string {
  return hostScript(
    ...["main", "text", "scripts", "input", "survey", "decide"].map((part) => `planner/${part}.awk` as const),
  );
}
