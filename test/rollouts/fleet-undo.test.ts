import { readdirSync, rmSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, RemoteResource, RemovalPolicy, UndoScope } from "cdktf-provision";
import { opensshTest } from "../support/needs";
import { gate, Pool } from "../support/rollout";
import { fileKind } from "../support/sequences";

const FLEET = { undoScope: UndoScope.FLEET };
const outcomes = (pool: Pool, key: string) => pool.historyOf(key).map(({ outcome }) => outcome);

opensshTest.onEach("shell", "engine")("a failure takes the whole fleet back, last first and drained", async (lab) => {
  const pool = await Pool.start(lab, 3);
  const { project } = pool;
  expect((await project.apply(pool.program(1, FLEET))).output).toContain("done: a, b, c");
  pool.takeLog();

  pool.boxes.c.write("bad", "2\n");
  expect(await project.failToApply(pool.program(2, FLEET))).toContain("undone: a, b failed: c");
  expect(pool.takeLog()).toBe("-a a=2 +a -b b=2 +b -c c=2 c=1 +c -b b=1 +b -a a=1 +a");

  // The machine that has failed goes first, so the others are spared.
  expect(await project.failToApply()).toContain("failed: c waiting, and untouched: a, b");
  expect([pool.takeLog(), pool.versions]).toEqual(["-c c=2 c=1 +c", "1 1 1"]);

  await project.apply(pool.program(3, FLEET));
  expect([pool.versions, outcomes(pool, "a")]).toEqual(["3 3 3", ["kept", "undone", "kept"]]);
  expect(await project.plan()).toContain("No changes");
});

opensshTest.onEach("shell")(
  "a revert drains no machine that has gone back, though its file has a token",
  async (lab) => {
    const pool = await Pool.start(lab, 2);
    const program = (version: string) => (stack) =>
      pool.sequenceIn(stack, FLEET).addApp(new TerraformVariable(stack, "v", { default: version }).stringValue);
    await pool.project.apply(program("1"));
    pool.boxes.b.write("bad", "2\n");
    await pool.project.failToApply(program("2"));
    expect(pool.takeLog()).toContain("-a a=2 +a -b b=2 b=1 +b -a a=1 +a");
    expect((await pool.project.apply(program("1"))).output).toContain("[a] takes its turn");
    expect([pool.takeLog(), pool.versions]).toEqual(["", "1 1"]);
  },
);

opensshTest.soak("the next apply finishes an undo, or a rollout, in which Terraform was killed", async (lab) => {
  const pool = await Pool.start(lab, 3);
  const { project } = pool;
  await project.apply(pool.program(1, FLEET));
  pool.boxes.c.write("bad", "2\n");
  await pool.killAt("b", 1, pool.program(2, FLEET));
  expect(pool.versions).toMatch(/^2 1!? 1$/);
  pool.takeLog();
  expect(await project.failToApply()).toContain("finishing a rollout that was interrupted");
  expect([pool.takeLog(), pool.versions]).toEqual([expect.not.stringContaining("a=2"), "1 1 1"]);

  // What has passed is not changed twice.
  await project.apply(pool.program(1, FLEET));
  await pool.killAt("c", 3, pool.program(3, FLEET));
  pool.takeLog();
  await project.apply();
  expect([pool.takeLog(), pool.versions]).toEqual(["-c c=3 +c", "3 3 3"]);

  // And it still goes back with the rest.
  await pool.killAt("c", 4, pool.program(4, FLEET));
  pool.boxes.c.write("bad", "4\n");
  expect(await project.failToApply()).toContain("undone: a, b failed: c");
  expect(pool.versions).toBe("3 3 3");

  // A revert finds it too, even without the option.
  await project.apply(pool.program(3, FLEET));
  await pool.killAt("b", 5, pool.program(5, FLEET));
  pool.takeLog();
  expect((await project.apply(pool.program(3))).output).toContain("done: a, b");
  expect([pool.takeLog(), pool.versions]).toEqual([expect.stringMatching(/^-a a=3 \+a/), "3 3 3"]);
});

opensshTest.soak("a verdict to keep is finished, though the code has moved on", async (lab) => {
  const stall = `#!/bin/sh\ncase "$*" in *verdicts.next*) ${gate("verdict")} ;; esac\nexec /bin/mv "$@"\n`;
  const pool = await Pool.start(lab, 2, { path: [lab.write("bin/mv", stall, 0o755).replace(/\/mv$/, "")] });
  await pool.project.apply(pool.program(1, FLEET));
  await pool.killAt("b", "verdict", pool.program(2, FLEET), () => outcomes(pool, "a").length === 2);
  expect(outcomes(pool, "b")).toEqual(["kept"]);
  pool.boxes.a.write("bad", "3\n");
  await pool.project.failToApply(pool.program(3, FLEET));
  expect([pool.versions, outcomes(pool, "b")]).toEqual(["2 2", ["kept", "kept"]]);
});

