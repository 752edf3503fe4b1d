import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { Op, TerraformCount } from "cdktf";
import { Content, Delivery, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import type { Lab } from "../support/lab";
import { opensshTest } from "../support/needs";
import { until } from "../support/process";
import { Project } from "../support/project";
import { untilIdle } from "../support/sequences";

/** Each machine notes in one log when its turn begins and ends. */
async function fleetOf(lab: Lab, size: number) {
  const boxes = await startFleet(lab, size);
  const log = lab.write("log", "");
  const takeLog = () => [readFileSync(log, "utf8").trim().replaceAll("\n", " "), writeFileSync(log, "")][0];
  const hostIn = (stack, count = size) => {
    const machines = TerraformCount.of(count);
    const ssh = boxes[0].ssh;
    const host = new SshHost(stack, "fleet", { count: machines, address: `127.0.0.${Op.add(machines.index, 1)}`, ssh });
    return { host, begin: `echo +${host.key} >>${log}`, end: `echo -${host.key} >>${log}` };
  };
  return { boxes, takeLog, hostIn, project: new Project(lab) };
}

const mostAtOnce = (log: string) => {
  let now = 0;
  return Math.max(...log.split(" ").map((entry) => (now += entry.startsWith("+") ? 1 : -1)));
};

opensshTest.onEach("engine")(
  "new machines may start together, others take turns, and a broken one goes first",
  async (lab) => {
    const { boxes, takeLog, hostIn, project } = await fleetOf(lab, 3);
    const build = (version: string, batchSize?: number) => (stack) => {
      const { host, begin, end } = hostIn(stack);
      const allHaveBegun = `until [ $(wc -l <${lab.path("log")}) -ge 3 ]; do sleep 0.05; done`;
      new RemoteCommand(stack, "restart", {
        host,
        batchSize,
        startTogether: true,
        inline: [begin, version === "first" ? allHaveBegun : "true", `echo ${version} >version`],
        healthCheck: {
          stableFor: "0s",
          inline: ['! grep -qx "$(cat version)" bad 2>/dev/null || exit 1', end],
          timeout: "1s",
        },
      });
    };
    await project.apply(build("first", 1));
    expect(mostAtOnce(takeLog()!)).toBe(3);

    boxes[1].write("bad", "second\nthird\n");
    expect(await project.failToApply(build("second", 1))).toContain("done: 0 failed: 1 waiting, and untouched: 2");
    expect(takeLog()).toBe("+0 -0 +1");
    await project.failToApply();
    await project.failToApply(build("third", 1), "-parallelism=1");
    expect([takeLog(), boxes.map((box) => box.read("version").trim())]).toEqual([
      "+1 +1",
      ["second", "third", "first"],
    ]);

    await project.apply(build("fixed", 1));
    expect(takeLog()).toBe("+1 -1 +0 -0 +2 -2");
    for (const batchSize of [2, undefined, 1]) await project.apply(build("fixed", batchSize));
    expect([takeLog(), await project.plan()]).toEqual(["", expect.stringContaining("No changes")]);

    // What was left waiting is not forgotten when the machines stop taking turns.
    await project.failToApply(build("second", 1));
    rmSync(boxes[1].path("bad"));
    await project.apply(build("second"));
    expect(boxes.map((box) => box.read("version").trim())).toEqual(Array(3).fill("second"));
  },
);

opensshTest(
  "a kill during a turn leaves the rest untouched, and the next apply starts with that machine",
  async (lab) => {
    const { boxes, takeLog, hostIn, project } = await fleetOf(lab, 3);
    const build = (text: string) => (stack) => {
      const { host, begin, end } = hostIn(stack);
      new RemoteFiles(stack, "set", {
        host,
        delivery: Delivery.BUNDLE,
        batchSize: 1,
        files: { [`${host.pick(boxes.map(({ home }) => home))}/conf`]: Content.text(text) },
        afterFiles: [begin],
        healthCheck: { stableFor: "0s", inline: ["while [ -e hold ]; do echo holding; sleep 0.1; done", end] },
      });
    };
    await project.apply(build("old"));
    takeLog();
    boxes[1].write("hold", "");
    const apply = await project.synth(build("new")).start("apply", "-auto-approve");
    await apply.printed(/\[1\] holding/);
    await apply.stop();
    await until(() => boxes[1].read("conf") === "old", "the rollback", 20);
    rmSync(boxes[1].path("hold"));
    await untilIdle(boxes[1]);
    // The machine has run the hook and the check on its old file by itself.
    expect([takeLog(), boxes[2].read("conf")]).toEqual(["+0 -0 +1 +1 -1", "old"]);
    await project.apply();
    expect([takeLog(), boxes.map((box) => box.read("conf"))]).toEqual(["+1 -1 +2 -2", ["new", "new", "new"]]);
  },
);

opensshTest.soak("30 machines go four at a time, with one login each", async (lab) => {
  const { boxes, takeLog, hostIn, project } = await fleetOf(lab, 30);
  const build = (version: number) => (stack) => {
    const { host, begin, end } = hostIn(stack);
    new RemoteCommand(stack, "restart", {
      host,
      batchSize: 4,
      inline: [begin, "sleep 0.5", end],
      triggers: { version },
    });
  };
  await project.apply(build(1));
  takeLog();
  await project.synth(build(2)).applyWith("-parallelism=3");
  const log = takeLog()!;
  expect([log.split(" ").length, mostAtOnce(log), new Set(boxes.map((box) => box.logins))]).toEqual([
    60,
    4,
    new Set([2]),
  ]);
});
