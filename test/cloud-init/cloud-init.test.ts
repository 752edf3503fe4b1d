import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { TerraformCount, TerraformIterator, TerraformOutput, TerraformVariable } from "cdktf";
import { CloudInit, Content, Edit } from "cdktf-provision";
import { AwsHost } from "cdktf-provision/aws";
import { parse } from "yaml";
import { boot } from "../support/boot";
import { AMI, AWS_NEEDS, Moto } from "../support/moto";
import { labTest, testWith } from "../support/needs";
import { Project } from "../support/project";
import { awkwardStrings, TOKEN, TOKEN_VALUE } from "../support/strings";

test.each([
  [() => new CloudInit({ edits: { "/a": [Edit.line("a")] } }), "Use RemoteFiles"],
  [() => new CloudInit({ directories: { "/a/b": { purge: true } } }), "Use RemoteFiles"],
])("refuses mistake %#", (make, message) => {
  expect(make).toThrow(message);
});

testWith(...AWS_NEEDS, "root", "Debian's packages").soak(
  "real cloud-init writes the exact files from an instance's user data",
  async (lab) => {
    const moto = await Moto.start(lab);
    const samples = awkwardStrings(40);
    const binary = randomBytes(300);
    const large = "A line that compresses well.\n".repeat(3000);
    lab.write("site/sub/.page", "page");
    lab.write("site/run", "#!/bin/sh\n", 0o755);
    mkdirSync(lab.path("site/empty"));
    const project = moto.project().setVariables({ value: TOKEN_VALUE });

    await project.apply((stack) => {
      new AwsProvider(stack, "aws");
      const token = new TerraformVariable(stack, "value", {}).stringValue;
      const name = TerraformIterator.fromList(new TerraformVariable(stack, "names", { default: ["a", "b"] }).listValue);
      const count = TerraformCount.of(2);
      const make = (fill: (sample: string) => string) =>
        new CloudInit({
          config: { users: [{ name: "newcomer" }] },
          files: {
            ...Object.fromEntries(samples.map((sample, i) => [`/srv/text/${i}`, Content.text(fill(sample))])),
            "/srv/e\u0301 'x'": Content.bytes(binary),
            "/srv/large": Content.text(large),
            "/srv/owned": {
              content: Content.text("mine"),
              owner: "newcomer",
              mode: "4750",
              onChange: ["echo changed >>/srv/log"],
            },
          },
          directories: { "/srv/site": { source: lab.path("site"), owner: "newcomer", group: "root" } },
          commands: [
            "if true; then",
            `echo "\${UNSET:-first} e\u0301" >>/srv/log`,
            "fi",
            "false && true",
            "echo reached >>/srv/log",
          ],
        });
      const known = make((sample) => sample.replaceAll(TOKEN, () => TOKEN_VALUE));
      const computed = make((sample) => sample.replaceAll(TOKEN, () => token)).addEach("names", name, {
        path: `/srv/each/${name.key}`,
        content: Content.text(`${name.key} on ${count.index}`),
        owner: "newcomer",
      });
      const machine = { ami: AMI, instanceType: "t3.micro" };
      const [one, fleet] = [
        new AwsHost(stack, "known", { ...machine, cloudInit: known }),
        new AwsHost(stack, "computed", { ...machine, count, cloudInit: computed }),
      ];
      new TerraformOutput(stack, "ids", { value: { one: one.id, fleet: fleet.ids } });
    });

    const { one, fleet } = project.outputs.ids;
    for (const id of [one, fleet[1]]) {
      const userData = await moto.userDataOf(id);
      expect([userData[0], userData[1], userData.length <= 16_384]).toEqual([0x1f, 0x8b, true]);
      const machine = await boot(lab, userData);
      expect(samples.map((_, i) => machine.read(`/srv/text/${i}`))).toEqual(
        samples.map((sample) => sample.replaceAll(TOKEN, () => TOKEN_VALUE)),
      );
      expect([
        readFileSync(machine.path("/srv/e\u0301 'x'")).equals(binary),
        machine.read("/srv/large") === large,
      ]).toEqual([true, true]);
      const paths = ["owned", "site/run", "site/sub", "site/sub/.page", "site/empty", "large"];
      expect(await Promise.all(paths.map((path) => machine.attributes(`/srv/${path}`)))).toEqual([
        "4750 newcomer:newcomer",
        "755 newcomer:root",
        "755 newcomer:root",
        "644 newcomer:root",
        "755 newcomer:root",
        "644 root:root",
      ]);
      expect(machine.read("/srv/log")).toBe("changed\nfirst e\u0301\n");
      if (id !== one) {
        expect([machine.read("/srv/each/b"), await machine.attributes("/srv/each/b")]).toEqual([
          "b on 1",
          "644 newcomer:newcomer",
        ]);
      }
    }
  },
);

