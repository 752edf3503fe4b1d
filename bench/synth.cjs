// Usage: node synth.cjs OUTDIR DELIVERY SOURCE_FOLDER TARGET_FOLDER HOST_PROPS_AS_JSON
const { readdirSync } = require("node:fs");
const { App, LocalBackend, TerraformStack } = require("cdktf");
const { Content, RemoteFiles, SshHost } = require("cdktf-provision");

const [outdir, delivery, source, target, host] = process.argv.slice(2);
const app = new App({ outdir });
const stack = new TerraformStack(app, "test");
new LocalBackend(stack, { path: "terraform.tfstate" });
new RemoteFiles(stack, "set", {
  host: new SshHost(stack, "box", JSON.parse(host)),
  delivery,
  files: Object.fromEntries(
    readdirSync(source).map((name) => [`${target}/${name}`, Content.file(`${source}/${name}`)]),
  ),
  afterFiles: ["true"],
});
app.synth();
