import { DataResource, TerraformVariable, Token } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, RemoteValue, UndoScope } from "cdktf-provision";
import { opensshTest } from "../support/needs";
import { Pool } from "../support/rollout";

const canariesIn = (stack) =>
  new TerraformVariable(stack, "canaries", { type: "list(string)", default: Token.nullValue() }).listValue;

opensshTest.onEach("engine")("only the canaries change, then only the rest, and a revert only those", async (lab) => {
  const pool = await Pool.start(lab, 3);
  const { project } = pool;
  const program = (version: number) => (stack) => pool.program(version, { rollOutTo: canariesIn(stack) })(stack);
  await project.apply(program(1));
  expect(await project.plan()).not.toContain("held back");
  pool.takeLog();

  // A machine that is held back need not answer.
  await pool.silence("c");
  await project.setVariables({ canaries: ["b"] }).apply(program(2));
  await pool.boxes.c.listen();
  expect(pool.takeLog()).toBe("-b b=2 +b");
  const plan = await project.plan();
  expect([plan.match(/held back:.*/g), plan]).toEqual([["held back: a, c"], expect.stringContaining("No changes")]);

  await project.setVariables({ canaries: ["a", "b"] }).apply();
  expect(pool.takeLog()).toBe("-a a=2 +a");

  await project.apply(pool.program(1));
  expect([pool.takeLog(), pool.versions]).toEqual(["-a a=1 +a -b b=1 +b", "1 1 1"]);

  expect(await project.setVariables({ canaries: ["a", "z"] }).failToApply(program(3))).toContain(
    'test/web: rollOutTo has ["z"], which the fleet does not. Its keys are: a, b, c',
  );
  await project.setVariables({ canaries: [] }).apply();
  expect(pool.takeLog()).toBe("");
});

opensshTest.soak("what waits for the sequence is held back with it, and nothing runs twice", async (lab) => {
  const pool = await Pool.start(lab, 2);
  const { project, boxes } = pool;
  const program = (version: number, rollOutTo?: string[]) => (stack) => {
    const { host: web, machines: host, home, addApp } = pool.sequenceIn(stack, { rollOutTo }, { removeOrphans: true });
    const app = addApp(version);
    const note = (name: string) => [`echo ${name} $(cat live) >>log`];
    if (version === 1) new RemoteFiles(stack, "extra", { host: web, files: { [`${home}/extra`]: Content.text("") } });
    new RemoteFiles(stack, "lone", { host, files: { [`${home}/lone`]: Content.text(`${version}`) } });
    new RemoteCommand(stack, "digest", { host, triggers: { app: app.digest }, inline: note("digest") });
    new RemoteCommand(stack, "turns", { host, batchSize: 1, dependsOn: [web], inline: note(`turns${version}`) });
    new RemoteCommand(stack, "follows", { host, runOn: [app], inline: note("follows") });
    new RemoteCommand(stack, "same", { host, dependsOn: [web], inline: note("same") });
    new RemoteValue(stack, "value", { host, triggers: { app: app.digest }, inline: ["cat live | tee read"] });
  };
  const seen = () =>
    Object.values(boxes).map((box) => [
      box.takeLog().sort().join(),
      box.read("read"),
      box.has("extra"),
      box.read("lone"),
    ]);
  await project.apply(program(1));
  seen();

  await project.apply(program(2, ["a"]));
  const all = "digest 2,follows 2,turns2 2";
  expect(seen()).toEqual([
    [all, "2", false, "2"],
    ["", "1", true, "2"],
  ]);
  expect(await project.plan()).toContain("No changes");

  await project.apply(program(2));
  expect(seen()).toEqual([
    ["", "2", false, "2"],
    [all, "2", false, "2"],
  ]);
  expect(await project.plan()).toContain("No changes");
});

opensshTest.soak("a revert runs a later command again only where its change has run", async (lab) => {
  const pool = await Pool.start(lab, 2);
  const program = (version: number, rollOutTo?: string[]) => (stack) => {
    const { host: web, machines: host, addApp } = pool.sequenceIn(stack, { rollOutTo });
    addApp(version);
    new RemoteCommand(stack, "after", { host, dependsOn: [web], inline: [`echo after ${version} >>log`] });
  };
  const logsAfter = async (...args: Parameters<typeof program>) => {
    await pool.project.apply(program(...args));
    return Object.values(pool.boxes).map((box) => box.takeLog().join());
  };
  await logsAfter(1);
  expect(await logsAfter(2, ["a"])).toEqual(["after 2", ""]);
  expect(await logsAfter(1)).toEqual(["after 1", ""]);

  // The same if it is let go only after the revert.
  await logsAfter(2, ["a"]);
  expect(await logsAfter(1, ["a"])).toEqual(["after 1", ""]);
  expect(await logsAfter(1)).toEqual(["", ""]);
  expect(await logsAfter(2)).toEqual(["after 2", "after 2"]);
  expect(await logsAfter(1)).toEqual(["after 1", "after 1"]);
});

opensshTest.soak("a command with once that waits for the sequence waits for the whole fleet", async (lab) => {
  const pool = await Pool.start(lab, 2);
  const program = (version: number, rollOutTo?: string[]) => (stack) => {
    const { host: web, machines: host, key, addApp } = pool.sequenceIn(stack, { rollOutTo });
    addApp(version);
    const say = (word: string) => [`echo ${word} >>${pool.log}`];
    const drop = new RemoteCommand(stack, "drop", { host, dependsOn: [web], once: `${version}`, inline: say("drop") });
    new RemoteCommand(stack, "last", { host, batchSize: 1, dependsOn: [drop], inline: say(`last${version}@${key}`) });
  };
  await pool.project.apply(program(1));
  pool.takeLog();
  await pool.project.apply(program(2, ["b"]));
  expect(pool.takeLog()).toBe("-b b=2 +b");
  await pool.project.apply(program(2, ["a", "b"]));
  expect(pool.takeLog()).toBe("-a a=2 +a drop last2@a last2@b");
  expect(await pool.project.plan()).toContain("No changes");
});

opensshTest.soak("a canary that fails is fixed, and a failure of the rest leaves the canary", async (lab) => {
  const pool = await Pool.start(lab, 3);
  const { project, boxes } = pool;
  const undoScope = UndoScope.FLEET;
  await project.apply(pool.program(1));
  boxes.a.write("bad", "2\n");
  expect(await project.failToApply(pool.program(2, { undoScope, rollOutTo: ["a"] }))).toContain(
    "failed: a held back: b, c",
  );
  await project.apply(pool.program(3, { undoScope, rollOutTo: ["a"] }));
  boxes.c.write("bad", "3\n");
  expect(await project.failToApply(pool.program(3, { undoScope }))).toContain(
    "before this apply, and left so: a undone: b failed: c",
  );
  expect(pool.versions).toBe("3 1 1");

  // A rollout that a kill has left open is settled even where the machine is now held back.
  await project.apply(pool.program(1, { undoScope }));
  await pool.killAt("b", 4, pool.program(4, { undoScope }));
  expect((await project.apply(pool.program(4, { undoScope, rollOutTo: ["b"] }))).output).toContain(
    "was undone there: a",
  );
  expect(pool.versions).toBe("1 4 1");
});

opensshTest.soak("a list that only the apply knows is refused", async (lab) => {
  const pool = await Pool.start(lab, 1);
  const program = (stack) => pool.program(1, { rollOutTo: [new DataResource(stack, "late").id] })(stack);
  expect(await pool.project.failToApply(program)).toContain("test/web: rollOutTo is not known until the apply");
  expect(pool.boxes.a.logins).toBe(0);
});
