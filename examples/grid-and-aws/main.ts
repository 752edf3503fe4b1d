// One set of files, shared by a grid VM and an EC2 instance.
import { App, TerraformStack, TerraformVariable } from "cdktf";
import { Content, RemoteFiles } from "cdktf-provision";
import { AwsHost } from "cdktf-provision/aws";
import { GridNetwork, GridProvider, GridVm } from "cdktf-provision/grid";
import { awsSettings } from "../aws-settings";

const app = new App();
const stack = new TerraformStack(app, "grid-and-aws");
const publicKey = new TerraformVariable(stack, "public_key", { type: "string" });

new GridProvider(stack, "grid", { network: "main" });
const network = new GridNetwork(stack, "net", { name: "shared", ipRange: "10.1.0.0/16" });
const hosts = [
  new GridVm(stack, "vm", {
    network,
    node: 1,
    name: "vm1",
    memory: 1024,
    publicIp: true,
    sshPublicKey: publicKey.stringValue,
  }),
  new AwsHost(stack, "instance", awsSettings(stack)),
];

const files = {
  "/etc/motd": Content.text("Managed by Terraform.\n"),
  "/etc/app/peers.json": Content.json(hosts.map((host) => host.address)),
};
// Where the login is root already, as on the grid, sudo is not called.
for (const host of hosts) new RemoteFiles(host, "files", { host, files, sudo: true });

app.synth();
