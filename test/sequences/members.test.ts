import { randomBytes } from "node:crypto";
import { renameSync, rmSync } from "node:fs";
import { Fn, TerraformCount, TerraformOutput, TerraformVariable } from "cdktf";
import {
  Content,
  RemoteCommand,
  RemoteFacts,
  RemoteFiles,
  RemoteResource,
  RemoteSequence,
  RemoteUser,
  RemoteValue,
  SshHost,
} from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { applyTest, opensshTest, rootTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { fileKind } from "../support/sequences";
import { ThrowawayHost } from "../support/throwaway-host";

applyTest.across("client")(
  "members keep onlyOn, onlyIf, onFailure, onDestroy, showDiff, their own checks and large files",
  async (lab) => {
    const boxes = await startFleet(lab, 2);
    const project = new Project(lab);
    const path = lab.write("large", randomBytes(1_200_000));
    await project.apply((stack) => {
      const count = TerraformCount.of(2);
      const address = Fn.element(
        boxes.map((box) => box.address),
        count.index,
      );
      const machines = new SshHost(stack, "fleet", { ...boxes[0].props, count, address });
      const host = new RemoteSequence(stack, "all", { host: machines });
      const home = host.pick(boxes.map((box) => box.home));
      const site = new RemoteFiles(stack, "site", {
        host,
        showDiff: true,
        files: { [`${home}/index`]: Content.text(`${host.index}`) },
      });
      new RemoteFiles(stack, "large", { host, onlyOn: 1, files: { [`${home}/large`]: Content.file(path) } });
      new RemoteCommand(stack, "digest", {
        host,
        environment: { DIGEST: site.digest },
        inline: ['echo "${#DIGEST}" >>log'],
      });
      new RemoteCommand(stack, "never", { host, onlyIf: ["false"], inline: ["echo never >>log"] });
      new RemoteCommand(stack, "tolerated", {
        host,
        onFailure: "continue",
        inline: ["false"],
        undo: ["echo undone >>log"],
      });
      new RemoteCommand(stack, "checked", {
        host,
        inline: ["true"],
        healthCheck: { stableFor: "0s", inline: ["echo check >>log"] },
        onDestroy: ["echo bye >>log"],
      });
      new RemoteCommand(stack, "init", { host, onlyOn: 0, inline: ["echo init >>log"] });
    });
    expect(boxes.map((box) => [box.read("index"), box.has("large"), ...box.takeLog()])).toEqual([
      ["0", false, "64", "undone", "check", "init"],
      ["1", true, "64", "undone", "check"],
    ]);
    expect(await project.plan()).toContain("No changes");
    await project.destroy();
    expect(boxes.map((box) => box.takeLog())).toEqual([["bye"], ["bye"]]);
  },
);

rootTest.on({ client: "openssh" })(
  "members run as their own users, after the facts and before a value",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    const login = (await machine.startSshd())("deploy");
    const project = new Project(lab);
    await project.apply((stack) => {
      const host = new RemoteSequence(stack, "all", {
        host: new SshHost(stack, "box", login),
        sudo: true,
        afterChange: ["id -un >>/srv/ran/log"],
      });
      const facts = new RemoteFacts(stack, "facts", { host });
      const value = new RemoteValue(stack, "value", { host, path: "/srv/ran/log", sensitive: false });
      const { name } = new RemoteUser(stack, "account", { host, name: "worker" });
      new RemoteFiles(stack, "log", {
        host,
        files: { "/srv/ran/log": { content: Content.text(`${name} ${facts.family}\n`), owner: name, mode: "0666" } },
      });
      for (const [id, props] of Object.entries({ root: {}, login: { sudo: false }, other: { user: name } })) {
        new RemoteCommand(stack, id, { host, inline: ["id -un >>/srv/ran/log"], ...props });
      }
      new TerraformOutput(stack, "ran", { value: value.value });
    });
    expect(project.outputs.ran).toBe("worker debian\nroot\ndeploy\nworker\nroot\n");
    expect(await machine.attributes("/srv/ran/log")).toBe("666 worker:worker");
  },
);

opensshTest(
  "when an undo fails, the rest are undone, afterChange stays owed, and the next apply goes on",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const program =
      (value: string, last = "true") =>
      (stack) => {
        const host = new RemoteSequence(stack, "all", {
          host: new SshHost(stack, "box", box.props),
          afterChange: ["test ! -e no-enable", "echo enable >>log"],
          healthCheck: { stableFor: "0s", inline: ["test ! -e sick"], timeout: "1s" },
        });
        new RemoteResource(stack, "first", { host, ...fileKind("first", `first-${value}`) });
        const stubborn = fileKind("second", `second-${value}`);
        new RemoteResource(stack, "second", { host, ...stubborn, undo: ["test ! -e stuck", ...stubborn.undo] });
        new RemoteCommand(stack, "last", { host, inline: [last], undo: ["true"] });
      };
    await project.apply(program("1"));
    box.takeLog();
    box.write("stuck", "");
    const failure = await project.failToApply(program("2", "false"));
    expect(failure).toMatch(
      /test\/first: The change is undone.*test\/second: The change could not be undone.*afterChange stays owed/,
    );
    expect(box.takeLog()).toEqual(["set first-2", "set second-2", "unset first-2"]);

    renameSync(box.path("stuck"), box.path("sick"));
    expect(await project.failToApply(program("1"))).toContain("healthCheck failed");
    expect(box.takeLog()).toEqual(["unset second-2"]);
    renameSync(box.path("sick"), box.path("no-enable"));
    expect(await project.failToApply()).toContain("afterChange failed");
    rmSync(box.path("no-enable"));
    await project.apply();
    expect([box.read("first"), box.read("second"), box.takeLog()]).toEqual(["first-1", "second-1", ["enable"]]);
  },
);

opensshTest(
  "a plan refuses more text with tokens than one step can carry, and names the largest member",
  async (lab) => {
    const { box, project } = await setUp(lab);
    project.synth((stack) => {
      const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", box.props) });
      const token = new TerraformVariable(stack, "token", { default: "t" }).stringValue;
      for (const [id, size] of Object.entries({ small: 300_000, large: 400_000 })) {
        new RemoteFiles(stack, id, { host, files: { [box.path(id)]: Content.text(token + "x".repeat(size)) } });
      }
    });
    expect(await project.failToApply()).toContain(
      "test/all, whose largest member is test/large: the text with tokens is over 600 kB",
    );
    expect(box.has("small")).toBe(false);
  },
);
