import { symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import type * as library from "cdktf-provision";
import type { Lab } from "../test/support/lab";
import { run } from "../test/support/process";
import { ROOT } from "../test/support/tools";

const RELEASE_0_2 = "04e8931";

/** The library as it was in release 0.2, from this repository's history. It lasts as long as the lab. */
export async function earlierRelease(lab: Lab): Promise<typeof library> {
  const folder = lab.newFolder("release");
  await run("sh", ["-ec", `git archive ${RELEASE_0_2} lib runtime tsconfig.json | tar -x -C "$0"`, folder], {
    cwd: ROOT,
  });
  symlinkSync(`${ROOT}/node_modules`, `${folder}/node_modules`);
  return createRequire(`${folder}/`)("./lib/index.ts");
}
