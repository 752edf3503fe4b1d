import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { Fn, TerraformVariable } from "cdktf";
import { hello } from "../support/commands";
import { startHttpProxy } from "../support/http-proxy";
import { opensshTest, setUp, testWith } from "../support/needs";
import { run } from "../support/process";
import { tool } from "../support/tools";

opensshTest(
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
