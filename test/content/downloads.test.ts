import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { TerraformVariable } from "cdktf";
import { Content, Edit, RemoteFiles, SshHost } from "cdktf-provision";
import { sha256 } from "../../lib/terraform/ids";
import { tarOf, zipOf } from "../support/archives";
import { serve } from "../support/downloads";
import { applyTest, opensshTest, setUp } from "../support/needs";

const release = (version: string) => gzipSync(tarOf({ name: `app-${version}/version`, text: version }));

applyTest.quick.onEach("client", "delivery")(
  "downloads, archives, permissions and edits take tokens, and are one transaction",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const server = await serve(lab, { 1: release("1"), bad: release("bad"), tool: "#!/bin/sh\n" });
    const large = randomBytes(600_000).toString("hex");
    ["conf", "old/deep/file", "secret"].forEach((name) => box.write(name, "end\n"));
    project.synth((stack) => {
      const [home, version, digest] = ["home", "release", "digest"].map(
        (name) => new TerraformVariable(stack, name, {}).stringValue,
      );
      const key = new TerraformVariable(stack, "key", { default: "hunter2", sensitive: true }).stringValue;
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", box.props),
        delivery: lab.delivery,
        healthCheck: { stableFor: "0s", inline: ["! grep -q bad app/version"], timeout: "1ms" },
        files: {
          [`${home}/tool`]: { content: server.content("tool"), mode: "0755" },
          [`${home}/seed`]: { content: Content.text(version), ifMissing: true },
        },
        directories: {
          [`${home}/app`]: {
            archive: Content.url(`${server.url}/${version}?key=${key}`, { sha256: digest }),
            strip: 1,
            purge: true,
          },
          [box.path("zip")]: { archive: Content.bytes(zipOf({ name: "small", text: "zipped" })) },
          [box.path("tar")]: { archive: Content.file(lab.write("large.tar", tarOf({ name: "large", text: large }))) },
        },
        absent: [{ path: `${home}/old`, recursive: true }],
        edits: {
          [`${home}/conf`]: [
            Edit.line(`v${version}`, { replacing: "^v", before: "^end" }),
            Edit.setting("release", version),
          ],
        },
      }).addPermissions(`${home}/secret`, { mode: "0600" });
    });
    const found = () => [
      ...["app/version", "seed", "conf", "zip/small"].map((name) => box.read(name)),
      box.mode("tool"),
      box.mode("secret"),
      box.has("old"),
    ];
    const expected = ["1", "1", "v1\nend\nrelease=1\n", "zipped", "755", "600", false];
    const good = { home: box.home, release: "1", digest: sha256(release("1")).toUpperCase() };
    const { output } = await project.setVariables(good).apply();
    expect([found(), box.read("tar/large") === large, server.takePaths()]).toEqual([expected, true, ["tool", "1"]]);
    expect(output).toContain(`fetching ${box.path("app")}`);
    expect(output + readFileSync(`${project.folder}/terraform.tfstate`, "utf8")).not.toContain("hunter2");

    const failure = await project.setVariables({ release: "bad", digest: sha256(release("bad")) }).failToApply();
    expect([failure, found()]).toEqual([expect.stringContaining("healthCheck failed"), expected]);
    await project.setVariables(good).apply();
    expect([found(), server.takePaths()]).toEqual([expected, ["bad"]]);
    expect(readdirSync(`${box.workFolder}/inbox`).join()).not.toContain(sha256(release("bad")));
  },
);

opensshTest("a plan previews an archive and names its drift, which is mended with no new download", async (lab) => {
  const { box, project } = await setUp(lab);
  const server = await serve(lab, { 1: release("1") });
  project.synth((stack) => {
    const host = new SshHost(stack, "box", { ...box.props, preview: true });
    const directories = { [box.path("app")]: { archive: server.content("1"), strip: 1 } };
    new RemoteFiles(stack, "set", { host, detectDrift: true, showDiff: true, directories });
  });
  expect([await project.plan(), server.takePaths()]).toEqual([expect.stringContaining("unpack an archive into"), []]);
  await project.apply();
  rmSync(box.path("app/version"));
  expect((await project.apply()).output).toContain("app/version: removed");
  expect([box.read("app/version"), server.takePaths()]).toEqual(["1", ["1"]]);
  expect(await project.plan()).toMatch(/No changes(?![^]*Warning)/);
});
