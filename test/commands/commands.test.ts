import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { DataResource, TerraformVariable } from "cdktf";
import { Content, LocalCommand, Provisioner, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";
import { until } from "../support/process";
import type { Sshd } from "../support/sshd";

const remote =
  (box: Sshd, props, host = {}) =>
  (stack) =>
    new RemoteCommand(stack, "command", { host: new SshHost(stack, "box", { ...box.props, ...host }), ...props });
const local = (box: Sshd, props) => (stack) =>
  new LocalCommand(stack, "command", { workingDirectory: relative(".", box.home), ...props });

describe.each([
  ["RemoteCommand", remote],
  ["LocalCommand", local],
])("%s", (_, command) => {
  applyTest("stops at the first failure, shows the output and not the command, and runs again", async (lab) => {
    const { box, project } = await setUp(lab);
    const inline = ["echo first >>log; echo visible$((6*7))", "test -e flag && true", "echo last >>log"];
    const output = await project.failToApply(command(box, { inline }));
    expect(output).toMatch(/visible42 .*the command failed with exit status 1/);
    expect(output).not.toContain("test -e flag");
    expect(box.takeLog()).toEqual(["first"]);
    box.write("flag", "");
    await project.apply();
    expect(box.takeLog()).toEqual(["first", "last"]);
  });

  applyTest("lines share a shell, may be parts of one command, and get no input", async (lab) => {
    const { box, project } = await setUp(lab);
    const inline = [
      "x=1\n\ny=2",
      "if true; then",
      "  cat >>log <<EOF",
      "$x $y",
      "EOF",
      "fi",
      "\n",
      "# a comment",
      "cat >>log",
      "echo a \\",
      "b >>log",
    ];
    await project.apply(command(box, { inline }));
    expect(box.takeLog()).toEqual(["1 2", "a b"]);
  });

  applyTest("runs scripts however they were saved, with arguments, folder and interpreter", async (lab) => {
    const { box, project } = await setUp(lab);
    mkdirSync(box.path("my folder"));
    const windows = lab.write("my script é.sh", '\ufeff#!/usr/bin/env sh\r\necho "file $1 $STAGE" >>../log\r\ntrue');
    const template = lab.write("t.tftpl", '#!/bin/sh\r\necho "${word} $${PWD##*/}" >>../log\r\n');
    const scripts = [
      windows,
      Content.template(template, { word: "rendered" }),
      Content.text("false\necho reached >>../log"),
      windows,
    ];
    const settings = { arguments: ["a b"], environment: { STAGE: "prod" }, workingDirectory: box.path("my folder") };
    expect(await project.failToApply(command(box, { scripts, ...settings }))).toContain("scripts[2] failed");
    expect(box.takeLog()).toEqual(["file a b prod", "rendered my folder"]);

    await project.apply(
      command(box, {
        inline: ["BEGIN {", 'print "awk " ARGV[1] >>"log" }'],
        interpreter: ["awk", "-f"],
        arguments: ["x"],
      }),
    );
    expect(box.takeLog()).toEqual(["awk x"]);
  });

  applyTest("runs again for a new script or trigger, and for nothing else", async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (text: string, triggers, more = {}) =>
      command(box, { script: lab.write("run.sh", text), triggers, ...more });
    await project.apply(build("echo one >>log\n", { a: "1", b: [2] }));
    expect(await project.plan(build("echo one >>log\r\n", { b: [2], a: "1" }, { onFailure: "continue" }))).toContain(
      "No changes",
    );
    await project.apply(build("echo two >>log\n", { a: "1", b: [2] }));
    await project.apply(build("echo two >>log\n", { a: "2", b: [2] }));
    await project.apply(build("echo three >>log; exit 3\n", {}, { onFailure: "continue" }));
    expect(await project.plan()).toContain("No changes");
    expect(box.takeLog()).toEqual(["one", "two", "two", "three"]);
  });

  applyTest("onDestroy runs on destroy, as last edited, and not when the command runs again", async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (create: string, destroy: string) => (stack) => {
      const name = new TerraformVariable(stack, "name", { default: "it's me" }).stringValue;
      command(box, {
        inline: [`echo ${create} >>log`],
        onDestroy: [`echo "${destroy} $NAME" >>log`],
        environment: { NAME: name },
      })(stack);
    };
    await project.apply(build("join", "leave"));
    await project.apply(build("join", "farewell"));
    await project.apply(build("rejoin", "farewell"));
    expect(box.takeLog()).toEqual(["join", "rejoin"]);
    expect(project.state).not.toContain("farewell");
    await project.destroy();
    expect(box.takeLog()).toEqual(["farewell it's me"]);
  });
});

