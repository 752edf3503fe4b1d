import { Content, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { awkwardStrings } from "../support/strings";
import { ThrowawayHost } from "../support/throwaway-host";

rootTest.onEach("client", "delivery")("everything works with BusyBox as the only tools", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd(["SetEnv PATH=/opt/busybox"]);
  await machine.sh(
    `mkdir /opt/busybox; busybox --install -s /opt/busybox; ln -s /usr/bin/scp /opt/busybox; ln -sf /usr/bin/busybox /bin/sh`,
  );
  const project = new Project(lab);
  const names = [...awkwardStrings(25, { tokens: false }).map((name, i) => `${i}${name}`), `${"long".repeat(60)}`];
  names.forEach((name) => lab.write(`site/${name}`, name));
  const build = (text: string, withFolder: boolean) => (stack) => {
    const host = new SshHost(stack, "box", as("deploy"));
    new RemoteFiles(stack, "set", {
      host,
      delivery: lab.delivery,
      files: {
        "/home/deploy/conf": {
          content: Content.template(lab.write("t", "${text}"), { text }),
          mode: "0600",
          group: "deploy",
        },
      },
      directories: withFolder ? { "/home/deploy/site": { source: lab.path("site") } } : {},
      validate: ["grep good conf"],
      afterFiles: ["echo after >>log"],
    });
    new RemoteCommand(stack, "command", { host, inline: ["awk 2>&1 | grep -c BusyBox >tools"] });
  };
  await project.apply(build("good", true));
  expect(names.map((name) => machine.read(`/home/deploy/site/${name}`))).toEqual(names);
  await project.failToApply(build("bad", false));
  expect([machine.read("/home/deploy/conf"), machine.read(`/home/deploy/site/${names[5]}`)]).toEqual([
    "good",
    names[5],
  ]);
  expect((await project.apply(build("good", true))).output).toContain("0 created, 0 updated, 0 removed, 27 unchanged");
  await project.apply(build("good too", false));
  expect([
    machine.has("/home/deploy/site"),
    machine.read("/home/deploy/log"),
    machine.read("/home/deploy/tools"),
  ]).toEqual([false, "after\nafter\n", "1\n"]);
});
