// The table of promises by paths. Each path of paths.ts meets each fault of faults.ts under each login, and then a retry,
// a fix and a revert. After each apply, all of promises.ts must hold.
//
// The soak runs it whole. The long suite takes one login for each path and fault, and a sample of the writes.

import { Lab } from "../support/lab";
import { rootTest } from "../support/needs";
import { Recorder } from "../support/recorder";
import { type FaultName, FAULTS } from "./faults";
import { type Login, LOGINS } from "./machine";
import { type Path, type PathName, PATHS } from "./paths";
import { type Outcome, PROMISES } from "./promises";
import { Scene } from "./scene";

const FOLLOW_UPS = ["retry", "fix", "revert"] as const;
const EACH_WRITE = { first: 1, step: 1 };

export function describePath(name: PathName) {
  const row = Object.keys(PATHS).indexOf(name);
  describe(name, () => {
    let shared: Lab;
    let recorder: Recorder;
    beforeAll(() => void (recorder = new Recorder((shared = new Lab()))));
    afterAll(() => shared.end());

    for (const [column, fault] of (Object.keys(FAULTS) as FaultName[]).entries()) {
      for (const [i, login] of (Object.keys(LOGINS) as Login[]).entries()) {
        const sweep = async (lab: Lab, writes: typeof EACH_WRITE) => {
          const broken = await brokenIn(await Scene.start(lab, recorder, PATHS[name], fault, login), writes);
          const report = [...broken].map(([cell, evidence]) => `Broken after the ${cell}\n${evidence}`).join("\n\n");
          if (report) throw new Error(report);
        };
        const whole = (lab: Lab) => sweep(lab, EACH_WRITE);
        const isSampled = !(PATHS[name] as Path).isForSoak && (row + column + i) % 2 === 0;
        if (FAULTS[fault].sweeps) {
          const sample = { first: 1 + row, step: 17 };
          if (isSampled) {
            rootTest(`${fault} at some writes, with ${login}`, (lab) => sweep(lab, sample));
          }
          rootTest.soak(`${fault} at each write, with ${login}`, whole, 3_600_000);
        } else {
          (isSampled ? rootTest : rootTest.soak)(`${fault}, with ${login}`, whole);
        }
      }
    }
  });
}

const cellOf = (stage: string, promise: string) => `${stage}: ${promise}`;

/** The cells that fail, each with its first evidence. A sample takes the follow-ups by turns. */
async function brokenIn(scene: Scene, { first, step }: typeof EACH_WRITE) {
  const broken = new Map<string, string>();
  let strikes = 0;
  for (let write = first; FAULTS[scene.fault].sweeps || !strikes; write += step) {
    const struck = await scene.strike(write);
    if (!struck) break;
    const outcomes = [struck.outcome];
    for (const stage of step === 1 ? FOLLOW_UPS : [FOLLOW_UPS[strikes % FOLLOW_UPS.length]]) {
      outcomes.push(await scene.follow(stage));
    }
    strikes++;
    for (const outcome of outcomes) {
      for (const [promise, isKept] of Object.entries(PROMISES)) {
        const cell = cellOf(outcome.stage, promise);
        if (promise in scene.path.cannotApply || broken.has(cell) || isKept(outcome)) continue;
        broken.set(cell, `at write ${write}, ${struck.place}\n${evidenceOf(struck.outcome, outcome)}`);
      }
    }
  }
  expect(strikes).toBeGreaterThan(0);
  return broken;
}

function evidenceOf(...outcomes: Outcome[]) {
  return [...new Set(outcomes)]
    .map(
      ({ stage, ok, output, machines }) =>
        `--- ${stage}, ${ok ? "green" : "red"}\n${output}${JSON.stringify(machines)}`,
    )
    .join("\n");
}
