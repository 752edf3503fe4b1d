import { UndoScope } from "cdktf-provision";
import { expectNothingToRun } from "../support/fixtures";
import type { Lab } from "../support/lab";
import { rootTest } from "../support/needs";
import { until } from "../support/process";
import { recordedLogins, type RecordedScene } from "../support/recorded-host";
import { killTerraform } from "../support/rollout";
import { rollout } from "./scenes-0.4";

// Today's code against the rollouts of version 2 that release 0.4 left unfinished. Where the apply failed, Terraform had
// already destroyed the resource of the command `after`, so a revert runs that again too.

const upgradeTest = rootTest.on({ client: "openssh" });
const FLEET = { undoScope: UndoScope.FLEET };
const NOTHING = { undoScope: UndoScope.NOTHING };

async function recorded(lab: Lab, name: string, record: (scene: RecordedScene) => Promise<unknown>) {
  const scene = await recordedLogins(lab, "0.4", name, record);
  const onEach = (look: (user: string) => Promise<string[]>) =>
    Promise.all(["deploy", "guest"].map(async (user) => (await look(user)).join(", ")));
  const historyOf = async (user: string) =>
    (await scene.read(`${user}/.cdktf-provision/history.jsonl`))
      .map((line) => JSON.parse(line))
      .filter(({ path }) => path === "test/web")
      .map(({ label, outcome }) => `${label} ${outcome}`);
  return {
    ...scene,
    versions: () => onEach(async (user) => [...new Set(await scene.read(`${user}/note ${user}/conf`))]),
    logs: () => onEach((user) => scene.read(`${user}/log`)),
    histories: () => onEach(historyOf),
    withOpenRun: async () =>
      (await scene.machine.sh("cd /home; find */.cdktf-provision/steps -maxdepth 2 -name open")).match(/^\w+/gm) ?? [],
  };
}

type Scene = Awaited<ReturnType<typeof recorded>>;

async function expectSettled({ project, versions, withOpenRun }: Scene, version: number) {
  expect([await versions(), await withOpenRun()]).toEqual([[`${version}`, `${version}`], []]);
  const plan = await project.plan();
  expect(plan).toContain("No changes");
  expect(plan).not.toContain("held back");
}

/** The first machine has passed, and waits for the verdict. The second loses Terraform in its turn. */
async function killInTheSecondTurn({ machine, login, project }: RecordedScene) {
  await project.apply(rollout(login, 1, FLEET));
  machine.write("/home/guest/hold", "");
  const apply = await project.synth(rollout(login, 2, FLEET)).start("apply", "-auto-approve");
  await apply.printed(/\[1\] holding/);
  expect(machine.read("/home/deploy/log").match(/migrate \w+/g)).toEqual(["migrate first", "migrate second"]);
  await until(() => killTerraform(project, apply), "the moment to kill");
  await machine.sh("rm /home/guest/hold");
  await until(async () => !(await machine.sh("find /home/*/.cdktf-provision/locks -mindepth 1")), "the host to finish");
}

async function killedRollout(lab: Lab) {
  const scene = await recorded(lab, "killed-rollout", killInTheSecondTurn);
  expect([await scene.versions(), await scene.withOpenRun()]).toEqual([["2", "1"], ["deploy"]]);
  expect((await scene.histories())[0]).toBe("v1 kept");
  return scene;
}

upgradeTest("a rollout in which 0.4 was killed is finished, and what has passed does not run again", async (lab) => {
  const scene = await killedRollout(lab);
  await scene.project.apply(rollout(scene.login, 2, FLEET));
  expect(await scene.logs()).toEqual(["after 2", "drain, note 2, reload 2, enable, after 2"]);
  expect((await scene.histories())[0]).toBe("v1 kept, v2 kept");
  await expectSettled(scene, 2);
});

upgradeTest("a rollout in which 0.4 was killed is taken back on a revert", async (lab) => {
  const scene = await killedRollout(lab);
  await scene.project.apply(rollout(scene.login, 1, FLEET));
  expect(await scene.logs()).toEqual(["drain, undo note 2, reload 1, enable, after 1", "after 1"]);
  expect((await scene.histories())[0]).toBe("v1 kept, v2 undone");
  await expectSettled(scene, 1);
});

upgradeTest.soak("the machine that passed under 0.4 goes back when the next one fails today", async (lab) => {
  const { machine, login, project, versions, logs, withOpenRun } = await killedRollout(lab);
  machine.write("/home/guest/bad", "2\n");
  expect(await project.failToApply(rollout(login, 2, FLEET))).toMatch(
    /\[0\] +test\/second: It has no undo.*undone, but for what is named above: 0 failed: 1/,
  );
  expect([await versions(), await withOpenRun()]).toEqual([["1", "1"], []]);
  expect((await logs())[0]).toBe("drain, undo note 2, reload 1, enable");
});

upgradeTest.soak(
  "a key that ran under 0.4 does not run again, though it leaves the code and comes back",
  async (lab) => {
    const scene = await killedRollout(lab);
    await scene.project.apply(rollout(scene.login, 1, FLEET));
    await scene.project.apply(rollout(scene.login, 2, FLEET));
    expect((await scene.logs()).join()).not.toContain("migrate");
    await expectSettled(scene, 2);
  },
);

const CANARY = { rollOutTo: ["0"] };

async function changeTheCanary({ login, project }: RecordedScene) {
  await project.apply(rollout(login, 1));
  await project.apply(rollout(login, 2, CANARY));
}

for (const [next, version, logs, test] of [
  ["catches up", 2, ["", "drain, note 2, reload 2, enable, after 2"], upgradeTest],
  ["is left alone by a revert", 1, ["drain, note 1, reload 1, enable, after 1", ""], upgradeTest.soak],
] as const) {
  test(`a machine that 0.4 held back ${next}`, async (lab) => {
    const scene = await recorded(lab, "held-back", changeTheCanary);
    expect([await scene.versions(), await scene.histories()]).toEqual([
      ["2", "1"],
      ["v1 kept, v2 kept", "v1 kept"],
    ]);
    const plan = await scene.project.plan(rollout(scene.login, 2, CANARY));
    expectNothingToRun(plan);
    expect(plan).toContain("held back: 1");

    await scene.project.apply(rollout(scene.login, version));
    expect(await scene.logs()).toEqual(logs);
    await expectSettled(scene, version);
  });
}

async function failOnTheSecond({ machine, login, project }: RecordedScene) {
  await project.apply(rollout(login, 1, NOTHING));
  machine.write("/home/guest/bad", "2\n");
  expect(await project.failToApply(rollout(login, 2, NOTHING))).toContain("Nothing is undone");
  await machine.sh("rm /home/guest/bad");
}

for (const [next, version, logs, test] of [
  ["goes on where it stopped", 2, ["after 2", "enable, after 2"], upgradeTest.soak],
  [
    "is undone by a revert",
    1,
    ["drain, note 1, reload 1, enable, after 1", "undo note 2, reload 1, enable, after 1"],
    upgradeTest,
  ],
] as const) {
  test(`a run that 0.4 left open under UndoScope.NOTHING ${next}`, async (lab) => {
    const scene = await recorded(lab, "left-open", failOnTheSecond);
    expect([await scene.withOpenRun(), await scene.versions(), await scene.histories()]).toEqual([
      ["guest"],
      ["2", "2"],
      ["v1 kept, v2 kept", "v1 kept, v2 failed"],
    ]);
    await scene.project.apply(rollout(scene.login, version, NOTHING));
    expect(await scene.logs()).toEqual(logs);
    await expectSettled(scene, version);
  });
}
