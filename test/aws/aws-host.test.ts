import { randomBytes } from "node:crypto";
import { Eip } from "@cdktf/provider-aws/lib/eip";
import { Instance } from "@cdktf/provider-aws/lib/instance";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { App, DataResource, TerraformIterator, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { CloudInit, Content, RemoteCommand } from "cdktf-provision";
import { AwsAddress, AwsHost } from "cdktf-provision/aws";
import { AMI, AWS_NEEDS, Moto } from "../support/moto";
import { testWith } from "../support/needs";
import { run } from "../support/process";
import { jsonOf, newStack } from "../support/synth";
import { ROOT } from "../support/tools";

const awsTest = testWith(...AWS_NEEDS);
const machine = { ami: AMI, instanceType: "t3.micro" };

awsTest.soak("adopting moves nothing, and meta-arguments and user data decide what is replaced", async (lab) => {
  const moto = await Moto.start(lab);
  const [box] = await moto.sshds(1);
  const project = moto.project();
  const common = { ...machine, subnetId: moto.subnetId };
  const build =
    ({ adopt = true, version = "1", script = "one" }) =>
    (stack) => {
      new AwsProvider(stack, "aws");
      const instance = new Instance(stack, "mine", common);
      if (adopt) {
        const host = new AwsHost(stack, "adopted", { instance, address: AwsAddress.PRIVATE_IP, ssh: box.ssh });
        new RemoteCommand(stack, "hello", { host, inline: [`echo ${host.id} >>log`] });
      }
      const release = new DataResource(stack, "release", { input: { version } });
      const cloudInit = new CloudInit({ commands: [`echo ${script}`] });
      const others = {
        triggered: {
          lifecycle: { replaceTriggeredBy: [release], createBeforeDestroy: true },
          provisioners: [],
          tags: { Name: "${literal}" },
        },
        booted: { cloudInit },
        scripted: { userData: `#!/bin/sh\necho \${HOME} ${script}` },
        opted_out: { cloudInit, userDataReplaceOnChange: false },
        ignoring: {
          cloudInit,
          lifecycle: { ignoreChanges: ["userData", "tags.myKey", "rootBlockDevice[0].volumeSize"] },
        },
      };
      for (const [id, props] of Object.entries(others)) new AwsHost(stack, id, { ...machine, ...props });
    };
  await project.apply(build({ adopt: false }));
  const { output } = await project.synth(build({})).applyWith("-refresh=false");
  expect(output).not.toMatch(/# aws_instance/);
  expect(box.takeLog()).toEqual([expect.stringMatching(/^i-/)]);
  expect(project.state).toContain('"Name": "${literal}"');

  project.synth(build({ version: "2", script: "two" }));
  const plan = (await project.terraform("plan", "-refresh=false")).output;
  expect(plan.match(/# aws_instance.*/g)).toEqual([
    "# aws_instance.booted must be replaced",
    "# aws_instance.opted_out will be updated in-place",
    "# aws_instance.scripted must be replaced",
    "# aws_instance.triggered will be replaced due to changes in replace_triggered_by",
  ]);
  expect(plan).toContain('+/- resource "aws_instance" "triggered"');
});

awsTest.soak(
  "an empty address names its cause, user data from tokens is checked, and an Elastic IP is waited for",
  async (lab) => {
    const moto = await Moto.start(lab);
    const project = moto.project().setVariables({ noise: randomBytes(20_000).toString("base64") });
    const common = { ...machine, subnetId: moto.subnetId, ssh: { user: "ubuntu", timeout: "1s" } };
    const output = await project.failToApply((stack) => {
      new AwsProvider(stack, "aws");
      const noise = new TerraformVariable(stack, "noise", {}).stringValue;
      const hosts = [
        new AwsHost(stack, "private", { ...common, associatePublicIpAddress: false }),
        new AwsHost(stack, "v4", { ...common, address: AwsAddress.IPV6 }),
      ];
      hosts.forEach((host) => new RemoteCommand(host, "hello", { host, inline: ["true"] }));
      // Known only after the apply has begun.
      const late = `${new DataResource(stack, "late").id} ${noise}`;
      new AwsHost(stack, "large", {
        ...machine,
        cloudInit: new CloudInit({ files: { "/noise": Content.text(late) } }),
      });
      new AwsHost(stack, "encoded", { ...machine, userData: late });
    });
    expect(output).toContain("test/private: the address is empty. The instance has no public IP");
    expect(output).toContain("test/v4: the address is empty. The instance has no IPv6 address");
    for (const id of ["large", "encoded"]) {
      expect(output).toContain(`test/${id}: the user data is over EC2's 16384 bytes`);
    }
    expect(output).not.toContain("Connecting");

    // moto's Elastic IPs are not ours to connect to, so a precondition that always fails stands in for the login.
    const elastic = moto.project();
    const guard = elastic.rewrite!;
    elastic.rewrite = (json) => {
      const ready = Object.entries<{ lifecycle }>(json.resource.terraform_data).find(([name]) =>
        /_ready_[0-9A-F]{8}$/.test(name),
      )![1];
      (ready.lifecycle.precondition ??= []).push({
        condition: '${aws_instance.web[each.key].id == ""}',
        error_message: "Stopped before the login.",
      });
      return guard(json);
    };
    const stopped = await elastic.failToApply((stack) => {
      new AwsProvider(stack, "aws");
      const host = new AwsHost(stack, "web", {
        ...common,
        forEach: TerraformIterator.fromList(["a", "b"]),
        address: AwsAddress.ELASTIC_IP,
      });
      new RemoteCommand(stack, "hello", { host, inline: ["true"] });
      new TerraformOutput(stack, "addresses", { value: host.addresses });
    });
    expect(stopped).toContain("Stopped before the login");
    const attributesOf = (wanted: string) =>
      JSON.parse(elastic.state)
        .resources.find(({ type }) => type === wanted)
        .instances.map(({ attributes }) => attributes);
    expect(attributesOf("aws_eip_association").map(({ instance_id, public_ip }) => [instance_id, public_ip])).toEqual(
      attributesOf("aws_instance").map(({ id }, i) => [id, elastic.outputs.addresses[i]]),
    );
    expect(JSON.stringify(elastic.json.resource.terraform_data)).toMatch(/"depends_on":\["aws_eip_association/);
  },
);

test("a new instance requires IMDSv2 unless told otherwise, and can be kept from being destroyed", () => {
  const { stack } = newStack();
  new AwsProvider(stack, "aws");
  const strict = new AwsHost(stack, "strict", {
    ...machine,
    lifecycle: { preventDestroy: true },
    connection: { type: "ssh", host: "h", port: null as never },
  });
  new AwsHost(stack, "lax", { ...machine, metadataOptions: { httpTokens: "optional" }, dependsOn: [strict] });
  expect(jsonOf(stack).resource.aws_instance).toMatchObject({
    strict: { metadata_options: { http_tokens: "required" }, lifecycle: { prevent_destroy: true } },
    lax: { metadata_options: { http_tokens: "optional" }, depends_on: ["aws_instance.strict"] },
  });
});

test("the instance's address can be overridden, and another stack reads it from the remote state", () => {
  const { stack } = newStack();
  new AwsProvider(stack, "aws");
  const host = new AwsHost(stack, "vm", { ...machine, ssh: { user: "ubuntu" } });
  host.instance.overrideLogicalId("mine");
  const other = new TerraformStack(App.of(stack), "other");
  new RemoteCommand(other, "run", { host, inline: ["true"] });
  const [command] = Object.values<{ triggers }>(jsonOf(other).resource.null_resource);
  expect(command.triggers.machine).toContain("data.terraform_remote_state.");
  expect(JSON.stringify(jsonOf(stack).output)).toContain("aws_instance.mine.id");
});

test.each([
  [{ count: 2, forEach: TerraformIterator.fromList(["a"]) }, "web/vm: count and forEach are both given"],
  [{}, "web/run: host web/vm has no ssh"],
  [{ ssh: {} }, "ssh.user is missing"],
  [{ address: "10.0.0.1" }, 'address is "10.0.0.1". Use one of "public-ip"'],
  [{ userData: "é".repeat(8193) }, "the user data has 16386 bytes, and the limit is 16384"],
  [{ userDataBase64: btoa("x".repeat(16_385)) }, "the user data has 16385 bytes"],
  [{ userData: "x", cloudInit: new CloudInit() }, "cloudInit and userData are both given"],
  [
    {
      cloudInit: new CloudInit({
        files: { "/small": Content.text("x"), "/large": Content.bytes(randomBytes(20_000)) },
      }),
    },
    /web\/vm: the user data has \d+ bytes when gzipped, and the limit is 16384. The largest files: \/large \(20000 bytes\), \/small/,
  ],
])("refuses mistake %#", (props, message) => {
  const { stack } = newStack();
  expect(
    () =>
      new RemoteCommand(stack, "run", {
        host: new AwsHost(stack, "vm", { ...machine, ...props } as never),
        inline: ["true"],
      }),
  ).toThrow(message);
});

test("the entry loads only the three resources that it uses, and the other entries none", async () => {
  const loadedBy = async (entry: string) => {
    const list =
      'Object.keys(require.cache).filter((path) => path.includes("provider-aws")).map((path) => path.split("provider-aws/")[1])';
    return JSON.parse(await run("node", ["-p", `require("${entry}"); JSON.stringify(${list}.sort())`], { cwd: ROOT }));
  };
  expect(await loadedBy("cdktf-provision/aws")).toEqual([
    "lib/eip-association/index.js",
    "lib/eip/index.js",
    "lib/instance/index.js",
  ]);
  expect([await loadedBy("cdktf-provision"), await loadedBy("cdktf-provision/grid")]).toEqual([[], []]);
});

test.each([
  [AwsAddress.PUBLIC_IP, "public_ip"],
  [AwsAddress.PUBLIC_DNS, "public_dns"],
])("with an Elastic IP, %s is that IP's", (address, attribute) => {
  const { stack } = newStack();
  new AwsProvider(stack, "aws");
  const host = new AwsHost(stack, "web", {
    ami: AMI,
    instanceType: "t3.micro",
    address,
    elasticIp: new Eip(stack, "ip"),
  });
  new TerraformOutput(stack, "address", { value: host.address });
  expect(jsonOf(stack).output.address.value).toMatch(new RegExp(`^\\W+aws_eip.ip.${attribute}\\W+$`));
});
