import { RemoteCommand, UndoScope } from "cdktf-provision";
import { testWith } from "../support/needs";
import { gate, Pool } from "../support/rollout";

const previewTest = testWith("terraform", "sshd", "the external provider");

previewTest.soak(
  "after a kill, the preview passes over what is only to be kept, and foresees a question",
  async (lab) => {
    const pool = await Pool.start(lab, 2);
    const program = (version: number, once?: string) => (stack) => {
      const { host, addApp } = pool.sequenceIn(stack, { undoScope: UndoScope.FLEET }, { preview: true });
      if (once) new RemoteCommand(stack, "migrate", { host, once, inline: [gate("migration")] });
      addApp(version);
    };
    await pool.project.apply(program(1));
    await pool.killAt("b", 2, program(2));
    expect((await pool.project.plan()).match(/Preview of \S+ \[.*?\]/g)).toEqual(["Preview of test/pool [b]"]);
    await pool.project.apply();

    await pool.killAt("a", "migration", program(3, "three"));
    expect((await pool.project.plan()).replace(/\s+/g, " ")).toMatch(
      /test\/migrate: [^.]*nobody can say whether it has run/,
    );
  },
);

previewTest.soak("the preview leaves out what is held back, and says what cannot be undone", async (lab) => {
  const pool = await Pool.start(lab, 2);
  const program = (version: number, rollOutTo?: string[]) => (stack) => {
    const { host, addApp } = pool.sequenceIn(stack, { rollOutTo, undoScope: UndoScope.FLEET }, { preview: true });
    new RemoteCommand(stack, "migrate", { host, once: `to-${version}`, inline: ["true"] });
    new RemoteCommand(stack, "undoable", { host, inline: [`: ${version}`], undo: ["true"] });
    addApp(version);
  };
  const previewOf = async (build) => (await pool.project.plan(build)).replace(/\s+/g, " ");
  await pool.project.apply(program(1));
  const first = await previewOf(program(2, ["a"]));
  expect(first.match(/Preview of \S+ \[.*?\]/g)).toEqual(["Preview of test/pool [a]"]);
  expect(first).toContain(
    "test/migrate: run the command on the first machine, unless another has run it (cannot be undone) test/undoable: run the command test/app:",
  );
  await pool.project.apply();
  const rest = await previewOf(program(2));
  expect([rest.match(/Preview of \S+ \[.*?\]/g), /migrate:/.test(rest.split("Preview of")[1])]).toEqual([
    ["Preview of test/pool [b]"],
    false,
  ]);
});
