import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { hello } from "../support/commands";
import { opensshTest, setUp } from "../support/needs";
import { run } from "../support/process";
import { Project } from "../support/project";
import { tool } from "../support/tools";

opensshTest("the agent logs in, and is forwarded only when an option asks", async (lab) => {
  const { box, project } = await setUp(lab);
  project.env.SSH_AUTH_SOCK = lab.path("agent");
  await lab.start(tool("ssh-agent")!, ["-D", "-a", lab.path("agent")]).printed(/Agent pid/);
  await run(tool("ssh-add")!, [box.key], { env: project.env });
  const report = (n: number) => `echo "${n} \${SSH_AUTH_SOCK:+forwarded}" >>log`;
  await project.apply(hello(box, { privateKeyPath: undefined, agent: true, agentIdentity: "test" }, report(1)));
  await project.apply(hello(box, { privateKeyPath: undefined, options: { ForwardAgent: "yes" } }, report(2)));
  expect(box.takeLog()).toEqual(["1 ", "2 forwarded"]);
});

opensshTest("nothing prompts, and what cannot work is said at once", async (lab) => {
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
  expect(await new Project(lab).failToApply(hostile)).toContain("is not an IP address or a host name");

  mkdirSync(lab.path("bin"));
  for (const name of ["sh", "id", "mkdir", "rm", "wc", "cat", "date", "awk"]) {
    symlinkSync(tool(name)!, lab.path("bin", name));
  }
  project.env.PATH = lab.path("bin");
  expect(await project.failToApply(patient({}))).toContain("ssh is not installed");
  lab.write("bin/ssh", "#!/bin/sh\necho OpenSSH_7.4p1 >&2\n", 0o755);
  expect(await project.failToApply()).toContain("must be OpenSSH 8.4 or later");
});
