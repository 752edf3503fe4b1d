import { readFileSync } from "node:fs";
import { join } from "node:path";
import { TerraformVariable } from "cdktf";
import {
  Content,
  LocalCommand,
  RemoteCommand,
  RemoteFacts,
  RemoteFiles,
  RemotePackages,
  RemoteResource,
  RemoteSequence,
  RemoteValue,
  SshClient,
  SshHost,
} from "cdktf-provision";
import { appWith, readmeSequence } from "../support/manual";
import { applyTest, labTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { awkwardStrings } from "../support/strings";
import { newStack } from "../support/synth";

/** What the comments say of each step. */
const commentsIn = (json) =>
  Object.fromEntries(
    Object.values<object>(json.resource)
      .flatMap((named) => Object.values(named))
      .flatMap((resource) => Object.entries(resource["//"] ?? {}).filter(([key]) => key !== "metadata")),
  );

labTest("the JSON of the README's sequence is short, and shows its commands and paths", async (lab) => {
  const project = await new Project(lab).synthExample("web", appWith(lab, "web", readmeSequence()));
  const lines = readFileSync(join(project.folder, "cdk.tf.json"), "utf8").split("\n");
  expect(lines.join("\n").length).toBeLessThanOrEqual(16_000);
  expect(lines.filter((line) => line.length > 1000)).toEqual([]);
  expect(commentsIn(project.json)).toEqual({
    "web/deploy": { commands: ["curl -fsS 127.0.0.1:8080"], with: ["sudo: true"] },
    "web/pages": { paths: ["/srv/www/index.html"] },
    "web/service": { commands: ["python3 -m http.server -b 127.0.0.1 8080"] },
  });
});

for (const client of Object.values(SshClient)) {
  labTest(`each kind's commands are shown, and nothing private or of the library's shell [${client}]`, async (lab) => {
    const { stack, host } = newStack({ ssh: { client }, removeOrphans: true });
    const folder = new TerraformVariable(stack, "folder", {}).stringValue;
    const [open, closed] = [
      lab.write("open", "\ufeff#!/bin/sh\r\nmake\r\n"),
      lab.write("closed", "echo hunter2", 0o600),
    ];
    const sequence = new RemoteSequence(stack, "all", { host, beforeChange: ["drain"], healthCheck: { script: open } });
    new RemoteCommand(stack, "wipe", {
      host: sequence,
      inline: [`rm -rf ${folder}`],
      undo: ["restore"],
      ...{ arguments: ["a b", folder], workingDirectory: "/srv", user: "web" },
      environment: { A: "hunter2" },
    });
    new RemoteCommand(stack, "secret", {
      host,
      scripts: [closed, Content.template(closed)],
      onDestroy: ["bye"],
      environment: { A: folder },
    });
    new RemoteCommand(stack, "made", { host, script: Content.template(lab.write("made", "make ${a}"), { a: 1 }) });
    new RemoteFiles(stack, "set", {
      host,
      afterFiles: ["reload"],
      links: { "/b": "a" },
      absent: [{ path: "/srv/c", recursive: true }],
    }).addFile("/a", {
      content: Content.file(closed),
      onChange: ["changed"],
    });
    new RemotePackages(stack, "packages", { host, remove: ["nano"] });
    new RemoteResource(stack, "own", {
      host,
      check: ["look"],
      apply: Content.text("fix"),
      remove: ["take"],
      files: { closed: Content.file(closed), open: Content.text(folder) },
    });
    new LocalCommand(stack, "local", { inline: ["here"] });
    const json = stack.toTerraform();
    expect(commentsIn(json)).toEqual({
      "web/all": { commands: ["drain", "#!/bin/sh", "make"] },
      "web/wipe": {
        commands: ["rm -rf ${var.folder}", "restore"],
        with: ["arguments: 'a b' ${var.folder}", "workingDirectory: /srv", "user: web"],
      },
      "web/secret": { commands: ["(a private script)", "(a private script)", "bye"] },
      "web/made": { commands: ["make ${a}"] },
      "web/set": { commands: ["changed", "reload"], paths: ["/b -> a", "/srv/c (absent, recursive)", "/a"] },
      "web/packages": { with: ["remove: nano"] },
      "web/own": { commands: ["look", "fix", "take"] },
      "web/local": { commands: ["here"] },
    });
    expect(JSON.stringify(json)).not.toMatch(/hunter2|close_session|require_work_folder|END_OF_DATA|export PATH/);
    expect(JSON.stringify(json)).not.toContain(btoa("echo hunter2"));
  });
}

test("a value's command is shown, and the script of the facts is not", () => {
  const { stack, host } = newStack();
  new RemoteValue(stack, "token", { host, path: "/var/lib/token" });
  new RemoteFacts(stack, "facts", { host });
  expect(commentsIn(stack.toTerraform())).toEqual({ "web/token": { paths: ["/var/lib/token"] } });
});

applyTest("any text can be in a comment, in short lines, and none of it reaches the state", async (lab) => {
  const { box, project } = await setUp(lab);
  const texts = [...awkwardStrings(30, { tokens: false }), "${TfToken[TOKEN.1]} ${ %{ needle", "x".repeat(5000)];
  const script = lab.write("script", `exit 0\n${texts.join("\n").replaceAll("\0", "")}`);
  await project.apply(
    (stack) => new RemoteCommand(stack, "odd", { host: new SshHost(stack, "box", box.props), script }),
  );
  const { commands } = commentsIn(project.json)["test/odd"];
  expect([commands.join("").includes("needle"), project.state.includes("needle")]).toEqual([true, false]);
  expect(commands.filter((line) => line.length > 800)).toEqual([]);
});
