import { TerraformVariable } from "cdktf";
import { Content, Edit, LocalCommand, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, labTest, setUp } from "../support/needs";
import { newStack, warningsOf } from "../support/synth";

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

labTest("a private template that would be readable by all gets a warning", async (lab) => {
  const { stack, host } = newStack();
  new RemoteFiles(stack, "set", { host, files: { "/etc/key": Content.template(lab.write("key", "text", 0o600)) } });
  expect(warningsOf(stack)).toEqual([expect.stringContaining('"/etc/key" is private on this machine')]);
});
