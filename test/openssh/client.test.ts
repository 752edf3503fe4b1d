import { mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { dirname } from "node:path";
import { Fn, TerraformOutput, TerraformVariable } from "cdktf";
import { Content, Delivery, RemoteCommand, RemoteFiles, SshClient, sshConfig, SshHost } from "cdktf-provision";
import { startHttpProxy } from "../support/http-proxy";
import { applyTest, rootTest, setUp, testWith } from "../support/needs";
import { attempt, run, until } from "../support/process";
import { Project } from "../support/project";
import { Proxy } from "../support/proxy";
import { Sshd } from "../support/sshd";
import { ThrowawayHost } from "../support/throwaway-host";
import { tool } from "../support/tools";

const client = SshClient.OPENSSH;
const hello =
  (box, ssh = {}, command = "echo hello >>log", more = {}) =>
  (stack) => {
    const host = new SshHost(stack, "box", { ...box.props, ssh: { ...box.ssh, ...ssh }, ...more });
    new RemoteCommand(stack, "hello", { host, inline: [command] });
    return host;
  };
const publicKey = (key: string) => readFileSync(`${key}.pub`, "utf8");

applyTest.on({ client: "openssh" })(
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

applyTest.on({ client: "openssh" })(
  "an alias in the user's own configuration goes through two jump hosts",
  async (lab) => {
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
  },
);

applyTest.on({ client: "openssh" })("configFile and a ProxyCommand work, for the login helpers too", async (lab) => {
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

applyTest.on({ client: "openssh" })(
  "each hop can be pinned, with a key of any type, and the bastion has its own login",
  async (lab) => {
    const ed25519 = await lab.newKey();
    const [box, jump] = [await Sshd.start(lab, { config: [`HostKey ${ed25519}`] }), await Sshd.start(lab)];
    const privateKeyPath = lab.write('100% "my" key\'s', readFileSync(jump.key), 0o600);
    const pinned = (ofHost: string, ofBastion: string) =>
      hello(box, {
        hostKey: publicKey(ofHost),
        bastion: { address: jump.address, port: jump.port, privateKeyPath, hostKey: publicKey(ofBastion) },
      });
    for (const keys of [
      [ed25519, box.hostKey],
      [jump.hostKey, jump.hostKey],
    ] as const) {
      expect(await new Project(lab).failToApply(pinned(...keys))).toContain("is not the one in hostKey");
    }
    for (const key of [ed25519, box.hostKey]) await new Project(lab).apply(pinned(key, jump.hostKey));
    expect(box.takeLog()).toEqual(["hello", "hello"]);
  },
);

applyTest.on({ client: "openssh" })(
  "the first key of an identity is remembered, and a change is refused with the cure",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const step = (n: number, identity: string) => hello(box, {}, `echo ${n} >>log`, { identity });
    const changeKey = async () => {
      await box.stop();
      lab.write(box.hostKey.slice(lab.folder.length), readFileSync(await lab.newKey("ecdsa")));
      await run("rm", ["-f", `${box.hostKey}.pub`]);
      await box.listen();
    };
    await project.apply(step(1, "first"));
    await changeKey();
    const [, cure] = /has changed.* run: (rm '[^']+')/.exec(await project.failToApply(step(2, "first")))!;
    await run("sh", ["-c", cure]);
    await project.apply();
    await changeKey();
    await project.apply(step(3, "second"));
    expect(box.takeLog()).toEqual(["1", "2", "3"]);
  },
);

applyTest.on({ client: "openssh" })(
  "a certificate and an ephemeral key go through an HTTP proxy, and the key stays off the disk",
  async (lab) => {
    const [authority, key] = [await lab.newKey(), await lab.newKey()];
    const { box, project } = await setUp(lab, { config: [`TrustedUserCAKeys ${authority}.pub`] });
    await run(tool("ssh-keygen")!, ["-s", authority, "-I", "test", "-n", box.user, `${key}.pub`]);
    const { port, asked, credentials } = await startHttpProxy(lab, box, createServer());
    const line = readFileSync(key, "utf8").split("\n")[4];

    const { output } = await project.setVariables({ key: readFileSync(key, "utf8") }).apply((stack) => {
      const variable = new TerraformVariable(stack, "key", { sensitive: true });
      if (!project.engine.includes("-1.9/")) variable.addOverride("ephemeral", true);
      const through = {
        address: "127.0.0.1",
        port,
        user: "me",
        password: "p'w",
      };
      const ssh = {
        privateKeyPath: undefined,
        privateKey: variable.stringValue,
        certificate: Fn.file(`${key}-cert.pub`),
        proxy: through,
      };
      hello(box, ssh, '! grep -qs "read[a]ble" /proc/[0-9]*/cmdline && echo readable')(stack);
    });
    expect([output.includes("(local-exec): readable"), output.includes(line), asked, credentials]).toEqual([
      true,
      false,
      [`${box.address}:${box.port}`],
      ["me:p'w"],
    ]);
    expect(await run("grep", ["-rlF", "-D", "skip", "-e", line, lab.folder])).toBe(`${key}\n`);
  },
);

testWith("terraform", "sshd", "openssl").on({ client: "openssh" })(
  "an https proxy is used only if its certificate is trusted",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const [key, certificate] = [lab.path("proxy.key"), lab.path("proxy.pem")];
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=proxy -addext subjectAltName=IP:127.0.0.1".split(" ");
    await run(tool("openssl")!, [...request, "-keyout", key, "-out", certificate]);
    const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(certificate) });
    const { port, asked, credentials } = await startHttpProxy(lab, box, server);
    project.synth(hello(box, { timeout: "1s", proxy: { scheme: "https", address: "127.0.0.1", port } }));
    expect([await project.failToApply(), asked]).toEqual([expect.stringMatching(/certificate/), []]);
    project.env.SSL_CERT_FILE = certificate;
    await project.apply();
    expect([box.takeLog(), asked, credentials]).toEqual([["hello"], [`${box.address}:${box.port}`], [""]]);
  },
);

