import { existsSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { LocalCommand, RemoteCommand, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { attempt, until } from "../support/process";
import type { Sshd } from "../support/sshd";

const remote =
  (box: Sshd, props, host = {}) =>
  (stack) =>
    new RemoteCommand(stack, "command", { host: new SshHost(stack, "box", { ...box.props, ...host }), ...props });
const local = (box: Sshd, props) => (stack) =>
  new LocalCommand(stack, "command", { workingDirectory: box.home, ...props });
const isRunning = async (pid: string) => /^[^Z]/.test((await attempt("ps", ["-o", "stat=", "-p", pid.trim()])).stdout);

describe.each([
  ["RemoteCommand", remote],
  ["LocalCommand", local],
])("%s", (_, command) => {
  applyTest("a failure names the element's position, and advises no replacement", async (lab) => {
    const { box, project } = await setUp(lab);
    const output = await project.failToApply(command(box, { inline: ["true", "exit 100", "true"] }));
    expect(output).toContain("the command failed with exit status 100 at element 2 of 3.");
    expect(output).not.toContain("-replace");
  });

  applyTest(
    "it ends with its last command, whatever is left in the background",
    async (lab) => {
      const { box, project } = await setUp(lab);
      await project.apply(
        command(box, { inline: ["(until [ -e go ]; do sleep 0.05; done; echo late; touch done) &", "echo started"] }),
      );
      box.write("go", "");
      await until(() => box.has("done"), "the job", 20);
      expect(box.has("done")).toBe(true);
    },
    40_000,
  );

  applyTest("a timeout stops the whole group, and retries try again", async (lab) => {
    const { box, project } = await setUp(lab);
    const inline = ["echo try >>log", "(trap '' TERM; exec sleep 100) & echo $! >pid", "sleep 100"];
    expect(await project.failToApply(command(box, { inline, timeout: "1s", retries: 1 }))).toContain(
      "was stopped after 1 s",
    );
    expect([box.takeLog(), await isRunning(box.read("pid"))]).toEqual([["try", "try"], false]);
    const flaky = { inline: ["echo try >>log", "[ $(wc -l <log) = 2 ]"] };
    await project.apply(command(box, { ...flaky, retries: 5 }));
    expect(box.takeLog()).toEqual(["try", "try"]);
    expect(await project.plan(command(box, { ...flaky, timeout: "1m" }))).toContain("No changes");
  });

  applyTest("unless skips it, in the same environment", async (lab) => {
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

  applyTest("showDiff shows the changed line and no secret, and turning it on runs nothing", async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (word: string, showDiff: boolean) =>
      command(box, { inline: ["echo ran >>log", `: ${word}`], showDiff });
    await project.apply(build("old", false));
    await project.apply(build("old", true));
    expect([box.takeLog(), await project.plan(build("new", true))]).toEqual([
      ["ran"],
      expect.stringMatching(/- : old\n.*\+ : new/),
    ]);
    const { output } = await project.apply((stack) => {
      build(new TerraformVariable(stack, "secret", { sensitive: true, default: "hunter2" }).stringValue, true)(stack);
    });
    expect(output + project.state).not.toContain("hunter2");
  });
});

applyTest(
  "nothing that a command starts has a terminal to wait at",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const inline = [
      "for fd in 0 1 2; do test ! -t $fd; done",
      "if (read -r answer </dev/tty); then exit 1; fi",
      "touch passed",
    ];
    await project.apply(remote(box, { inline }));
    expect(existsSync(box.path("passed"))).toBe(true);
  },
  40_000,
);

applyTest("an onDestroy that fails says that an edit has not reached it, and how to go on", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (onDestroy: string, identity: string) =>
    remote(box, { inline: ["true"], onDestroy: [onDestroy] }, { identity });
  await project.apply(build("false", "old"));
  expect(await project.failToApply(build("echo left >>log", "new"))).toMatch(
    /an edit since has not reached it.*apply once with the machine unchanged/,
  );
  await project.apply(build("echo left >>log", "old"));
  await project.apply(build("echo left >>log", "new"));
  expect(box.takeLog()).toEqual(["left"]);
});
