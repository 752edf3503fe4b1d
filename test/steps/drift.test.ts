import { rmSync } from "node:fs";
import { TerraformCount, Op } from "cdktf";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { setUp, testWith } from "../support/needs";
import { run } from "../support/process";
import { Project } from "../support/project";
import { settingOn } from "../support/resources";

const driftTest = testWith("terraform", "sshd", "the external provider").on({ client: "openssh" });

driftTest.quick("one login names the drift of every kind, and a new step replaces no other", async (lab) => {
  const { box, project } = await setUp(lab);
  box.write("setting", "");
  const build = (sets: string[]) => (stack) => {
    const host = new SshHost(stack, "box", box.props);
    settingOn(host, "wanted", { detectDrift: true });
    for (const name of sets) {
      new RemoteFiles(stack, name, { host, detectDrift: true, files: { [box.path(name)]: Content.text("x") } });
    }
  };
  await project.apply(build(["a"]));
  expect((await project.apply(build(["a", "b"]))).created.filter((name) => !name.startsWith("b_"))).toEqual([]);

  box.write("setting", `"é" ${"long ".repeat(100)}\nsecond line`);
  rmSync(box.path("b"));
  const stamps = () => run("find", [box.home, "-printf", "%p %C@\n"]);
  const [logins, before] = [box.logins, await stamps()];
  const plan = await project.plan();
  expect([box.logins - logins, await stamps()]).toEqual([1, before]);
  expect(plan).toMatch(/\/b: removed[^]*the setting is "é" long/);
  expect(plan).not.toMatch(/second line|(long ){40}|# \S*a_after_files/);
  await project.apply();
  expect([box.read("setting"), box.read("b"), await project.plan()]).toEqual([
    "wanted",
    "x",
    expect.stringContaining("No changes"),
  ]);
});

driftTest("on a fleet it follows onlyOn and onlyIf, and a check that errs is drift", async (lab) => {
  const boxes = await startFleet(lab, 2);
  boxes.forEach((box) => box.write("setting", ""));
  const project = new Project(lab).synth((stack) => {
    const count = TerraformCount.of(2);
    const host = new SshHost(stack, "fleet", {
      ...boxes[0].props,
      count,
      address: `127.0.0.${Op.add(count.index, 1)}`,
    });
    const onlyIf = ["test ! -e error || no-such-command", "test -e wanted"];
    settingOn(host, "x", { detectDrift: true, onlyIf });
    const files = { [boxes[1].path("file")]: Content.text("x") };
    new RemoteFiles(stack, "set", { host, onlyOn: 1, detectDrift: true, onlyIf, files });
  });
  await project.apply();
  expect([boxes[1].has("file"), await project.plan()]).toEqual([false, expect.stringContaining("No changes")]);
  boxes[1].write("wanted", "");
  await project.apply();
  expect([boxes.map((box) => box.read("setting")), boxes[1].read("file")]).toEqual([["", "x"], "x"]);
  expect(await project.plan()).toContain("No changes");
  boxes[0].write("error", "");
  expect(await project.failToApply()).toContain("onlyIf failed with exit status 127");
});
