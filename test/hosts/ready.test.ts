import { dirname } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { TerraformVariable } from "cdktf";
import { Content, Delivery, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, rootTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { newScene } from "../support/recorded-host";
import { Sshd } from "../support/sshd";
import { ThrowawayHost } from "../support/throwaway-host";

const fileAndCommand = (delivery: Delivery, props, path: string) => (stack) => {
  const host = new SshHost(stack, "box", props);
  const files = new RemoteFiles(stack, "set", {
    host,
    delivery,
    files: { [path]: Content.text("x") },
    afterFiles: ["echo after >>log"],
  });
  new RemoteCommand(stack, "command", { host, inline: ["echo command >>log"], dependsOn: [files] });
};

applyTest.onEach("client", "delivery")("a wrong key costs one timeout and one error", async (lab) => {
  const box = await Sshd.start(lab);
  const project = new Project(lab);
  const wrong = { ...box.props, ssh: { ...box.ssh, privateKeyPath: await lab.newKey(), timeout: "2s" } };
  const output = await project.failToApply(fileAndCommand(lab.delivery, wrong, box.path("file")));
  expect([output.match(/Error: /g), /unable to authenticate|Permission denied/.test(output)]).toEqual([
    ["Error: "],
    true,
  ]);
  await project.apply(fileAndCommand(lab.delivery, box.props, box.path("file")));
  expect([box.read("file"), box.takeLog()]).toEqual(["x", ["after", "command"]]);
});

applyTest.onEach("client", "delivery").soak("a host that listens 10 s late is waited for", async (lab) => {
  const box = await Sshd.prepare(lab);
  const project = new Project(lab).synth(
    fileAndCommand(lab.delivery, { ...box.props, ssh: { ...box.ssh, timeout: "1m" } }, box.path("file")),
  );
  const apply = await project.start("apply", "-auto-approve");
  await apply.printed(/Connecting to remote host|waiting for 127/);
  await pause(10_000);
  await box.listen();
  expect([(await apply.done).ok, box.read("file"), box.takeLog()]).toEqual([true, "x", ["after", "command"]]);
});

rootTest.onEach("client")(
  "steps wait for cloud-init, whose exit status 2 is a warning and 1 an error (a stand-in gives the status)",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    const as = await machine.startSshd();
    await machine.sh("mkdir /run/cloud-init; echo 1 >/run/status");
    machine.write("/usr/bin/cloud-init", '#!/bin/sh\nsleep 0.3; echo "$*" >/run/asked; exit "$(cat /run/status)"\n');
    const project = new Project(lab).synth((stack) => {
      new RemoteCommand(stack, "command", {
        host: new SshHost(stack, "box", as("deploy")),
        inline: ["cp /run/asked seen"],
      });
    });
    expect(await project.failToApply()).toContain("cloud-init failed. See /var/log/cloud-init-output.log");
    await machine.sh("echo 2 >/run/status; rm /run/asked");
    expect((await project.apply()).output).toContain("warning: cloud-init finished with recoverable errors");
    expect(machine.read("/home/deploy/seen")).toBe("status --wait\n");
  },
);

applyTest("an empty address fails before any connection", async (lab) => {
  const { box, project } = await setUp(lab);
  const output = await project.failToApply((stack) => {
    const address = new TerraformVariable(stack, "address", { default: "" }).stringValue;
    new RemoteCommand(stack, "hello", { host: new SshHost(stack, "box", { ...box.props, address }), inline: ["true"] });
  });
  expect(output).toContain("test/box: the address is empty");
  expect(output).not.toContain("Connecting");
});

rootTest("a host without tar is ready, and only a step that needs it fails", async (lab) => {
  const { machine, login, project } = await newScene(lab);
  await machine.sh("mv /usr/bin/tar /usr/bin/tar.absent");
  const source = dirname(lab.write("site/page", "x"));
  const program = (inline: string[]) => (stack) => {
    const host = new SshHost(stack, "box", login);
    const dependsOn = [new RemoteCommand(stack, "first", { host, sudo: true, inline })];
    new RemoteFiles(stack, "set", { host, dependsOn, directories: { "/home/deploy/site": { source } } });
  };
  expect(await project.failToApply(program(["true"]))).toContain("the host has no tar, in which a folder");
  await project.apply(program(["mv /usr/bin/tar.absent /usr/bin/tar"]));
  expect(machine.read("/home/deploy/site/page")).toBe("x");
});
