import { RemoteService, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

rootTest("a service says so where systemd does not run", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh("rm -f /usr/bin/systemctl");
  const build = (stack) =>
    new RemoteService(stack, "app", { host: new SshHost(stack, "box", as("deploy")), sudo: true, name: "app" });
  expect(await new Project(lab).failToApply(build)).toContain("the host does not run systemd");
});
