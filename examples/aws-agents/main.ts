// Agents that each run a script rendered with their own entry of a list, and a token that stays out of state and logs.
import { App, Fn, TerraformStack, TerraformVariable } from "cdktf";
import { Content, RemoteCommand } from "cdktf-provision";
import { AwsHost } from "cdktf-provision/aws";
import { awsSettings } from "../aws-settings";

const app = new App();
const stack = new TerraformStack(app, "aws-agents");

const agentIps = new TerraformVariable(stack, "agent_ips", { type: "list(string)" }).listValue;
const token = new TerraformVariable(stack, "token", { type: "string", sensitive: true }).stringValue;

const host = new AwsHost(stack, "agent", { ...awsSettings(stack), count: Fn.lengthOf(agentIps) });

new RemoteCommand(stack, "bootstrap", {
  host,
  script: Content.template(`${__dirname}/bootstrap.sh.tftpl`, { advertise: host.pick(agentIps), token }),
});

app.synth();
