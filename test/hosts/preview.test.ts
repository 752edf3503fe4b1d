import { DataResource, Op, TerraformCount, TerraformVariable } from "cdktf";
import { RemoteCommand, RemovalPolicy, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { setUp, testWith } from "../support/needs";
import { run } from "../support/process";
import { Project } from "../support/project";
import { settingOn } from "../support/resources";

const previewTest = testWith("terraform", "sshd", "the external provider").on({ client: "openssh" });
const linesOf = (output: string) => output.match(/^ +(test\/.*|not previewed.*)$/gm)?.map((line) => line.trim()) ?? [];

previewTest.quick.onEach("engine")(
  "a plan says what the apply will do, writes nothing, and is quiet on a settled host",
  async (lab) => {
    const { box, project } = await setUp(lab);
    box.write("setting", "by hand");
    const build = (value?: string) => (stack) => {
      const host = new SshHost(stack, "box", { ...box.props, preview: true, removeOrphans: true });
      const runOn = value ? [settingOn(host, value, { removalPolicy: RemovalPolicy.DESTROY })] : undefined;
      if (runOn) new RemoteCommand(stack, "reload", { host, runOn, inline: [": literal-text"] });
      new RemoteCommand(stack, "elsewhere", { host, onlyIf: ["false"], inline: ["true"] });
    };
    const stamps = () => run("find", [box.home, "-printf", "%p %C@\n"]);
    const before = await stamps();
    expect([linesOf(await project.plan(build("one"))), await stamps()]).toEqual([
      ["test/it: apply, because the setting is by hand", "test/reload: run the command (cannot be undone)"],
      before,
    ]);
    await project.apply();
    expect(project.state).not.toMatch(new RegExp(`literal-text|${btoa("inline 'sh'").slice(0, 12)}`));

    // Without detectDrift the apply leaves this alone, and so the preview must too.
    box.write("setting", "two");
    const logins = box.logins;
    expect([await project.plan(), box.logins]).toEqual([expect.not.stringContaining("Warning"), logins]);
    expect(linesOf(await project.plan(build("two")))).toEqual([]);
    expect(linesOf(await project.plan(build()))).toEqual([
      "test/it, which has left the code: remove what it made (cannot be undone)",
    ]);
  },
);

previewTest("like machines are listed once, and one that is down is named and fails no plan", async (lab) => {
  const boxes = await startFleet(lab, 4);
  boxes.forEach((box, i) => box.write("setting", i === 1 ? "odd" : "even"));
  await boxes[3].stop();
  const plan = await new Project(lab).plan((stack) => {
    const count = TerraformCount.of(4);
    const address = `127.0.0.${Op.add(count.index, 1)}`;
    const host = new SshHost(stack, "fleet", { ...boxes[0].props, count, address, preview: true });
    settingOn(host, "x");
    new RemoteCommand(stack, "init", { host, onlyOn: 1, inline: ["true"] });
  });
  expect(plan).toMatch(/fleet \[0, 2\].*\n.*is even\n/);
  expect(plan).toMatch(/fleet \[1\].*\n.*is odd\n.*init: run the command \(cannot be undone\)\n/);
  expect(plan).toMatch(/fleet \[3\].*\n +not previewed: .*Connection refused/);
});

previewTest("an unknown value or a secret holds back only its own step", async (lab) => {
  const { box, project } = await setUp(lab);
  box.write("setting", "old");
  const build = (round: number) => (stack) => {
    const host = new SshHost(stack, "box", { ...box.props, preview: true });
    const secret = new TerraformVariable(stack, "secret", { sensitive: true, default: "hunter2" }).stringValue;
    const check = ['test -e "done-$VALUE"'];
    const props = { check, apply: ['touch "done-$VALUE"'], undo: undefined };
    settingOn(host, `plain${round}`, props, "plain");
    const runOn = [settingOn(host, `${round}${secret}`, props, "secret-step")];
    new RemoteCommand(stack, "restart", { host, runOn, inline: ["true"] });
    const REGION = new TerraformVariable(stack, "region", { default: "north" }).stringValue;
    settingOn(host, "", { check: ["true"], environment: { REGION, WORD: `literal-word${round}` } }, "mixed");
    settingOn(host, `${round}${new DataResource(stack, "late").id}`, props, "computed");
  };
  const certain = [
    "test/plain: apply, because check failed (cannot be undone)",
    "test/secret-step: not previewed, because it has a sensitive value",
    "test/restart: not previewed, because it follows test/secret-step",
  ];
  expect(linesOf(await project.plan(build(1)))).toEqual(certain);
  await project.apply();
  const { output } = await project.apply(build(2));
  expect(new Set(linesOf(output))).toEqual(
    new Set([...certain, "test/computed: apply, because check failed (cannot be undone)"]),
  );
  expect(project.state.replace(/"default":.*/, "") + output).not.toMatch(
    new RegExp(`hunter2|${btoa("hunter2").slice(0, 8)}`),
  );
  const decoded = project.state
    .replaceAll("\\n", " ")
    .match(/[A-Za-z\d+/]{6,}=*/g)!
    .map((word) => Buffer.from(word, "base64").toString());
  expect(decoded).toContainEqual(expect.stringContaining("north"));
  expect(decoded).not.toContainEqual(expect.stringContaining("literal-word"));
});
