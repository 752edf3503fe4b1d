// A VM on the ThreeFold Grid, reached over its planetary address. Needs MNEMONIC, an SSH agent and Yggdrasil.
import { App, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { RemoteCommand } from "cdktf-provision";
import { GridNetwork, GridProvider, GridVm } from "cdktf-provision/grid";

const app = new App();
const stack = new TerraformStack(app, "grid-hello");
const publicKey = new TerraformVariable(stack, "public_key", { type: "string" });

new GridProvider(stack, "grid", { network: "main" });
const network = new GridNetwork(stack, "net", { name: "net", nodes: [1], ipRange: "10.1.0.0/16" });
const host = new GridVm(stack, "vm", {
  network,
  node: 1,
  name: "vm1",
  cpu: 2,
  memory: 1024,
  planetary: true,
  sshPublicKey: publicKey.stringValue,
});

new RemoteCommand(stack, "hello", { host, inline: ["echo 'Hello world!' > /root/readme.txt"] });
new TerraformOutput(stack, "login", { value: host.sshCommand });

app.synth();
