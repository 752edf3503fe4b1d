import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { Content, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { Op, TerraformCount } from "cdktf";
import { startFleet } from "../support/fleet";
import { applyTest, setUp } from "../support/needs";
import { Project } from "../support/project";

const turnTest = applyTest.on({ client: "openssh" });

function fleetIn(stack, ssh, size = 2) {
  const count = TerraformCount.of(size);
  return new SshHost(stack, "fleet", { count, address: `127.0.0.${Op.add(count.index, 1)}`, ssh });
}

turnTest("a health check stays owed when unless skips the command, with turns and without", async (lab) => {
  const boxes = await startFleet(lab, 2);
  const project = new Project(lab);
  const build = (isBad: boolean) => (stack) => {
    const host = fleetIn(stack, boxes[0].ssh);
    for (const [id, more] of Object.entries({ rolling: { batchSize: 1 }, plain: { onlyOn: 1 } })) {
      new RemoteCommand(stack, id, {
        host,
        ...more,
        inline: [isBad ? `touch ${id}-down` : `touch ${id}-done`],
        unless: [isBad ? "false" : `test -e ${id}-done`],
        healthCheck: {
          stableFor: "0s",
          inline: [`test ! -e ${id}-down || { echo ${id} is down; false; }`],
          timeout: "1s",
        },
      });
    }
  };
  await project.apply(build(false));
  await project.failToApply(build(true));
  const revert = await project.failToApply(build(false));
  for (const words of ["skipped", "rolling is down", "plain is down", "failed: 0"]) expect(revert).toContain(words);
  rmSync(boxes[0].path("rolling-down"));
  rmSync(boxes[1].path("plain-down"));
  await project.apply();
});

turnTest("a revert of a set ends a broken machine's turn only when its check passes", async (lab) => {
  const boxes = await startFleet(lab, 2);
  const project = new Project(lab);
  const build = (text: string) => (stack) => {
    const host = fleetIn(stack, boxes[0].ssh);
    new RemoteFiles(stack, "set", {
      host,
      batchSize: 1,
      files: { [`${host.pick(boxes.map(({ home }) => home))}/conf`]: Content.text(text) },
      afterFiles: ["! grep -q bad conf || touch crashed"],
      healthCheck: { stableFor: "0s", inline: ["test ! -e crashed"], timeout: "1ms" },
    });
  };
  await project.apply(build("good"));
  await project.failToApply(build("bad"));
  expect(await project.failToApply(build("good"))).toContain("failed: 0 waiting, and untouched: 1");
  rmSync(boxes[0].path("crashed"));
  await project.apply();
  expect(boxes.map((box) => [box.read("conf"), box.has("crashed")])).toEqual(Array(2).fill(["good", false]));
});

turnTest("members and states that are one login each get their turn, and lost work fails", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (word: string, size: number, before?: string) => (stack) => {
    const host = new SshHost(stack, "fleet", { ...box.props, count: size });
    const command = new RemoteCommand(stack, "job", { host, batchSize: 1, inline: [`touch ${word}-${host.key}`] });
    // Holds back the turns, as a slow machine would.
    const turns = command.node.findChild("run_turns");
    const step = command.node.findChild("run");
    if (before) {
      const pause = new RemoteCommand(stack, "pause", { host, onlyOn: 0, inline: [before], dependsOn: [step] });
      turns.dependsOn = [pause.node.findChild("run").address];
    }
  };
  const hold = "echo holding; until [ -e go ]; do sleep 0.1; done";
  const first = await project.synth(build("first", 2, hold)).start("apply", "-auto-approve");
  await first.printed(/: holding/);
  await new Project(lab).apply(build("second", 1));
  box.write("go", "");
  expect(await first.done).toMatchObject({ ok: true });
  expect(["first-0", "first-1", "second-0"].filter((name) => !box.has(name))).toEqual([]);

  const lost = await project.failToApply(build("third", 2, "rm -r .cdktf-provision/turns/*/*/"));
  const cures = new Set(lost.match(/(?<=-replace=')[^']+/g));
  await project.applyWith(...[...cures].map((address) => `-replace=${address}`));
  expect([cures.size, box.has("third-0"), box.has("third-1")]).toEqual([2, true, true]);
});

turnTest("a machine whose work folder is made again is not new, and a replaced one is", async (lab) => {
  const boxes = await startFleet(lab, 2);
  const project = new Project(lab);
  const log = lab.write("log", "");
  const takeLog = () => [readFileSync(log, "utf8").replaceAll("\n", ""), writeFileSync(log, "")][0];
  const build =
    (command: string, { generation = 1, ssh = {} } = {}) =>
    (stack) => {
      const count = TerraformCount.of(2);
      const address = `127.0.0.${Op.add(count.index, 1)}`;
      const identity = `${address}/${generation}`;
      const host = new SshHost(stack, "fleet", { count, address, identity, ssh: { ...boxes[0].ssh, ...ssh } });
      new RemoteCommand(stack, "job", { host, batchSize: 1, startTogether: true, inline: [command] });
      new RemoteFiles(stack, "set", {
        host,
        batchSize: 1,
        startTogether: true,
        files: { [`${host.pick(boxes.map(({ home }) => home))}/conf`]: Content.text("x") },
        afterFiles: [`echo '(' >>${log}; sleep 1; echo ')' >>${log}`],
      });
    };
  const wipe = () => boxes.forEach((box) => rmSync(box.workFolder, { recursive: true }));
  await project.apply(build("true"));
  takeLog();
  wipe();
  await project.applyWith(`-replace=terraform_data.${project.state.match(/"name": ?"(\w*ready_all\w*)"/)![1]}`);
  expect(takeLog()).toBe("()()");
  await project.failToApply(build("touch bad; false"));
  expect(boxes.map((box) => box.has("bad"))).toEqual([true, false]);

  // Another login has an empty home. The first try at it fails.
  wipe();
  await project.failToApply(build("true", { ssh: { user: "nobody-here", timeout: "1s" } }));
  await project.failToApply(build("touch worse; false"));
  expect([takeLog(), boxes.map((box) => box.has("worse"))]).toEqual(["()()", [true, false]]);

  await project.failToApply(build("touch worst; false", { generation: 2 }));
  expect(boxes.map((box) => box.has("worst"))).toEqual([true, true]);
});
