import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = path.resolve(path.dirname(fileURLToPath(import.meta.url)), "../..");
export const tools = path.join(root, ".tools");

export const wants = (flag) => process.argv.includes(flag);
export const run = (command, args, options) => execFileSync(command, args, { cwd: root, stdio: "inherit", ...options });
export const exists = (command) => spawnSync("sh", ["-c", `command -v ${command}`]).status === 0;

/** Runs `install` unless it has already finished for this version. */
export function once(folder, version, install) {
  const stamp = path.join(folder, ".installed");
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === version) return;
  console.log(`Installing ${path.relative(root, folder)}`);
  install();
  fs.writeFileSync(stamp, version);
}
