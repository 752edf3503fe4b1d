import { COMMANDS } from "../support/commands";
import { setUp } from "../support/needs";

describe.each(COMMANDS)("%s", (_, command, commandTest) => {
  commandTest.quick("runs again for a new script or trigger, and for nothing else", async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (text: string, triggers, more = {}) =>
      command(box, { script: lab.write("run.sh", text), triggers, ...more });
    await project.apply(build("echo one >>log\n", { a: "1", b: [2] }));
    expect(await project.plan(build("echo one >>log\r\n", { b: [2], a: "1" }, { onFailure: "continue" }))).toContain(
      "No changes",
    );
    await project.apply(build("echo two >>log\n", { a: "1", b: [2] }));
    await project.apply(build("echo two >>log\n", { a: "2", b: [2] }));
    await project.apply(build("echo three >>log; exit 3\n", {}, { onFailure: "continue" }));
    expect(await project.plan()).toContain("No changes");
    expect(box.takeLog()).toEqual(["one", "two", "two", "three"]);
  });

  commandTest("unless skips it, in the same environment", async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (n: number) =>
      command(box, {
        inline: [`echo ${n} >>log; touch $FLAG`],
        unless: ["test -e $FLAG"],
        environment: { FLAG: "flag" },
      });
    await project.apply(build(1));
    expect((await project.apply(build(2))).output).toContain("skipped, because unless succeeded");
    expect(box.takeLog()).toEqual(["1"]);
  });
});
