import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { RemoteCommand, SshHost } from "cdktf-provision";
import { Op, TerraformCount } from "cdktf";
import { startFleet } from "../support/fleet";
import { applyTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { Sshd } from "../support/sshd";

const openSshTest = applyTest.on({ client: "openssh" });

openSshTest("machines that leave take turns at onDestroy, and the first failure stops the rest", async (lab) => {
  const boxes = await startFleet(lab, 3);
  const project = new Project(lab);
  const [log, bad] = [lab.write("log", ""), lab.write("bad", "")];
  const takeLog = () => [readFileSync(log, "utf8").replaceAll("\n", ""), writeFileSync(log, "")][0];
  const build = (size: number) => (stack) => {
    const count = TerraformCount.of(size);
    const address = `127.0.0.${Op.add(count.index, 1)}`;
    const host = new SshHost(stack, "fleet", { count, address, ssh: boxes[0].ssh });
    const onDestroy = [`echo '(' >>${log}`, `test ! -e ${bad}`, "sleep 1", `echo ')' >>${log}`];
    new RemoteCommand(stack, "member", { host, batchSize: 1, inline: ["true"], onDestroy });
  };
  await project.apply(build(3));
  const failure = await project.failToApply(build(1));
  expect([takeLog(), failure]).toEqual(["(", expect.stringContaining("because it has failed on 127.0.0.")]);
  rmSync(bad);
  await project.apply();
  expect(takeLog()).toBe("()()");
});

openSshTest("a new host key at the same address names onDestroy, and the advice works", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (identity: string) => (stack) => {
    const host = new SshHost(stack, "box", { ...box.props, identity });
    new RemoteCommand(stack, "member", { host, inline: ["echo joined >>log"], onDestroy: ["echo left >>log"] });
  };
  await project.apply(build("old"));
  await box.stop();
  const successor = await Sshd.start(lab, { port: box.port, key: box.key });
  const failure = await project.failToApply(build("new"));
  expect(failure).toContain("onDestroy cannot log in");
  expect(failure).not.toContain("give the host a new identity");
  rmSync(failure.match(/rm '([^']+)'/)![1]);
  expect((await project.apply()).output).toContain("onDestroy did not run");
  expect(successor.takeLog()).toEqual(["joined"]);
});
