// A pool of Consul servers. The AMI must have consul on its PATH.
import { App, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { Content, RemoteCommand, sshConfig } from "cdktf-provision";
import { AwsHost } from "cdktf-provision/aws";
import { awsSettings } from "../aws-settings";

const app = new App();
const stack = new TerraformStack(app, "aws-consul");

const size = new TerraformVariable(stack, "servers", { type: "number", default: 3 }).numberValue;
const host = new AwsHost(stack, "server", { ...awsSettings(stack), count: size });

const start = new RemoteCommand(stack, "start", {
  host,
  script: Content.template(`${__dirname}/start.sh.tftpl`, {
    config: `node_name = "server-${host.index}"
bind_addr = "${host.privateIp}"
client_addr = "${host.privateIp}"
bootstrap_expect = ${size}`,
    peers: host.listOf(host.privateIp),
  }),
});

// Once all have started, the first waits for the election.
new RemoteCommand(stack, "elected", {
  host,
  onlyOn: 0,
  dependsOn: [start],
  environment: { CONSUL_HTTP_ADDR: `${host.privateIp}:8500` },
  inline: ["timeout 120 sh -c 'until consul operator raft list-peers 2>/dev/null | grep leader; do sleep 1; done'"],
});

new TerraformOutput(stack, "addresses", { value: host.addresses });
new TerraformOutput(stack, "ssh_config", { value: sshConfig(stack) });

app.synth();
