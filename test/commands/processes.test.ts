import { existsSync } from "node:fs";
import { COMMANDS, remote } from "../support/commands";
import { applyTest, setUp } from "../support/needs";
import { attempt, until } from "../support/process";

const isRunning = async (pid: string) => /^[^Z]/.test((await attempt("ps", ["-o", "stat=", "-p", pid.trim()])).stdout);

describe.each(COMMANDS)("%s", (_, command, commandTest) => {
  commandTest(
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

  commandTest("a timeout stops the whole group, and retries try again", async (lab) => {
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
});

applyTest.onEach("client")("a background job survives when written the documented way", async (lab) => {
  const { box, project } = await setUp(lab);
  const job = "timeout 60 sh -c 'until [ -e go ]; do sleep 0.05; done; echo survived >done'";
  await project.apply(remote(box, { inline: [`(trap '' HUP; setsid ${job} >job.log 2>&1 &)`] }));
  box.write("go", "");
  await until(() => box.has("done") && box.read("done"), "the job", 20);
  expect(box.read("done")).toBe("survived\n");
});

applyTest.onEach("client")(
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
