// A fleet on nodes that the scheduler chooses, reached over Mycelium. Each machine gets its own file.
import { App, TerraformIterator, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { Content, RemoteFiles, sshConfig } from "cdktf-provision";
import { GridImage, GridNetwork, GridProvider, GridScheduler, GridVm } from "cdktf-provision/grid";

const app = new App();
const stack = new TerraformStack(app, "grid-fleet");
const publicKey = new TerraformVariable(stack, "public_key", { type: "string" });
const names = ["alpha", "beta", "gamma"];

new GridProvider(stack, "grid", { network: "main" });
const scheduler = new GridScheduler(stack, "scheduler", {
  requests: names.map((name) => ({ name, cru: 1, mru: 1024, sru: 2048, distinct: true })),
});

const member = TerraformIterator.fromList(names);
const host = new GridVm(stack, "vm", {
  forEach: member,
  network: new GridNetwork(stack, "net", { name: "fleet", ipRange: "10.1.0.0/16" }),
  node: scheduler.nodeFor(member.key),
  name: `vm_${member.key}`,
  image: GridImage.DEBIAN_12,
  memory: 1024,
  mycelium: true,
  sshPublicKey: publicKey.stringValue,
});

new RemoteFiles(stack, "config", {
  host,
  files: { [`/etc/fleet/${host.key}.yaml`]: Content.yaml({ name: host.key, peers: host.mapOf(host.outputs.ip) }) },
});

new TerraformOutput(stack, "ssh_config", { value: sshConfig(stack) });

app.synth();