applyTest.on({ client: "openssh" })("the agent logs in, and is forwarded only when an option asks", async (lab) => {
  const { box, project } = await setUp(lab);
  project.env.SSH_AUTH_SOCK = lab.path("agent");
  await lab.start(tool("ssh-agent")!, ["-D", "-a", lab.path("agent")]).printed(/Agent pid/);
  await run(tool("ssh-add")!, [box.key], { env: project.env });
  const report = (n: number) => `echo "${n} \${SSH_AUTH_SOCK:+forwarded}" >>log`;
  await project.apply(hello(box, { privateKeyPath: undefined, agent: true, agentIdentity: "test" }, report(1)));
  await project.apply(hello(box, { privateKeyPath: undefined, options: { ForwardAgent: "yes" } }, report(2)));
  expect(box.takeLog()).toEqual(["1 ", "2 forwarded"]);
});

applyTest.on({ client: "openssh" })("nothing prompts, and what cannot work is said at once", async (lab) => {
  const { box, project } = await setUp(lab);
  const locked = lab.write("locked", readFileSync(box.key), 0o600);
  await run(tool("ssh-keygen")!, ["-p", "-N", "a passphrase", "-f", locked]);
  expect(await project.failToApply(hello(box, { privateKeyPath: locked, timeout: "1s" }))).toContain(
    "Permission denied",
  );
  const patient = (ssh) => hello(box, { timeout: "1h", ...ssh });
  expect(await project.failToApply(patient({ options: { NoSuchKeyword: "x" } }))).toMatch(
    /Bad configuration option: nosuchkeyword/,
  );
  const privateKeyPath = lab.write("crlf", readFileSync(box.key, "utf8").replaceAll("\n", "\r\n").trim(), 0o600);
  expect(await project.failToApply(patient({ privateKeyPath }))).toContain("LF line ends and a last newline");
  const hostile = (stack) => {
    const address = new TerraformVariable(stack, "address", { default: "-oProxyCommand=true" }).stringValue;
    hello(box, {}, undefined, { address })(stack);
  };
  expect(await project.failToApply(hostile)).toContain("is not an IP address or a host name");

  mkdirSync(lab.path("bin"));
  for (const name of ["sh", "id", "mkdir", "rm", "wc", "cat", "date", "awk"]) {
    symlinkSync(tool(name)!, lab.path("bin", name));
  }
  project.env.PATH = lab.path("bin");
  expect(await project.failToApply(patient({}))).toContain("ssh is not installed");
  lab.write("bin/ssh", "#!/bin/sh\necho OpenSSH_7.4p1 >&2\n", 0o755);
  expect(await project.failToApply()).toContain("must be OpenSSH 8.4 or later");
});

