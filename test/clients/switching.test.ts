import { Content, RemoteCommand, RemoteFiles, SshClient, SshHost } from "cdktf-provision";
import { opensshTest, setUp } from "../support/needs";

opensshTest.onEach("engine")(
  "switching clients, either way, runs nothing again, and either can destroy",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (client: SshClient) => (stack) => {
      const host = new SshHost(stack, "box", { ...box.props, ssh: { ...box.ssh, client } });
      new RemoteFiles(stack, "set", { host, files: { [box.path("file")]: Content.text("x") } });
      new RemoteCommand(stack, "command", { host, inline: ["true"], onDestroy: ["echo destroyed >>log"] });
    };
    for (const [first, second] of [Object.values(SshClient), Object.values(SshClient).reverse()]) {
      await project.apply(build(first));
      const before = box.logins;
      expect([(await project.apply(build(second))).created, box.logins]).toEqual([[], before]);
      await project.synth(build(first)).destroy();
      expect(box.takeLog()).toEqual(["destroyed"]);
    }
  },
);
