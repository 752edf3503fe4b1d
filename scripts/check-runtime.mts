// Refuses a function that is defined twice in anything that is sent to a shell, and prints the scripts that nothing
// includes, for ShellCheck.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const RUNTIME = join(import.meta.dirname, "..", "runtime");

const sources = new Map(
  readdirSync(RUNTIME, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".sh"))
    .map((name) => [name, readFileSync(join(RUNTIME, name), "utf8")]),
);
const matches = (name: string, pattern: RegExp) => [...sources.get(name)!.matchAll(pattern)].map(([, found]) => found);
const includesOf = (name: string) => matches(name, /^\. \.\/(\S+)$/gm);
const included = new Set([...sources.keys()].flatMap(includesOf));
const roots = [...sources.keys()].filter((name) => !included.has(name)).sort();

// A client's frame comes before any script of the engine's.
for (const together of [...roots.map((root) => [root]), ["client/session.sh", ...roots.filter(isSentInAFrame)]]) {
  const scripts = new Set(together);
  for (const name of scripts) includesOf(name).forEach((other) => scripts.add(other));
  const homes = new Map<string, string>();
  for (const name of scripts) {
    for (const defined of matches(name, /^ *(\w+)\(\) *[({]/gm)) {
      if (homes.has(defined)) {
        console.error(`runtime/${name} defines ${defined}, and so does runtime/${homes.get(defined)}. Keep one.`);
        process.exitCode = 1;
      }
      homes.set(defined, name);
    }
  }
}
console.log(roots.join("\n"));

function isSentInAFrame(name: string) {
  return (
    !name.startsWith("client/") &&
    !/^# Usage:/m.test(sources.get(name)!) &&
    !name.startsWith("kinds/") &&
    !name.startsWith("boot")
  );
}
