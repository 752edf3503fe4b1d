import { readdirSync, readFileSync } from "node:fs";
import { Content, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

rootTest.on({ client: "openssh" })(
  "the host needs no scp, and a new group of the login user counts from the next step",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    const as = await machine.startSshd(["SetEnv PATH=/usr/sbin:/usr/bin"]);
    await machine.sh("rm /usr/bin/scp");
    await new Project(lab).apply((stack) => {
      // With its key as text, a step cannot log in again by itself.
      const { address, ssh } = as("deploy");
      const privateKey = readFileSync(ssh.privateKeyPath, "utf8");
      const host = new SshHost(stack, "box", { address, ssh: { ...ssh, privateKeyPath: undefined, privateKey } });
      const join = new RemoteCommand(stack, "join", { host, sudo: true, inline: ["usermod -aG app deploy"] });
      new RemoteFiles(stack, "set", {
        host,
        dependsOn: [join],
        files: { "/home/deploy/a": { content: Content.text("a"), group: "app" } },
      });
    });
    expect(await machine.attributes("/home/deploy/a")).toBe("644 deploy:app");
  },
);

rootTest.on({ client: "openssh" })(
  "Dropbear takes many uploads at once, and a first step that is too long for one command",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    const props = { ...(await machine.startDropbear()), count: 1, waitForCloudInit: false };
    const files = Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`/srv/www/${i}`, Content.text(`${i}`)]));
    const project = new Project(lab).synth((stack) => {
      const host = new SshHost(stack, "box", props);
      new RemoteFiles(stack, "set", { host, files });
      // The first step names each of these.
      for (let i = 0; i < 100; i++) new RemoteCommand(stack, `turn${i}`, { host, batchSize: 1, inline: ["true"] });
    });
    const installer = Object.keys(project.json.resource.null_resource).find((name) =>
      name.startsWith("set_after_files"),
    );
    await project.applyWith(`-target=null_resource.${installer}`);
    expect(Object.keys(files).map((path) => `/srv/www/${machine.read(path)}`)).toEqual(Object.keys(files));
    expect(readdirSync(machine.path("/root/.cdktf-provision/turns"))).toHaveLength(100);
  },
);