testWith("terraform").quick("the document serves any cloud, and is gzipped only when it must be", async (lab) => {
  const project = new Project(lab);
  await project.apply((stack) => {
    const extra = new TerraformVariable(stack, "extra", { default: "curl" }).stringValue;
    const cloudInit = new CloudInit({ packages: ["nginx", extra], config: { package_update: true } });
    new TerraformOutput(stack, "all", {
      value: { text: cloudInit.userData, encoded: cloudInit.userDataBase64(), empty: new CloudInit().userData },
    });
    cloudInit.addFile("/added/later", Content.text("yes"));
  });
  const { text, encoded, empty } = project.outputs.all;
  expect(text).toMatch(/^#cloud-config\n/);
  expect(parse(text)).toEqual({
    package_update: true,
    packages: ["nginx", "curl"],
    write_files: [{ path: "/added/later", permissions: "0644", content: "yes" }],
  });
  expect([atob(encoded), empty]).toEqual([text, "#cloud-config\n{}\n"]);
});

labTest("makes only the folders that no file would make", async (lab) => {
  lab.write("site/a/b/file", "");
  ["site/a/none", "site/a/bb/none", "bare"].forEach((name) => mkdirSync(lab.path(name), { recursive: true }));
  const directories = { "/site": { source: lab.path("site") }, "/bare": { source: lab.path("bare") } };
  const document = new CloudInit({ directories }).encode(16_384).known!;
  expect(parse(atob(document)).runcmd.slice(1)).toEqual([
    "mkdir -p '/site/a/bb' '/site/a/bb/none' '/site/a/none'\n",
    "mkdir -p '/bare'\n",
  ]);
});

test.each([
  [{ config: { runcmd: [] } }, "CloudInit: config has runcmd. Use the prop commands."],
  [{ files: { "/a": { content: Content.text(""), owner: "1000" } } }, "cloud-init takes only names"],
  [{ files: { a: Content.text("") } }, 'CloudInit: destination "a" is not absolute'],
  [{ config: { users: [undefined] } }, "config.users[0] is undefined"],
])("refuses mistake %#", (props, message) => {
  expect(() => new CloudInit(props)).toThrow(message);
});

test("warns of a file that is written before its folder's user or its package, unless files are deferred", () => {
  const warn = jest.spyOn(console, "warn").mockImplementation(() => undefined);
  const files = Object.fromEntries(
    ["/home/ubuntu/a", "/etc/nginx/nginx.conf", "/etc/motd"].map((path) => [path, Content.text("")]),
  );
  new CloudInit({ files, packages: ["nginx"] });
  new CloudInit({ files, packages: ["nginx"], deferFiles: true });
  expect(warn.mock.calls.flat()).toEqual(
    [/ubuntu\/a" is written before users.*deferFiles/, /before the package nginx/].map((each) =>
      expect.stringMatching(each),
    ),
  );
  warn.mockRestore();
});

labTest("with gzipAtApply off, Terraform compresses nothing", async (lab) => {
  const userData = (gzipAtApply: boolean, size: number) =>
    JSON.stringify(
      new Project(lab).synth((stack) => {
        const content = Content.text(`${new TerraformVariable(stack, "word", {}).stringValue}`);
        const cloudInit = new CloudInit({
          gzipAtApply,
          files: { "/a": content, "/b": Content.text("x".repeat(size)) },
        });
        new TerraformOutput(stack, "data", { value: cloudInit.userDataBase64() });
      }).json,
    );
  expect([true, false].map((gzip) => userData(gzip, 10).includes("base64gzip"))).toEqual([true, false]);
  expect(() => userData(false, 20_000)).toThrow("gzipAtApply is false");
});
