// A module for plain HCL. Synthesize it once, and main.tf beside this file calls it, with no Node.js.
import { App, TerraformOutput, TerraformVariable } from "cdktf";
import { Content, ModuleStack, RemoteFiles, RemoteSequence, SshHost } from "cdktf-provision";

const app = new App();
const site = new ModuleStack(app, "module");

const input = (name: string, description: string): string =>
  new TerraformVariable(site, name, { type: "string", description }).stringValue;
const address = input("address", "The machine, as ssh knows it");
const folder = input("folder", "Where the page goes");
const greeting = input("greeting", "What the page says");

const box = new SshHost(site, "box", { address, preview: true, removeOrphans: true });
const host = new RemoteSequence(site, "deploy", {
  host: box,
  detectDrift: true,
  healthCheck: { inline: [`grep -q '<h1>.*[a-z].*</h1>' '${folder}/index.html'`], timeout: "2s", stableFor: "0s" },
});
const page = new RemoteFiles(site, "page", {
  host,
  files: { [`${folder}/index.html`]: Content.text(`<h1>${greeting}</h1>\n`) },
});

new TerraformOutput(site, "digest", { value: page.digest });

app.synth();
