// The same VM as grid-hello, with Terraform's own provisioner on the deployment. If that fails, the VM is tainted.
import { App, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { Connection, Provisioner } from "cdktf-provision";
import { GridDeployment, GridNetwork, GridProvider } from "cdktf-provision/grid";

const app = new App();
const stack = new TerraformStack(app, "grid-hello-provisioner");
const publicKey = new TerraformVariable(stack, "public_key", { type: "string" });

new GridProvider(stack, "grid", { network: "main" });
const network = new GridNetwork(stack, "net", { name: "net", nodes: [1], ipRange: "10.1.0.0/16" });
const deployment = new GridDeployment(stack, "vm", {
  network,
  node: 1,
  vms: [{ name: "vm1", cpu: 2, memory: 1024, planetary: true, sshPublicKey: publicKey.stringValue }],
  connection: Connection.ssh({ host: Provisioner.self("vms[0].planetary_ip"), user: "root", agent: true }),
  provisioners: [Provisioner.remoteExec({ inline: ["echo 'Hello world!' > /root/readme.txt"] })],
});

new TerraformOutput(stack, "planetary_ip", { value: deployment.vm("vm1").planetaryIp });

app.synth();
