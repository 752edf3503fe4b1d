import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { relative } from "node:path";
import { Fn, TerraformOutput, TerraformVariable } from "cdktf";
import { Content, RemoteFiles, sshConfig } from "cdktf-provision";
import { hello } from "../support/commands";
import { startHttpProxy } from "../support/http-proxy";
import { applyTest, setUp, testWith } from "../support/needs";
import { run } from "../support/process";
import { Project } from "../support/project";
import { Sshd } from "../support/sshd";
import { tool } from "../support/tools";

const builtInTest = applyTest.on({ client: "built-in" });

testWith("terraform", "sshd", "IPv6").on({ client: "built-in" })(
  "reaches ::1 through a bastion with its own key, and so do the login helpers",
  async (lab) => {
    const { box, project } = await setUp(lab, { address: "::1" });
    const jump = await Sshd.start(lab);
    project.setVariables({ jump_key: lab.write('it\'s "my" key', readFileSync(jump.key), 0o600) });
    await project.apply((stack) => {
      const host = hello(box, {
        privateKeyPath: relative(".", box.key),
        bastion: {
          address: jump.address,
          port: jump.port,
          privateKeyPath: new TerraformVariable(stack, "jump_key", {}).stringValue,
        },
      })(stack);
      new RemoteFiles(stack, "files", { host, files: { [box.path("file")]: Content.text("arrived") } });
      new TerraformOutput(stack, "config", { value: sshConfig(stack) });
      new TerraformOutput(stack, "command", { value: host.sshCommand });
    });
    expect([box.takeLog(), box.read("file"), jump.logins]).toEqual([["hello"], "arrived", 4]);

    // Both hops use this ssh, which trusts any host and keeps no record.
    const options = "-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o BatchMode=yes";
    lab.write("bin/ssh", `#!/bin/sh\nexec ${tool("ssh")} -F /dev/null ${options} "$@"\n`, 0o755);
    const sh = (command: string) =>
      run("sh", ["-c", command], { env: { PATH: `${lab.path("bin")}:/usr/bin:/bin`, SHELL: "/bin/sh" } });
    expect(await sh(`${project.outputs.command} cat file`)).toBe("arrived");
    expect(await sh(`ssh -F ${lab.write("config", project.outputs.config)} box cat file`)).toBe("arrived");
  },
);

builtInTest("uses the agent, and so forwards it, only when there is no key or when asked", async (lab) => {
  const { box, project } = await setUp(lab);
  project.env.SSH_AUTH_SOCK = lab.path("agent");
  await lab.start(tool("ssh-agent")!, ["-D", "-a", lab.path("agent")]).printed(/Agent pid/);
  await run(tool("ssh-add")!, [box.key], { env: project.env });
  const report = (n: number) => `echo "${n} \${SSH_AUTH_SOCK:+forwarded}" >>log`;
  await project.apply(hello(box, {}, report(1)));
  await project.apply(hello(box, { privateKeyPath: undefined }, report(2)));
  await project.apply(hello(box, { agent: true }, report(3)));
  expect(box.takeLog()).toEqual(["1 ", "2 forwarded", "3 forwarded"]);
});

builtInTest("logs in with a certificate and a key from an ephemeral variable, through an HTTP proxy", async (lab) => {
  const [authority, key] = [await lab.newKey(), await lab.newKey()];
  const { box, project } = await setUp(lab, { config: [`TrustedUserCAKeys ${authority}.pub`] });
  await run(tool("ssh-keygen")!, ["-s", authority, "-I", "test", "-n", box.user, `${key}.pub`]);
  const { port, asked } = await startHttpProxy(lab, box, createServer());

  const { output } = await project.setVariables({ key: readFileSync(key, "utf8") }).apply((stack) => {
    const variable = new TerraformVariable(stack, "key", { sensitive: true });
    if (!project.engine.includes("-1.9/")) variable.addOverride("ephemeral", true);
    const privateKey = variable.stringValue;
    const through = { address: "127.0.0.1", port };
    hello(
      box,
      { privateKeyPath: undefined, privateKey, certificate: Fn.file(`${key}-cert.pub`), proxy: through },
      "echo readable",
    )(stack);
  });
  expect(output).toContain("(remote-exec): readable");
  expect(output + project.state).not.toContain(readFileSync(key, "utf8").split("\n")[2]);
  expect(asked).toEqual(Array(2).fill(`${box.address}:${box.port}`));
});

builtInTest("a pinned host key is checked, and the ECDSA one is the one to pin", async (lab) => {
  const ed25519 = await lab.newKey();
  const box = await Sshd.start(lab, { config: [`HostKey ${ed25519}`] });
  const pinned = (key: string) => hello(box, { hostKey: readFileSync(`${key}.pub`, "utf8"), timeout: "2s" });
  expect(await new Project(lab).failToApply(pinned(ed25519))).toContain("key mismatch");
  await new Project(lab).apply(pinned(box.hostKey));
  expect(box.takeLog()).toEqual(["hello"]);
});

builtInTest("both hops can be pinned, and an engine that checks one key against both refuses to go on", async (lab) => {
  const { box, project } = await setUp(lab);
  const jump = await Sshd.start(lab, { key: box.key });
  const [hostKey, bastionKey] = [box, jump].map((each) => readFileSync(`${each.hostKey}.pub`, "utf8"));
  project.synth(
    hello(box, { hostKey, timeout: "2s", bastion: { address: jump.address, port: jump.port, hostKey: bastionKey } }),
  );
  expect(JSON.stringify(project.json)).toContain(`"bastion_host_key":"${bastionKey.trim()}"`);
  expect(await project.failToApply()).toContain("key mismatch");
});
