import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "./project";
import { ROOT, TOOLS } from "./tools";

/** What a release stored. RECORD=1, with that release's lib and runtime, makes a fixture that does not exist yet. */
export function fixturesOf(release: string) {
  const fixture = (name: string) => join(ROOT, `test/fixtures/release-${release}`, name);
  return { fixture, isToRecord: (name: string) => process.env.RECORD === "1" && !existsSync(fixture(name)) };
}

const labOf = (project: Project) => dirname(project.outdir);

/** A fixture is published, and must serve in any checkout. */
export function refuseLocalTraces(recording: string, project: Project) {
  const trace = [`${ROOT}/`, TOOLS, labOf(project), "PRIVATE KEY-----"].find((each) => recording.includes(each));
  if (trace) throw new Error(`The recording holds ${trace}`);
}

export function recordState(project: Project, path: string) {
  const state = project.state.replaceAll(labOf(project), "/lab");
  refuseLocalTraces(state, project);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, state);
}

/** A `rewrite` that drops those keys, wherever they are. */
export const without = (keys: string[]) => (json) =>
  JSON.parse(JSON.stringify(json, (key, value) => (keys.includes(key) ? undefined : value)));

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

/** The changes of a plan that may run a step, like "replace terraform_data.web_run". */
export function whatRunsIn(plan: string) {
  return changesIn(plan)
    .filter(([, address, action]) => !runsNothing(action, address.replace(/^(module\.[^.]+\.)+/, "")))
    .map(([, address, action]) => `${action} ${address.replace(/_[0-9A-F]{8}\b/, "")}`);
}

const changesIn = (plan: string) => [
  ...plan.matchAll(/# (?!data\.)(\S+) (?:will|must) be (create|update|replace|destroy)/g),
];

export function expectNothingToRun(plan: string) {
  expect(whatRunsIn(plan)).toEqual([]);
  const destroyed = changesIn(plan).filter(([, , action]) => action === "destroy");
  expect(plan).toMatch(new RegExp(`No changes|, ${destroyed.length} to destroy`));
}
