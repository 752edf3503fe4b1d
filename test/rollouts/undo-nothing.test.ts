import { rmSync } from "node:fs";
import { TerraformVariable, Token } from "cdktf";
import { RemoteCommand, RemoteResource, RemoteSequence, SshHost, UndoScope } from "cdktf-provision";
import { applyTest, opensshTest, setUp, testWith } from "../support/needs";
import { gate, historyOn, Pool } from "../support/rollout";
import { fileKind, killRun, untilIdle } from "../support/sequences";
import type { Sshd } from "../support/sshd";

const program =
  (box: Sshd, [install, setting, last]: string[], props = {}) =>
  (stack) => {
    const undoScope = new TerraformVariable(stack, "undo", { type: "string", default: Token.nullValue() }).stringValue;
    const host = new RemoteSequence(stack, "all", {
      host: new SshHost(stack, "box", box.props),
      ...{ undoScope, beforeChange: ["echo drain >>log"], afterChange: ["echo enable >>log"] },
      healthCheck: { inline: ["test ! -e ill"], timeout: "1ms", stableFor: "0s" },
      ...props,
    });
    new RemoteResource(stack, "install", { host, ...fileKind("install", install) });
    new RemoteResource(stack, "setting", { host, ...fileKind("setting", setting) });
    new RemoteCommand(stack, "last", { host, inline: [gate("last"), last], undo: ["true"] });
  };

applyTest.onEach("client", "shell")("a failure is left as it is, and a fix goes on from there", async (lab) => {
  const { box, project } = await setUp(lab);
  project.setVariables({ undo: "nothing" });
  expect(await project.failToApply(program(box, ["i1", "s1", "typo"]))).toMatch(/test\/last: .*127.*Nothing is undone/);
  expect(box.takeLog()).toEqual(["drain", "set i1", "set s1"]);

  // What comes after a member that has changed is undone first.
  await project.failToApply(program(box, ["i1", "s2", "typo"]));
  expect(box.takeLog()).toEqual(["unset s1", "set s2"]);

  await project.apply(program(box, ["i1", "s2", "true"]));
  expect([box.takeLog(), historyOn(box).map(({ outcome }) => outcome)]).toEqual([
    ["enable"],
    ["failed", "failed", "kept"],
  ]);

  await project.failToApply(program(box, ["i3", "s3", "typo"]));
  box.takeLog();
  await project.apply(program(box, ["i1", "s2", "true"]));
  expect([box.takeLog().slice(0, 2), box.read("install"), box.read("setting")]).toEqual([
    ["unset s3", "unset i3"],
    "i1",
    "s2",
  ]);
});

opensshTest.soak("it also stays after a health check, Ctrl-C or a kill, until the scope is another", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply(program(box, ["i1", "s1", "true"]));
  project.setVariables({ undo: "nothing" });
  box.write("ill", "");
  await project.failToApply(program(box, ["i2", "s2", "true"]));
  rmSync(box.path("ill"));
  box.takeLog();
  await project.apply();
  expect(box.takeLog()).toEqual(["enable"]);

  box.write("hold-last", "");
  for (const interrupt of [(apply) => apply.signal("SIGINT"), () => killRun(box)]) {
    const apply = await project.synth(program(box, ["i3", "s3", "false"])).start("apply", "-auto-approve");
    await apply.printed(/holding/);
    await interrupt(apply);
    expect((await apply.done).ok).toBe(false);
    await untilIdle(box);
  }
  expect(box.takeLog()).toEqual(["drain", "set i3", "set s3"]);

  rmSync(box.path("hold-last"));
  await project.setVariables({ undo: "machine" }).failToApply();
  expect(box.takeLog()).toEqual(["unset s3", "unset i3", "enable"]);
});

opensshTest.soak("a change that no new login confirms is undone all the same", async (lab) => {
  const { box, project } = await setUp(lab);
  const keys = `${box.folder}/authorized_keys`;
  const build = (lockOut: boolean) => (stack) => {
    const machine = new SshHost(stack, "box", box.props);
    const confirmLogin = { timeout: "4s" };
    const host = new RemoteSequence(stack, "all", { host: machine, undoScope: UndoScope.NOTHING, confirmLogin });
    const inline = [lockOut ? `mv ${keys} ${keys}.away` : "true"];
    new RemoteCommand(stack, "keys", { host, inline, undo: [`test -e ${keys} || mv ${keys}.away ${keys}`] });
    new RemoteCommand(stack, "last", { host, inline: ["echo why >&2; false"] });
  };
  expect(await project.failToApply(build(true))).toMatch(
    /test\/last: the command failed.*the machine undid the change/,
  );
  expect(await project.failToApply(build(false))).toMatch(/has confirmed the change.*Nothing is undone/);
});

opensshTest.soak("on a fleet, the machine stays drained, and the others as they are", async (lab) => {
  const pool = await Pool.start(lab, 3);
  const props = { undoScope: UndoScope.NOTHING };
  await pool.project.apply(pool.program(1, props));
  pool.boxes.b.write("bad", "2\n");
  await pool.project.failToApply(pool.program(2, props));
  expect(pool.versions).toBe("2 2! 1");
  rmSync(pool.boxes.b.path("bad"));
  pool.takeLog();
  await pool.project.apply();
  expect(pool.takeLog()).toBe("+b -c c=2 +c");

  pool.boxes.a.write("bad", "3\n");
  await pool.project.failToApply(pool.program(3, props));
  expect((await pool.project.apply(pool.program(2, { ...props, rollOutTo: ["b"] }))).output).toMatch(
    /broken by an earlier failure: a\s.*held back: c\s/s,
  );
  expect((await pool.project.apply(pool.program(2, props))).output).toMatch(/done: a\s.*already up to date: b, c\s/s);
  expect(pool.versions).toBe("2 2 2");
});

testWith("terraform", "sshd", "the external provider").soak(
  "what has passed is no drift, and a drain that has failed is tried again",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const props = { detectDrift: true, beforeChange: ["test ! -e cannot-drain", "echo drain >>log"] };
    project.setVariables({ undo: "nothing" });
    await project.failToApply(program(box, ["i1", "s1", "typo"], props));
    await project.apply(program(box, ["i1", "s1", "true"], props));
    expect([box.takeLog(), await project.plan()]).toEqual([
      ["drain", "set i1", "set s1", "enable"],
      expect.stringContaining("No changes"),
    ]);

    // The first member passes, with nothing to change.
    box.write("install", "i2");
    box.write("cannot-drain", "");
    await project.failToApply(program(box, ["i2", "s2", "true"], props));
    rmSync(box.path("cannot-drain"));
    await project.apply();
    expect(box.takeLog()).toEqual(["drain", "set s2", "enable"]);
  },
);
