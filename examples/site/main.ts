// A small site as one sequence, which needs no root. `npm start` applies it, previews a change, and has a bad one undone.
import { App, TerraformStack, TerraformVariable } from "cdktf";
import { Content, RemoteFiles, RemoteSequence, SshHost } from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "site");

const variable = (name: string, type: string, value?: unknown) =>
  new TerraformVariable(stack, name, { type, default: value });
const folder = variable("folder", "string").stringValue;

const box = new SshHost(stack, "box", {
  address: variable("address", "string").stringValue,
  ssh: {
    user: variable("user", "string").stringValue,
    port: variable("port", "number", 22).numberValue,
    privateKeyPath: variable("key_path", "string", "~/.ssh/id_ed25519").stringValue,
  },
  preview: true,
});
const host = new RemoteSequence(stack, "deploy", {
  host: box,
  healthCheck: { inline: [`. '${folder}/settings'`, `test -s '${folder}/pages/'"$front_page"`], timeout: "1s" },
});

new RemoteFiles(stack, "pages", { host, directories: { [`${folder}/pages`]: { source: `${__dirname}/pages` } } });
new RemoteFiles(stack, "settings", {
  host,
  files: { [`${folder}/settings`]: Content.file(`${__dirname}/settings`) },
  afterFiles: [`echo "reloaded with $(cat '${folder}/settings')"`],
});

app.synth();
