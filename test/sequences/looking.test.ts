import { DataResource } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, RemoteResource, RemoteSequence, SshHost } from "cdktf-provision";
import { setUp, testWith } from "../support/needs";
import { fileKind, previewOf } from "../support/sequences";

testWith("terraform", "sshd", "the external provider").on({ client: "openssh" })(
  "a plan previews only the members that are due, and names and repairs drift",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const program = (version: string) => (stack) => {
      const host = new RemoteSequence(stack, "all", {
        host: new SshHost(stack, "box", { ...box.props, preview: true }),
        detectDrift: true,
        beforeChange: ["echo drain >>log"],
        afterChange: ["echo enable >>log"],
      });
      new RemoteCommand(stack, "init", { host, inline: ["echo a=1 >conf"] });
      const site = new RemoteFiles(stack, "site", { host, files: { [box.path("page")]: Content.text(version) } });
      new RemoteResource(stack, "late", {
        host,
        check: ["test -e conf || exit 127", "test -e late"],
        apply: ["touch late"],
      });
      new RemoteResource(stack, "setting", { host, ...fileKind("setting", "a") });
      new RemoteCommand(stack, "warm", { host, triggers: { site: site.digest }, inline: ["echo warm >>log"] });
    };
    const page = box.path("page");

    expect(previewOf(await project.plan(program("1")))).toEqual([
      "test/all: run beforeChange",
      "test/init: run the command (cannot be undone)",
      `test/site: create ${page}`,
      expect.stringMatching(/^test\/late: checked after test\/site\. Now: check failed with exit status 127/),
      "test/setting: apply, because check failed",
      "test/warm: run the command (cannot be undone)",
      "test/all: run afterChange",
    ]);
    await project.apply();
    expect(await project.plan()).toMatch(/No changes(?![^]*Warning)/);
    box.takeLog();

    expect(previewOf(await project.plan(program("2")))).toEqual([
      "test/all: run beforeChange",
      `test/site: overwrite ${page}`,
      "test/warm: run the command (cannot be undone)",
      "test/all: run afterChange",
    ]);

    box.write("setting", "by hand");
    box.write("page", "by hand");
    const { output } = await project.apply(program("1"));
    expect(output.split("\nPlan: ")[0]).toMatch(/setting += <<-EOT[^]*check failed[^]*site += <<-EOT[^]*page/);
    expect([box.read("page"), box.takeLog()]).toEqual(["1", ["drain", "set a", "enable"]]);
    expect(await project.plan()).toMatch(/No changes(?![^]*Warning)/);
  },
);

testWith("terraform", "sshd", "the external provider").on({ client: "openssh" })(
  "a member with a computed value is previewed only if it is due",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const program = (version: string, text: string) => (stack) => {
      const host = new RemoteSequence(stack, "all", {
        host: new SshHost(stack, "box", { ...box.props, preview: true }),
      });
      const computed = Content.text(new DataResource(stack, "late").id);
      new RemoteFiles(stack, "site", {
        host,
        files: { [box.path("id")]: computed, [box.path("page")]: Content.text(text) },
      });
      new RemoteCommand(stack, "other", { host, inline: [`: ${version}`] });
    };
    await project.apply(program("1", "a"));
    box.write("page", "by hand");
    expect(previewOf(await project.plan(program("2", "a"))).join()).not.toContain("overwrite");
    expect(await project.plan(program("1", "b"))).toMatch(/test\/site: overwrite\s+\S+page/);
  },
);
