import { rmSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { RemoteCommand, RemoteSequence, SshHost, UndoScope } from "cdktf-provision";
import { opensshTest, setUp } from "../support/needs";
import { gate, Pool } from "../support/rollout";

/** The log has key@machine for each success. */
const deploy =
  (pool: Pool, version: number, once: string | undefined, props = {}, command = {}) =>
  (stack) => {
    const { host, key, addApp } = pool.sequenceIn(stack, props);
    const inline = [gate("migration"), "test ! -e cannot-migrate", `echo ${once}@${key} >>${pool.log}`, `: ${version}`];
    if (once) new RemoteCommand(stack, "migrate", { host, once, inline, ...command });
    addApp(version);
  };
const migrations = (pool: Pool) => pool.takeLog().match(/\S+@\S+/g) ?? [];

opensshTest.onEach("engine", "shell")("it runs in the first turn, and its key never again", async (lab) => {
  const pool = await Pool.start(lab, 3);
  const { project } = pool;
  pool.keys = ["a", "b"];
  pool.boxes.a.write("cannot-migrate", "");
  await project.failToApply(deploy(pool, 1, "one", { batchSize: 2 }));
  expect(pool.takeLog()).toBe("-a +a");
  rmSync(pool.boxes.a.path("cannot-migrate"));
  await project.apply();
  expect(pool.takeLog()).toBe("-a one@a a=1 +a -b b=1 +b");

  await project.apply(deploy(pool, 2, "two"));
  expect(migrations(pool)).toEqual(["two@a"]);

  // A revert, another text, and a new machine in the place of the one that ran it.
  pool.keys = ["b", "c"];
  await project.apply(deploy(pool, 3, "one"));
  expect([migrations(pool), pool.versions]).toEqual([[], "3 3"]);

  pool.keys.forEach((key) => pool.replace(key));
  await project.apply(deploy(pool, 3, "one"));
  expect([migrations(pool), pool.versions]).toEqual([[], "3 3"]);
  expect(await project.plan()).toContain("No changes");
});

opensshTest.soak("it is known after its machine is undone, silent or replaced, and under a canary", async (lab) => {
  const pool = await Pool.start(lab, 3);
  const { project, boxes } = pool;
  const props = { undoScope: UndoScope.FLEET, maxUnreachable: 1 };
  await project.apply(deploy(pool, 1, undefined, props));
  boxes.b.write("bad", "2\n");
  await project.failToApply(deploy(pool, 2, "two", { ...props, rollOutTo: ["b"] }));
  expect([migrations(pool), pool.versions]).toEqual([["two@b"], "1 1 1"]);

  await pool.silence("b");
  expect(await project.failToApply(deploy(pool, 3, "two", props))).toContain("done: a, c not answering: b");
  await boxes.b.listen();
  pool.replace("b");
  await project.apply(deploy(pool, 3, "two", props));
  expect([migrations(pool), pool.versions]).toEqual([[], "3 3 3"]);

  // A broken machine goes first. One on which the command has failed may then be replaced.
  boxes.c.write("bad", "4\n");
  boxes.c.write("cannot-migrate", "");
  await project.failToApply(deploy(pool, 4, "two", props));
  expect(await project.failToApply(deploy(pool, 5, "five", props))).toContain("failed: c waiting");
  rmSync(boxes.c.path("cannot-migrate"));
  pool.replace("c");
  await project.apply(deploy(pool, 5, "five", props));
  expect(migrations(pool)).toEqual(["five@c"]);

  // An apply that has changed no machine has not run it.
  await project.apply(deploy(pool, 6, "six", { rollOutTo: [] }));
  pool.replace("a");
  await project.apply(deploy(pool, 6, "six"));
  expect(migrations(pool)).toEqual(["six@a"]);
});

opensshTest.soak("if nobody can say whether it has run, the apply stops and asks", async (lab) => {
  const pool = await Pool.start(lab, 2);
  const { project, boxes } = pool;
  const question = /no turn has begun, because nobody can say whether test\/migrate has run\. ([^.]*)/;
  const doubt = async (build?) => question.exec(await project.failToApply(build))?.[1];
  await project.apply(deploy(pool, 1, undefined));
  await pool.killAt("a", "migration", deploy(pool, 2, "two"));
  pool.takeLog();
  expect(await doubt()).toBe("It was interrupted on the machine a");
  pool.replace("a");
  expect(await doubt(deploy(pool, 2, "two"))).toBe("The machine that was to run it is gone, or does not answer");
  pool.replace("b");
  expect(await doubt(deploy(pool, 2, "two"))).toContain("the machines of that time are gone");
  expect(pool.takeLog()).toBe("");

  await project.apply(deploy(pool, 2, "two", {}, { unless: ["false"] }));
  expect([migrations(pool), boxes.b.read("live")]).toEqual([["two@a"], "2"]);
});

opensshTest.soak("machines that start together all wait at it, and go back if it fails", async (lab) => {
  const pool = await Pool.start(lab, 3);
  const { project, boxes } = pool;
  const allHave = (name: string) => Object.values(boxes).map((box) => `test -e ${box.path(name)}`);
  const program = (stack) => {
    const healthCheck = { inline: allHave("joined"), stableFor: "0s" };
    const { host, key } = pool.sequenceIn(stack, { startTogether: true, healthCheck, afterChange: undefined });
    new RemoteCommand(stack, "start", { host, inline: ["touch started", "echo start >>log"], undo: ["rm started"] });
    for (const once of ["init", "seed"]) {
      const inline = [...allHave("started"), "test ! -e cannot-migrate", `echo ${once}@${key} >>${pool.log}`];
      new RemoteCommand(stack, once, { host, once, inline });
    }
    new RemoteCommand(stack, "join", { host, inline: [`grep -q seed@ ${pool.log}`, "touch joined"] });
  };
  boxes.a.write("cannot-migrate", "");
  expect(await project.failToApply(program)).toContain("undone: b, c failed: a");
  expect(Object.values(boxes).map((box) => [box.has("started"), box.takeLog()])).toEqual(
    Array(3).fill([false, ["start"]]),
  );
  rmSync(boxes.a.path("cannot-migrate"));
  await project.apply();
  expect([migrations(pool), ...Object.values(boxes).map((box) => box.takeLog())]).toEqual([
    ["init@a", "seed@a"],
    ...Array(3).fill(["start"]),
  ]);
});

for (const form of ["lone", "a member"]) {
  opensshTest.soak(`on a single host, ${form}, it outlasts a new text, a rename and a new machine`, async (lab) => {
    const { box, project } = await setUp(lab);
    const program = (id: string, identity: string, once: string) => (stack) => {
      const machine = new SshHost(stack, "box", { ...box.props, identity });
      const host = form === "lone" ? machine : new RemoteSequence(stack, "all", { host: machine });
      new RemoteCommand(stack, id, { host, once, inline: [`echo ${once} ${id} >>log`] });
    };
    await project.apply(program("migrate", "first", "one"));
    await project.apply(program("renamed", "first", "one"));
    rmSync(box.workFolder, { recursive: true });
    await project.apply(program("again", "second", "one"));
    await project.apply(program("again", "second", "two"));
    await project.apply(program("again", "second", "one"));
    expect([box.takeLog(), await project.plan()]).toEqual([
      ["one migrate", "two again"],
      expect.stringContaining("No changes"),
    ]);
  });
}

opensshTest.soak("lone on a fleet it runs on one machine, and keys may be tokens that must differ", async (lab) => {
  const pool = await Pool.start(lab, 3);
  const program = (stack) => {
    const { host, key } = pool.hostIn(stack);
    const once = new TerraformVariable(stack, "once", { type: "string" }).stringValue;
    new RemoteCommand(stack, "first", { host, once: "fixed", inline: [`echo fixed@${key} >>${pool.log}`] });
    new RemoteCommand(stack, "second", {
      host,
      once,
      startTogether: true,
      inline: [`echo token@${key} >>${pool.log}`],
    });
  };
  const { project } = pool;
  expect(await project.setVariables({ once: "fixed" }).failToApply(program)).toContain(
    "test/second: test/first has the same once",
  );
  expect(await project.setVariables({ once: "" }).failToApply()).toContain("test/second: once is empty");
  await project.setVariables({ once: 'it\'s "other" $(é)' }).apply();
  expect(migrations(pool).sort()).toEqual(["fixed@a", "token@a"]);
});
