import { chmodSync, statSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { CloudInit, Content, Edit, LocalCommand, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, labTest, setUp } from "../support/needs";
import { textSet } from "../support/sets";

applyTest("a private local file is shown as a digest, however it is used", async (lab) => {
  const { box, project } = await setUp(lab);
  const edited = lab.write("edited", "");
  const build = (stack) => {
    const host = new SshHost(stack, "box", box.props);
    const token = new TerraformVariable(stack, "token", { default: "plain" }).stringValue;
    for (const [name, mode] of [
      ["closed", 0o600],
      ["open", 0o644],
    ] as const) {
      const file = (use: string, more = "") => lab.write(`${name}-${use}`, `echo ${name}_${use}${more} >>log\n`, mode);
      const template = (use: string) => Content.template(file(use, "_${token}"), { token });
      new RemoteCommand(stack, name, { host, showDiff: true, scripts: [file("script"), template("rendered")] });
      new LocalCommand(stack, `${name}_local`, { showDiff: true, script: file("local") });
      new RemoteFiles(stack, `${name}_set`, {
        host,
        showDiff: true,
        files: { [box.path(name)]: { content: template("template"), mode: "0600" } },
        edits: { [edited]: [Edit.block(name, Content.file(file("block"))), Edit.block(`${name}2`, template("both"))] },
      });
    }
  };
  const { output } = await project.apply(build);
  for (const shown of [output, project.state]) {
    expect(shown).not.toContain("echo closed_");
    for (const use of ["script", "rendered", "local", "template", "block", "both"]) {
      expect(shown).toContain(`echo open_${use}`);
    }
  }
  expect(box.read("closed")).toBe("echo closed_template_plain >>log\n");
  expect(box.takeLog()).toEqual(expect.arrayContaining(["closed_script", "closed_rendered_plain"]));
});

applyTest.onEach("delivery")(
  "what is sensitive or private arrives closed to others, unless it has a mode",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const key = lab.write("key", "hunter2", 0o600);
    lab.write("folder/inner/file", "x");
    chmodSync(lab.path("folder"), 0o700);
    await project.setVariables({ secret: "hunter3", plain: "x" }).apply((stack) => {
      const text = (name: string) =>
        Content.text(`a ${new TerraformVariable(stack, name, { sensitive: name === "secret" }).stringValue}`);
      const secret = text("secret");
      const files = {
        secret,
        plain: text("plain"),
        key: Content.file(key),
        template: Content.template(key),
        grouped: { content: secret, group: box.user },
        given: { content: Content.file(key), mode: "0644" },
      };
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", box.props),
        delivery: lab.delivery,
        files: Object.fromEntries(Object.entries(files).map(([name, file]) => [box.path(name), file])),
        directories: { [box.path("folder")]: { source: lab.path("folder") } },
      });
    });
    const names = ["secret", "plain", "key", "template", "grouped", "given", "folder", "folder/inner/file"];
    expect(names.map((name) => box.mode(name)).join(" ")).toBe("600 644 600 600 640 644 700 600");
    const written = [project.folder, `${project.folder}/cdk.tf.json`];
    expect(written.map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);
  },
);

applyTest("a private file that was kept gets the default mode when that is given", async (lab) => {
  const { box, project } = await setUp(lab);
  box.write("kept", "old");
  chmodSync(box.path("kept"), 0o600);
  const build = (more = {}) => textSet(box, { kept: { content: Content.text("new"), ...more } });
  await project.apply(build());
  expect(box.mode("kept")).toBe("600");
  await project.apply(build({ mode: "0644" }));
  expect([box.mode("kept"), await project.plan()]).toEqual(["644", expect.stringContaining("No changes")]);
});

labTest("user data takes a private file only with a mode", async (lab) => {
  const content = Content.file(lab.write("key", "text", 0o600));
  expect(() => new CloudInit({ files: { "/etc/key": content } })).toThrow('"/etc/key" is private on this machine');
  expect(new CloudInit({ files: { "/etc/key": { content, mode: "0600" } } }).userData).toBeTruthy();
});
