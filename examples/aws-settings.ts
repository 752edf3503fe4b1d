// The variables that the AWS examples share.
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { type TerraformStack, TerraformVariable } from "cdktf";
import { AwsAddress } from "cdktf-provision/aws";

/** Adds the provider, and returns props for an `AwsHost` that Terraform can reach inside its VPC. */
export function awsSettings(stack: TerraformStack) {
  const text = (id: string, value?: string) =>
    new TerraformVariable(stack, id, { type: "string", default: value }).stringValue;
  new AwsProvider(stack, "aws", { region: text("region", "eu-west-1") });
  return {
    ami: text("ami"),
    instanceType: text("instance_type", "t3.micro"),
    subnetId: text("subnet_id"),
    keyName: text("key_name"),
    address: AwsAddress.PRIVATE_IP,
    ssh: {
      user: text("user", "ubuntu"),
      port: new TerraformVariable(stack, "port", { type: "number", default: 22 }).numberValue,
      privateKeyPath: text("key_path", "~/.ssh/id_ed25519"),
    },
  };
}