opensshTest.soak(
  "the rest go back though one machine cannot, or is silent, and that goes first next time",
  async (lab) => {
    const pool = await Pool.start(lab, 4);
    const { project, boxes } = pool;
    const program = (version: number) => (stack) => {
      const { host, addApp } = pool.sequenceIn(stack, FLEET);
      const kind = fileKind("setting", `${version}`);
      new RemoteResource(stack, "own", { host, ...kind, undo: ["test ! -e stuck", ...kind.undo] });
      addApp(version);
    };
    await project.apply(program(1));
    boxes.b.write("stuck", "");
    boxes.d.write("bad", "2\n");
    boxes.d.write("hold-2", "");
    const apply = await project.synth(program(2)).start("apply", "-auto-approve");
    await apply.printed(/\[d\] holding/);
    await pool.silence("c");
    rmSync(boxes.d.path("hold-2"));
    expect((await apply.done).output.replace(/\s+/g, " ")).toContain(
      "undone: a failed to go back, and broken: b, c failed: d",
    );
    expect(pool.versions).toBe("1 1! 2 1");

    rmSync(boxes.b.path("stuck"));
    await boxes.c.listen();
    pool.takeLog();
    await project.apply(program(1));
    expect([pool.takeLog(), pool.versions]).toEqual([expect.stringMatching(/^-b .*\+b -c c=1 \+c/), "1 1 1 1"]);
    expect(Object.values(boxes).map((box) => box.read("setting"))).toEqual(["1", "1", "1", "1"]);
  },
);

opensshTest.soak(
  "a removal and a rename go back too, what has no undo is named, and other steps go on",
  async (lab) => {
    const pool = await Pool.start(lab, 2);
    const { project, boxes } = pool;
    const program =
      (version: number, note = "") =>
      (stack) => {
        const { host, machines, home, addApp } = pool.sequenceIn(stack, FLEET, { removeOrphans: true });
        addApp(version);
        const db = { host, ...fileKind("db", "rows"), removalPolicy: RemovalPolicy.DESTROY };
        new RemoteFiles(stack, "note", { host: machines, files: { [`${home}/note`]: Content.text(note) } });
        if (version === 1) {
          new RemoteResource(stack, "db", db);
          new RemoteFiles(stack, "extra", { host, files: { [`${home}/extra`]: Content.text("") } });
        } else {
          new RemoteResource(stack, "store", { ...db, movedFrom: "db" });
          new RemoteCommand(stack, "mail", { host, inline: ["true"] });
        }
      };
    await project.apply(program(1));
    boxes.b.write("bad", "2\n");
    expect(await project.failToApply(program(2))).toMatch(
      /\[a\] +test\/mail: It has no undo.*undone, but for what is named above: a failed: b/,
    );
    expect([pool.versions, boxes.a.has("extra")]).toEqual(["1 1", true]);
    await project.apply(program(1));
    expect([boxes.a.read("db"), boxes.a.has("extra")]).toEqual(["rows", true]);

    await pool.killAt("b", 3, program(3));
    expect([pool.versions, readdirSync(`${boxes.a.workFolder}/locks`)]).toEqual([expect.stringMatching(/^3 /), []]);
    await project.apply(program(3, "hello"));
    expect([pool.versions, boxes.a.read("note"), boxes.a.has("extra"), boxes.a.read("db")]).toEqual([
      "3 3",
      "hello",
      false,
      "rows",
    ]);

    // A machine that leaves is drained before its open change is touched.
    await pool.killAt("b", 4, program(4, "hello"));
    pool.takeLog();
    await project.destroy();
    expect([pool.takeLog().match(/\S*a\S*/)![0], boxes.a.has("conf"), boxes.a.has("db")]).toEqual(["-a", false, false]);
  },
);

opensshTest.soak("a run that a new login has confirmed waits for the fleet too", async (lab) => {
  const pool = await Pool.start(lab, 2);
  const props = { ...FLEET, confirmLogin: true };
  await pool.project.apply(pool.program(1, props));
  pool.boxes.b.write("bad", "2\n");
  expect(await pool.project.failToApply(pool.program(2, props))).toMatch(/has confirmed.*undone: a failed: b/);
  expect(pool.versions).toBe("1 1");
  await pool.project.apply(pool.program(3, props));
  expect([pool.versions, outcomes(pool, "a")]).toEqual(["3 3", ["kept", "undone", "kept"]]);
});
