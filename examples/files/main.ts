// One templated file for each name in a list variable, then one follow-up command.
import { App, TerraformIterator, TerraformStack, TerraformVariable } from "cdktf";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "files");

const address = new TerraformVariable(stack, "address", { type: "string" });
const port = new TerraformVariable(stack, "port", { type: "number", default: 22 });
const user = new TerraformVariable(stack, "user", { type: "string" });
const keyPath = new TerraformVariable(stack, "key_path", { type: "string", default: "~/.ssh/id_ed25519" });
const folder = new TerraformVariable(stack, "folder", { type: "string", description: "Where the files go" });
const names = new TerraformVariable(stack, "names", { type: "list(string)", default: ["api", "blog", "shop"] });

const host = new SshHost(stack, "box", {
  address: address.stringValue,
  ssh: {
    user: user.stringValue,
    port: port.numberValue,
    privateKeyPath: keyPath.stringValue,
  },
});

const sites = new RemoteFiles(stack, "sites", {
  host,
  files: { [`${folder.stringValue}/motd`]: Content.file(`${__dirname}/motd.txt`) },
  afterFiles: [`echo "serving $(ls '${folder.stringValue}/sites' | wc -l) sites"`],
});

const name = TerraformIterator.fromList(names.listValue);
sites.addEach("vhosts", name, {
  path: `${folder.stringValue}/sites/${name.key}.conf`,
  content: Content.template(`${__dirname}/vhost.tftpl`, { name: name.key }),
});

app.synth();
