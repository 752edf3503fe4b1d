import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./tools";

/** What a release stored. RECORD=1, with that release's lib and runtime, makes a fixture that does not exist yet. */
export function fixturesOf(release: string) {
  const fixture = (name: string) => join(ROOT, `test/fixtures/release-${release}`, name);
  return { fixture, isToRecord: (name: string) => process.env.RECORD === "1" && !existsSync(fixture(name)) };
}