applyTest.on({ client: "openssh" })(
  "100 uploads at once share one login, from a long TMPDIR, and no master outlives the apply",
  async (lab) => {
    const { box, project } = await setUp(lab);
    project.env.TMPDIR = dirname(lab.write(`${"long name ".repeat(12)}/file`, ""));
    const files = Object.fromEntries(
      Array.from({ length: 100 }, (_, i) => [box.path(`www/${i}`), Content.text(`${i}`)]),
    );
    project.synth(
      (stack) =>
        new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), delivery: Delivery.BUNDLE }),
    );
    await project.apply();
    // A provider's own socket could not live there.
    project.env.TMPDIR = lab.folder;
    project.synth((stack) => new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), files }));
    await project.applyWith("-parallelism=50");
    expect([readdirSync(box.path("www")).length, box.logins]).toEqual([100, 2]);
    const masters = () => attempt("pgrep", ["-f", `IdentityFile="${box.key}"`]);
    await until(async () => !(await masters()).ok, "the master to end", 10);
  },
);

applyTest.on({ client: "openssh" })("a command's 255 is its own failure, and ends Terraform's error", async (lab) => {
  const { box, project } = await setUp(lab);
  expect(await project.failToApply(hello(box, {}, "echo ran >>log; echo the cause; exit 255"))).toMatch(
    /Output: the cause error: the command failed with exit status 255. $/,
  );
  expect(box.takeLog()).toEqual(["ran"]);
});

applyTest.on({ client: "openssh" })("a connection that hangs is noticed", async (lab) => {
  const { box, project } = await setUp(lab);
  const proxy = await Proxy.start(lab, box.port);
  project.synth(hello(box, { port: proxy.port, options: { ServerAliveCountMax: "1" } }, "echo reached; sleep 200"));
  const apply = await project.start("apply", "-auto-approve");
  await apply.printed(/\): reached/);
  void proxy.holdAfter(0);
  await apply.printed(/the connection to 127.0.0.1 was lost/);
  expect((await apply.done).ok).toBe(false);
});

applyTest.on({ client: "openssh" })(
  "a script that is cut off on its way, with more to send than ssh buffers, is sent again",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const proxy = await Proxy.start(lab, box.port);
    void proxy.holdAfter(100_000).then(() => proxy.cut());
    await project.apply((stack) => {
      const host = new SshHost(stack, "box", { ...box.props, ssh: { ...box.ssh, port: proxy.port } });
      const script = Content.text(`${"# Padding.\n".repeat(300_000)}echo arrived >>log\n`);
      new RemoteCommand(stack, "long", { host, script });
    });
    expect([box.takeLog(), box.logins]).toEqual([["arrived"], 2]);
  },
);

applyTest.on({ client: "openssh" })(
  "text with tokens travels in pieces, and past the limit the plan names the other client",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (size: number, delivery: Delivery) => (stack) => {
      const content = Content.template(lab.write("large", `\${"'"}${"x".repeat(size - 1)}`));
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", box.props),
        delivery,
        files: { [box.path("large")]: content },
      });
    };
    for (const [i, delivery] of Object.values(Delivery).entries()) {
      const { output } = await project.synth(build(700_000, delivery)).terraform("plan");
      expect(output.replace(/\s+/g, " ")).toContain("use SshClient.BUILT_IN");
      await project.apply(build(590_000 + i, delivery));
      expect(box.read("large")).toHaveLength(590_000 + i);
    }
  },
);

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

applyTest.on({ client: "openssh" })(
  "a session that ends at once with no message is tried again, but not for ever",
  async (lab) => {
    const dropOrRun = 'cd; ! rm drop-once 2>/dev/null && [ ! -e drop-all ] && exec sh -c "$SSH_ORIGINAL_COMMAND"';
    const { box, project } = await setUp(lab, { config: [`ForceCommand ${dropOrRun}`] });
    box.write("drop-all", "");
    expect(await project.failToApply(hello(box))).toContain("ends each session at once");
    renameSync(box.path("drop-all"), box.path("drop-once"));
    await project.apply();
    expect([box.has("drop-once"), box.takeLog()]).toEqual([false, ["hello"]]);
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
