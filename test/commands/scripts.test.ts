import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { Content, RemoteCommand, SshHost } from "cdktf-provision";
import { COMMANDS } from "../support/commands";
import { applyTest, setUp } from "../support/needs";

describe.each(COMMANDS)("%s", (_, command, commandTest) => {
  commandTest.quick("stops at the first failure, shows the output and not the command, and runs again", async (lab) => {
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

  commandTest("lines share a shell, may be parts of one command, and get no input", async (lab) => {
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

  commandTest.quick("runs scripts however they were saved, with arguments, folder and interpreter", async (lab) => {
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

  commandTest("a failure names the element's position, and advises no replacement", async (lab) => {
    const { box, project } = await setUp(lab);
    const output = await project.failToApply(command(box, { inline: ["true", "exit 100", "true"] }));
    expect(output).toContain("the command failed with exit status 100 at element 2 of 3.");
    expect(output).not.toContain("-replace");
  });
});

applyTest.onEach("client")(
  "commands that run at once each run their own script, and a failure leaves no text behind",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const ids = ["0", "1", "2", "3", "4", "5", "6", "7"];
    await project.failToApply((stack) => {
      const host = new SshHost(stack, "box", box.props);
      ids.forEach(
        (id) => new RemoteCommand(stack, `c${id}`, { host, inline: [`echo ${id} >>log`, `test ${id} != 3`] }),
      );
    });
    expect(box.takeLog().sort()).toEqual(ids);
    const left = readdirSync(box.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(
      left
        .filter(
          ({ name, parentPath }) =>
            !["format", "history.jsonl", "version"].includes(name) && !parentPath.endsWith("/states"),
        )
        .map((entry) => readFileSync(`${entry.parentPath}/${entry.name}`, "utf8"))
        .join(""),
    ).toBe("");
  },
);
