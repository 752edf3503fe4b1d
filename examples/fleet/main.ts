// A fleet that keeps a change on all of its machines or on none. It needs no root. `npm start` has it go back as a whole.
import { App, TerraformIterator, TerraformStack, TerraformVariable } from "cdktf";
import { Content, RemoteFiles, RemoteSequence, SshHost, UndoScope } from "cdktf-provision";

const app = new App();
const stack = new TerraformStack(app, "fleet");

const variable = (name: string, type: string, value?: unknown) =>
  new TerraformVariable(stack, name, { type, default: value });
const machine = TerraformIterator.fromMap(
  variable("machines", "map(object({ address = string, port = number, folder = string }))").value,
);
const folder = machine.getString("folder");

const machines = new SshHost(stack, "machine", {
  forEach: machine,
  address: machine.getString("address"),
  ssh: {
    user: variable("user", "string").stringValue,
    port: machine.getNumber("port"),
    privateKeyPath: variable("key_path", "string", "~/.ssh/id_ed25519").stringValue,
  },
});
const host = new RemoteSequence(stack, "deploy", {
  host: machines,
  undoScope: UndoScope.FLEET,
  healthCheck: { inline: [`cd '${folder}'`, "sh app.sh"], timeout: "1s", stableFor: "0s" },
});

new RemoteFiles(stack, "app", { host, files: { [`${folder}/app.sh`]: Content.file(`${__dirname}/app.sh`) } });

app.synth();
