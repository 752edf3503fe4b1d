import { readFileSync, rmSync } from "node:fs";
import { RemoteCommand, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { freePort } from "../support/process";
import { Sshd } from "../support/sshd";

const openSshTest = applyTest.on({ client: "openssh" });
const step = (box: Sshd, command: string, ssh: object) => (stack) => {
  const host = new SshHost(stack, "box", { ...box.props, ssh: { ...box.ssh, timeout: "5s", ...ssh } });
  new RemoteCommand(stack, "step", { host, inline: [command] });
};

openSshTest("a changed key is named though ssh is told to be quiet, for a jump host too", async (lab) => {
  const { box, project } = await setUp(lab);
  const jump = await Sshd.start(lab);
  const configFile = lab.write(
    "config",
    `LogLevel QUIET\nHost jump\n HostName ${jump.address}\n Port ${jump.port}\n User ${jump.user}\n IdentityFile ${jump.key}\n`,
  );
  const ssh = { configFile, options: { ProxyJump: "jump", LogLevel: "QUIET" } };
  await project.apply(step(box, "true", ssh));
  for (const server of [box, jump]) {
    await server.stop();
    lab.write(server.hostKey.slice(lab.folder.length), readFileSync(await lab.newKey("ecdsa")));
    rmSync(`${server.hostKey}.pub`, { force: true });
    await server.listen();
    const output = await project.failToApply(step(box, ":", ssh));
    expect(output).toMatch(/the host key of .* has changed/);
    expect(output).not.toContain("waiting for");
  }
});

openSshTest("an https proxy names LibreSSL (a stand-in) as the cause, without trying again", async (lab) => {
  const { box, project } = await setUp(lab);
  const libreSsl =
    'case $1 in version) echo LibreSSL 3.3.6 ;; *) echo "unknown option -nocommands" >&2; exit 1 ;; esac';
  lab.write("bin/openssl", `#!/bin/sh\n${libreSsl}\n`, 0o755);
  project.env.PATH = `${lab.path("bin")}:${project.env.PATH}`;
  const proxy = { scheme: "https", address: "127.0.0.1", port: await freePort() };
  const output = await project.failToApply(step(box, "true", { proxy }));
  expect(output).toContain("openssl is LibreSSL 3.3.6. Put OpenSSL first in PATH");
  expect(output).not.toContain("waiting for");
});
