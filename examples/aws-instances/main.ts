// One instance in a region chosen by provider alias, three by count, and one for each entry of a map.
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { App, TerraformCount, TerraformIterator, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { AwsHost } from "cdktf-provision/aws";

const app = new App();
const stack = new TerraformStack(app, "aws-instances");

const region = new TerraformVariable(stack, "region", { type: "string", default: "us-west-2" });
const ami = new TerraformVariable(stack, "ami", { type: "string" });
const type = new TerraformVariable(stack, "instance_type", { type: "string", default: "t3.micro" });
const roles = new TerraformVariable(stack, "roles", { type: "map(string)", default: { web: "blue", db: "green" } });

new AwsProvider(stack, "aws", { region: "us-east-1" });
const provider = new AwsProvider(stack, "chosen", { alias: "chosen", region: region.stringValue });
const machine = { provider, ami: ami.stringValue, instanceType: type.stringValue };

const single = new AwsHost(stack, "single", { ...machine, tags: { Name: "single" } });

const count = TerraformCount.of(3);
const workers = new AwsHost(stack, "workers", { ...machine, count, tags: { Name: `worker-${count.index}` } });

const role = TerraformIterator.fromMap(roles.value);
const byRole = new AwsHost(stack, "by_role", {
  ...machine,
  forEach: role,
  tags: { Name: `${role.key}-${role.value}` },
});

new TerraformOutput(stack, "single_id", { value: single.id });
new TerraformOutput(stack, "single_address", { value: single.address });
new TerraformOutput(stack, "worker_ids", { value: workers.ids });
new TerraformOutput(stack, "role_addresses", { value: byRole.addressesByKey });

app.synth();
