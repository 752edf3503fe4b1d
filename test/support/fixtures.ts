import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./tools";

/** What a release stored. RECORD=1, with that release's lib and runtime, makes a fixture that does not exist yet. */
export function fixturesOf(release: string) {
  const fixture = (name: string) => join(ROOT, `test/fixtures/release-${release}`, name);
  return { fixture, isToRecord: (name: string) => process.env.RECORD === "1" && !existsSync(fixture(name)) };
}

/** What an upgrade may add: resources that remember something, guard a fleet, or give turns where no work waits. */
const RUNS_NO_STEP =
  /^terraform_data\.(cdktf-provision-first|made_[\w-]+|[\w-]+_(ready_address_\w+|seat|turns(_seen)?_\w+))(\[.*\])?$/;

/** The stored login for a destroy is updated in place, since it names the client. */
const STORES_A_LOGIN = /^terraform_data\.([\w-]+_on_destroy_\w+|orphans_\w+)(\[.*\])?$/;

/** The turns of a sequence have a follower of their own. */
const FOLLOWS_A_MACHINE = /^terraform_data\.[\w-]+_run_seen_\w+\[.*\]$/;

export const runsNothing = (action: string, address: string) =>
  (action === "create" && RUNS_NO_STEP.test(address)) ||
  (action === "update" && STORES_A_LOGIN.test(address)) ||
  (action === "destroy" && FOLLOWS_A_MACHINE.test(address));

export function expectNothingToRun(plan: string) {
  const changes = [...plan.matchAll(/# (?!data\.)(\S+) (?:will|must) be (create|update|replace|destroy)/g)];
  expect(changes.filter(([, address, action]) => !runsNothing(action, address)).map(([line]) => line)).toEqual([]);
  expect(plan).toMatch(
    new RegExp(`No changes|, ${changes.filter(([, , action]) => action === "destroy").length} to destroy`),
  );
}
