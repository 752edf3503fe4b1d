import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Lab } from "./lab";
import { ROOT } from "./tools";

/** A project folder with a copy of one example, which can then be edited. */
export function copyExample(lab: Lab, name: string) {
  const app = lab.newFolder("app");
  for (const path of ["cdktf.json", `examples/${name}`]) cpSync(join(ROOT, path), join(app, path), { recursive: true });
  mkdirSync(join(app, "node_modules"));
  symlinkSync(ROOT, join(app, "node_modules/cdktf-provision"));
  for (const each of ["cdktf", "@cdktf", ".bin"]) {
    symlinkSync(join(ROOT, "node_modules", each), join(app, "node_modules", each));
  }
  return app;
}

export function edit(path: string, from: string, to: string) {
  const text = readFileSync(path, "utf8");
  if (!text.includes(from)) throw new Error(`${path} has no ${from}`);
  writeFileSync(path, text.replace(from, to));
}
