import { TerraformOutput } from "cdktf";
import { SshClient, sshConfig } from "cdktf-provision";
import { hello } from "../support/commands";
import { opensshTest, setUp } from "../support/needs";
import { run } from "../support/process";
import { Sshd } from "../support/sshd";

const client = SshClient.OPENSSH;

opensshTest.quick("an alias in the user's own configuration goes through two jump hosts", async (lab) => {
  const { box, project } = await setUp(lab);
  const hops = [await Sshd.start(lab), await Sshd.start(lab)];
  const section = (name: string, { address, port, user, key }: Sshd) =>
    `Host ${name}\r\n HostName ${address}\r\n Port ${port}\r\n User ${user}\r\n IdentityFile ${key}\r\n`;
  lab.write(
    ".ssh/config",
    `\ufeff${section("one", hops[0])}${section("two", hops[1])}${section("box", box)} ProxyJump one,two`,
  );
  await project.apply(hello(box, {}, undefined, { address: "box", ssh: { client, timeout: "5s" } }));
  expect([box.takeLog(), ...[...hops, box].map(({ logins }) => logins)]).toEqual([["hello"], 1, 1, 1]);
});

opensshTest("configFile and a ProxyCommand work, for the login helpers too", async (lab) => {
  const { box, project } = await setUp(lab);
  const trust = "StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n";
  const configFile = lab.write("my ssh config", `User ${box.user}\nIdentityFile ${box.key}\n${trust}`);
  const relay = lab.write(
    "relay.js",
    `process.stdin.pipe(require("net").connect(${box.port}, process.argv[2])).pipe(process.stdout)`,
  );
  await project.apply((stack) => {
    const ssh = { client, configFile, timeout: "5s", options: { ProxyCommand: `${process.execPath} ${relay} %h` } };
    const host = hello(box, {}, undefined, { ssh })(stack);
    new TerraformOutput(stack, "helpers", { value: [host.sshCommand, sshConfig(stack)] });
  });
  const [command, config] = project.outputs.helpers;
  for (const login of [command, `ssh -F ${lab.write("generated", config)} box`]) {
    expect(await run("sh", ["-c", `${login} cat log`], { env: project.env })).toBe("hello\n");
  }
});

opensshTest("AES-GCM is the cipher, unless the configuration or the server wants another", async (lab) => {
  const cipherWith = async (config: string[], own: string) => {
    const { box, project } = await setUp(lab, { config: ["LogLevel DEBUG", ...config] });
    await project.apply(hello(box, { configFile: lab.write("config", own) }));
    return /client->server cipher: (\S+)/.exec(box.output)![1];
  };
  expect(await cipherWith([], "")).toBe("aes256-gcm@openssh.com");
  expect(await cipherWith([], "Ciphers aes128-ctr\n")).toBe("aes128-ctr");
  expect(await cipherWith(["Ciphers aes256-ctr"], "")).toBe("aes256-ctr");
});
