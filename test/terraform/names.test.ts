import { Content, LocalCommand, RemoteCommand, RemoteFiles, RemoteValue, SshHost } from "cdktf-provision";
import { AwsAddress, AwsHost } from "cdktf-provision/aws";
import { GridVm } from "cdktf-provision/grid";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { Construct } from "constructs";
import { networkIn } from "../support/grid-stack";
import { applyTest, setUp } from "../support/needs";
import { jsonOf, newStack } from "../support/synth";

applyTest.on({ client: "openssh" })("an id may start with a digit or a hyphen", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply((stack) => {
    const host = new SshHost(stack, "1st", { ...box.props, count: 1 });
    const { value } = new RemoteValue(stack, "-value", { host, inline: ["echo fetched"] });
    const command = new RemoteCommand(stack, "2fa", { host, inline: [`echo ${value} >>log`] });
    new RemoteFiles(new Construct(stack, "é3"), "set", { host, files: { [box.path("file")]: Content.text("x") } });
    new LocalCommand(stack, "4", { inline: [`echo local >>${box.path("log")}`], dependsOn: [command] });
  });
  expect([box.takeLog(), box.read("file")]).toEqual([["fetched", "local"], "x"]);
  expect(await project.plan()).toContain("No changes");
});

test("so may that of a cloud's host, and other names stay as CDKTF makes them", () => {
  const { stack } = newStack();
  new AwsProvider(stack, "aws");
  new AwsHost(stack, "1a", { ami: "ami-1", instanceType: "t3.nano", address: AwsAddress.ELASTIC_IP });
  new GridVm(stack, "2b", { network: networkIn(stack), node: 1, name: "vm", memory: 256 });
  const names = Object.values<object>(jsonOf(stack).resource).flatMap((each) => Object.keys(each));
  expect(names).toEqual(expect.arrayContaining(["_1a", "_2b", "net"]));
  expect(names.filter((name) => !/^[a-z_]/.test(name))).toEqual([]);
});
