import { DataResource } from "cdktf";
import { RemoteCommand, RemoteFiles } from "cdktf-provision";
import { x } from "../support/mistakes";
import { labTest } from "../support/needs";
import { attempt } from "../support/process";
import { newStack, warningsOf } from "../support/synth";
import { ROOT } from "../support/tools";

test("warns of many uploads, of a background job and of a host key that Terraform may not ask for", () => {
  const { stack, host } = newStack({ ssh: { client: "built-in", hostKey: "ssh-ed25519 AAAA" } });
  new RemoteFiles(stack, "site", {
    host,
    files: Object.fromEntries(Array.from({ length: 105 }, (_, i) => [`/f${i}`, x])),
  });
  new RemoteCommand(stack, "run", { host, inline: ["nohup server &"] });
  new RemoteCommand(stack, "fine", { host, inline: ["(trap '' HUP; server &)", "a && b"] });
  expect(warningsOf(stack)).toEqual(
    ["ssh-keyscan -t ecdsa", "Delivery.BUNDLE", "ends in &"].map((part) => expect.stringContaining(part)),
  );
});

test("warns of an onDestroy that would not run", () => {
  const { stack, host } = newStack();
  const join = new RemoteCommand(stack, "join", { host, inline: ["a"], onDestroy: ["b"] });
  new RemoteCommand(stack, "unrelated", { host, inline: ["a"], onDestroy: ["b"] });
  const between = new DataResource(stack, "between", { dependsOn: [join] });
  new DataResource(stack, "record", { input: { id: between.id }, lifecycle: { createBeforeDestroy: true } });
  expect(warningsOf(stack)).toEqual([expect.stringContaining("web/record has createBeforeDestroy")]);
});

labTest("a warning is printed once under plain Node.js, and left to the cdktf command under that", async (lab) => {
  const program = `const { App, TerraformStack } = require("cdktf"), { RemoteCommand, SshHost } = require("cdktf-provision");
    const app = new App({ outdir: ${JSON.stringify(lab.folder)} }), stack = new TerraformStack(app, "web");
    new RemoteCommand(stack, "run", { host: new SshHost(stack, "box", { address: "box" }), inline: ["./server &"] });
    app.synth();`;
  const warnings = async (env) =>
    (await attempt(process.execPath, ["-e", program], { cwd: ROOT, env })).output.match(/web\/run: .*ends in &/g);
  expect([await warnings({}), await warnings({ CDKTF_CONTINUE_SYNTH_ON_ERROR_ANNOTATIONS: "true" })]).toEqual([
    [expect.any(String)],
    null,
  ]);
});
