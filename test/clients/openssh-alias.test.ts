import { Content, RemoteFiles, SshClient, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

rootTest("when an alias gets another user the plan is empty, and replacing ready sets that login up", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const { address, ssh } = (await machine.startSshd())("deploy");
  const logInAs = (user: string) =>
    lab.write(".ssh/config", `Host box\nHostName ${address}\nPort ${ssh.port}\nUser ${user}\n`);
  const project = new Project(lab);
  logInAs("deploy");
  const { output } = await project.apply((stack) => {
    const login = { client: SshClient.OPENSSH, privateKeyPath: ssh.privateKeyPath, timeout: "20s" };
    const host = new SshHost(stack, "box", { address: "box", ssh: login });
    new RemoteFiles(stack, "set", { host, files: { "/tmp/file": Content.text("x") }, afterFiles: ["id -un >who"] });
  });
  expect([/user += "(\w+)"/.exec(output)![1], machine.read("/home/deploy/who")]).toEqual(["root", "deploy\n"]);
  logInAs("guest");
  await machine.sh("chown guest /tmp/file");
  expect(await project.plan()).toContain("No changes");
  await project.applyWith(`-replace=${/terraform_data\.box_ready_[0-9A-F]{8}/.exec(output)![0]}`);
  expect(machine.read("/home/guest/who")).toBe("guest\n");
});
