// nginx from a folder of configuration. A broken edit fails the apply, and the old site stays up.
import { App, TerraformStack, TerraformVariable } from "cdktf";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "nginx");

const address = new TerraformVariable(stack, "address", { type: "string" });
const port = new TerraformVariable(stack, "port", { type: "number", default: 22 });
const user = new TerraformVariable(stack, "user", { type: "string" });
const keyPath = new TerraformVariable(stack, "key_path", { type: "string", default: "~/.ssh/id_ed25519" });
const folder = new TerraformVariable(stack, "folder", { type: "string", description: "A folder that the user owns" })
  .stringValue;
const listen = new TerraformVariable(stack, "listen", { type: "string", default: "127.0.0.1:8080" });

const host = new SshHost(stack, "box", {
  address: address.stringValue,
  ssh: { user: user.stringValue, port: port.numberValue, privateKeyPath: keyPath.stringValue },
});

const nginx = `nginx -p '${folder}' -c conf/nginx.conf -e stderr`;

new RemoteFiles(stack, "web", {
  host,
  directories: {
    [`${folder}/conf`]: { source: `${__dirname}/conf` },
    [`${folder}/site`]: { source: `${__dirname}/site` },
  },
  files: { [`${folder}/conf/listen.conf`]: Content.text(`listen ${listen.stringValue};\n`) },
  validate: [`${nginx} -t`],
  // nginx leaves the terminal only after it has forked, and a hangup in between would end it.
  afterFiles: [`${nginx} -s reload 2>/dev/null || (trap '' HUP; ${nginx} >/dev/null 2>&1)`],
});

app.synth();
