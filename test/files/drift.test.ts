import { chmodSync, rmSync } from "node:fs";
import { Content, Edit, RemoteFiles, SshHost } from "cdktf-provision";
import { setUp, testWith } from "../support/needs";
import { run } from "../support/process";

const driftTest = testWith("terraform", "sshd", "the external provider").on({ client: "openssh" });
const build =
  (box, detectDrift = true, more = {}) =>
  (stack) => {
    new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", { ...box.props, ...more }),
      delivery: box.lab.delivery,
      detectDrift,
      files: {
        [box.path("café")]: { content: Content.text("x"), onChange: ["echo changed >>log"] },
        [box.path("b")]: { content: Content.text("b"), mode: "0644" },
      },
      links: { [box.path("link")]: "b" },
      edits: { [box.path("hosts")]: [Edit.line("ours")] },
      afterFiles: ["echo after >>log"],
    });
  };

driftTest.onEach(
  "engine",
  "delivery",
  "shell",
)("a plan names what has drifted and touches nothing, and the apply repairs it, each time", async (lab) => {
  const { box, project } = await setUp(lab, { config: ['ForceCommand echo Welcome; sh -c "$SSH_ORIGINAL_COMMAND"'] });
  box.write("hosts", "theirs\n");
  await project.apply(build(box));
  expect([box.takeLog(), await project.plan()]).toEqual([["changed", "after"], expect.stringContaining("No changes")]);
  const stamps = () => run("find", [box.home, "-printf", "%p %C@\n"]);
  for (let round = 0; round < 2; round++) {
    box.write("café", "by hand");
    box.write("hosts", "theirs\n");
    chmodSync(box.path("b"), 0o600);
    rmSync(box.path("link"));
    const before = await stamps();
    const { output } = await project.terraform("plan", "-out=saved");
    for (const line of ["café: edited", "b: mode 0600 -> 0644", "link: removed", "hosts: edited"]) {
      expect(output).toContain(box.path(line));
    }
    expect(await stamps()).toBe(before);
    await project.applyWith("saved");
    expect([box.read("café"), box.read("link"), box.read("hosts"), box.takeLog()]).toEqual([
      "x",
      "b",
      "theirs\nours\n",
      ["changed", "after"],
    ]);
    expect(await project.plan()).toContain("No changes");
  }

  await box.stop();
  expect((await project.plan()).replace(/\s+/g, " ")).toMatch(
    /not looked at.*could not be checked for drift.*Connection refused/,
  );
  await project.destroy();
});

driftTest.onEach("delivery")("turning it on runs no command, and a new machine plans no drift", async (lab) => {
  const { box, project } = await setUp(lab);
  box.write("hosts", "");
  await project.apply(build(box, false));
  expect(project.json.terraform.required_providers?.external).toBeUndefined();
  box.takeLog();
  await project.apply(build(box));
  expect([box.takeLog(), await project.plan()]).toEqual([[], expect.stringContaining("No changes")]);
  rmSync(box.workFolder, { recursive: true });
  await project.apply(build(box, true, { identity: "new" }));
  expect(await project.plan()).toContain("No changes");
});