applyTest("a local onDestroy refuses to put a secret in the state", async (lab) => {
  const { box, project } = await setUp(lab);
  const output = await project.setVariables({ secret: "hunter2" }).failToApply((stack) => {
    const secret = new TerraformVariable(stack, "secret", { sensitive: true }).stringValue;
    local(box, { inline: ["true"], onDestroy: ["true"], environment: { SECRET: secret } })(stack);
  });
  expect(output).toContain("has a sensitive value");
  expect(output + project.state).not.toContain("hunter2");
});

applyTest("onDestroy survives a new key, and the user chooses what a host that is down means", async (lab) => {
  const { box, project } = await setUp(lab);
  const newKey = await lab.newKey();
  const props = { inline: ["true"], onDestroy: ["echo destroyed >>log"] };
  const ssh = { ...box.ssh, privateKeyPath: newKey, timeout: "2s" };
  await project.apply(remote(box, props));
  box.authorize(newKey);
  expect((await project.apply(remote(box, props, { ssh }))).created).toEqual([]);
  await project.apply(remote(box, props, { ssh, identity: "another machine" }));
  expect(box.takeLog()).toEqual(["destroyed"]);

  await box.stop();
  expect(await project.failToApply(undefined, "-destroy")).toMatch(/connection refused/i);
  project.synth(remote(box, { ...props, onDestroyFailure: "continue" }, { ssh, identity: "another machine" }));
  expect(await project.destroy()).toContain("Destroy complete");
});

applyTest("a background job survives when written the documented way", async (lab) => {
  const { box, project } = await setUp(lab);
  const job = "timeout 60 sh -c 'until [ -e go ]; do sleep 0.05; done; echo survived >done'";
  await project.apply(remote(box, { inline: [`(trap '' HUP; setsid ${job} >job.log 2>&1 &)`] }));
  box.write("go", "");
  await until(() => box.has("done") && box.read("done"), "the job", 20);
  expect(box.read("done")).toBe("survived\n");
});

applyTest("commands that run at once each run their own script, and a failure leaves no text behind", async (lab) => {
  const { box, project } = await setUp(lab);
  const ids = ["0", "1", "2", "3", "4", "5", "6", "7"];
  await project.failToApply((stack) => {
    const host = new SshHost(stack, "box", box.props);
    ids.forEach((id) => new RemoteCommand(stack, `c${id}`, { host, inline: [`echo ${id} >>log`, `test ${id} != 3`] }));
  });
  expect(box.takeLog().sort()).toEqual(ids);
  const left = readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(left.map((entry) => readFileSync(`${entry.parentPath}/${entry.name}`, "utf8")).join("")).toBe("");
});

applyTest("dependsOn, node.addDependency and a set's digest all order steps, in both directions", async (lab) => {
  const { box, project } = await setUp(lab);
  const slowly = (word: string) => `sleep 0.3; echo ${word} >>${box.path("log")}`;
  const quickly = (word: string) => `echo ${word} >>${box.path("log")}`;
  const build = (text: string) => (stack) => {
    const host = new SshHost(stack, "box", box.props);
    const plain = (id: string, command: string, dependsOn?) =>
      new DataResource(stack, id, { provisioners: [Provisioner.localExec({ command })], dependsOn });
    const first = plain("first", `sleep 1; ${quickly("first")}`);
    const files = new RemoteFiles(stack, "files", {
      host,
      files: { [box.path("file")]: Content.text(text) },
      afterFiles: [slowly("files")],
    });
    files.node.addDependency(first);
    const triggered = new RemoteCommand(stack, "triggered", {
      host,
      inline: [slowly("triggered")],
      triggers: { files: files.digest },
    });
    const middle = plain("middle", slowly("middle"), [triggered]);
    const ordered = new RemoteCommand(stack, "ordered", {
      host,
      inline: [quickly("ordered")],
      dependsOn: [middle, files],
    });
    plain("last", quickly("last")).node.addDependency(ordered);
  };
  await project.apply(build("one"));
  expect(box.takeLog()).toEqual(["first", "files", "triggered", "middle", "ordered", "last"]);
  await project.apply(build("two"));
  expect(box.takeLog()).toEqual(["files", "triggered"]);
});
