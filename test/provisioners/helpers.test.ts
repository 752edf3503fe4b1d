import { readdirSync } from "node:fs";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { Resource as NullResource } from "@cdktf/provider-null/lib/resource";
import { DataResource, TerraformVariable } from "cdktf";
import { Connection, Content, Provisioner } from "cdktf-provision";
import { applyTest, setUp, testWith } from "../support/needs";
import { Project } from "../support/project";
import { jsonOf, newStack, warningsOf } from "../support/synth";

applyTest.quick("the helpers provision a plain resource, on creation and on destroy", async (lab) => {
  const { box, project } = await setUp(lab);
  const { user, port, privateKeyPath } = box.ssh;
  const login = { user, port, privateKeyPath };
  const text = 'cost $5 ${HOME} %{x} \\n "q"';
  await project.apply((stack) => {
    new NullProvider(stack, "null");
    const self = Provisioner.self("triggers.myKey");
    new NullResource(stack, "plain", {
      triggers: { myKey: "mine", address: box.address },
      connection: Connection.ssh({ ...login, host: Provisioner.self("triggers.address"), password: null as never }),
      provisioners: [
        Provisioner.file({ content: `${text} ${self}`, destination: box.path("content") }),
        Provisioner.file({ content: "", destination: box.path("empty") }),
        Provisioner.file({ source: lab.write("source", "a\r\nb"), destination: box.path("source") }),
        Provisioner.remoteExec({
          inline: ["cat", `echo "\${UNSET:-${self}}" >>log`, "false", "echo reached >>log"],
          onFailure: "continue",
        }),
        Provisioner.remoteExec({
          scripts: [lab.write("crlf.sh", "#!/bin/sh\r\necho crlf >>log\r\n"), Content.text("echo second >>log")],
        }),
        Provisioner.remoteExec({ script: Content.text(`echo rendered ${self} >>log`) }),
        Provisioner.localExec({
          command: 'echo "${myVar}" >>log',
          environment: { myVar: text },
          workingDirectory: box.home,
        }),
        Provisioner.remoteExec({ inline: [`echo destroy ${self} >>log`], when: "destroy" }),
      ],
    });
  });
  expect(["content", "empty", "source"].map((name) => box.read(name))).toEqual([`${text} mine`, "", "a\r\nb"]);
  expect(box.takeLog().join("\n")).toBe(
    ["mine", "crlf", "second", "rendered mine", text.replace("\\n", "\n")].join("\n"),
  );
  const scripts = readdirSync(box.home).filter((name) => name.endsWith(".sh"));
  expect(scripts.map((name) => box.read(name)).join("")).toBe("");
  await project.destroy();
  expect(box.takeLog()).toEqual(["destroy mine"]);
});

testWith("terraform")("a WinRM block is valid, and its commands get no shell preamble", async (lab) => {
  const project = new Project(lab).synth((stack) => {
    const connection = Connection.winrm({ host: "127.0.0.1", https: true, useNtlm: true, password: "pa${ss" });
    new DataResource(stack, "windows", { connection, provisioners: [Provisioner.remoteExec({ inline: ["dir"] })] });
  });
  const { connection, provisioner } = project.json.resource.terraform_data.windows;
  expect(connection).toMatchObject({ type: "winrm", port: 5986, use_ntlm: true });
  expect(provisioner).toEqual([{ "remote-exec": { inline: ["dir"] } }]);
  expect((await project.terraform("validate")).output).toContain("The configuration is valid");
});

test("a bastion's port is 22, whatever the host's is", () => {
  expect(Connection.ssh({ host: "10.0.0.2", port: 2222, bastion: { address: "jump" } })).toMatchObject({
    bastion_port: 22,
    port: 2222,
  });
});

test("a destroy-time provisioner cannot use a key from a variable", () => {
  const { stack } = newStack();
  const connection = Connection.ssh({ host: "h", privateKey: new TerraformVariable(stack, "key", {}).stringValue });
  new DataResource(stack, "plain", {
    connection,
    provisioners: [Provisioner.remoteExec({ inline: ["true"], when: "destroy" })],
  });
  expect(() => jsonOf(stack)).toThrow("web/plain: a step that runs on destroy cannot log in with privateKey");
});

test("a helper's warnings reach the stack", () => {
  const { stack } = newStack();
  new DataResource(stack, "plain", { connection: Connection.ssh({ host: "h", hostKey: "ssh-ed25519 AAAA" }) });
  expect(warningsOf(stack)).toEqual([expect.stringContaining("ssh-keyscan -t ecdsa")]);
});

test.each([
  [
    () => Provisioner.remoteExec({} as never),
    "Provisioner.remoteExec: give exactly one of inline, script, scripts. Found none.",
  ],
  [() => Provisioner.remoteExec({ inline: [] }), "inline has no commands"],
  [
    () => Provisioner.remoteExec({ inline: ["true"], when: "update" as never }),
    'when is "update". Use one of "create", "destroy".',
  ],
  [() => Provisioner.localExec({ command: "true", onFailure: "retry" as never }), 'onFailure is "retry"'],
  [() => Provisioner.file({ content: "x", destination: "~/a" }), 'destination "~/a"'],
  [() => Provisioner.self("a b"), "is not an attribute path"],
  [() => Connection.ssh({ host: "h", scriptPath: "run.sh" }), "needs a slash"],
  [() => Connection.ssh({ host: "h", scriptPath: "~/run.sh" }), 'can have no "~"'],
  [() => Connection.winrm({ host: "h", timeout: "5" }), "is not a duration"],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});
