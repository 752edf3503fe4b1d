import { Content, Delivery, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { awkwardStrings } from "../support/strings";
import { ThrowawayHost } from "../support/throwaway-host";

describe.each(Object.values(Delivery))("%s delivery", (delivery) => {
  rootTest("an ordinary user with sudo installs under /etc, though /tmp is noexec", async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    const as = await machine.startSshd();
    const project = new Project(lab);
    lab.write("site/sub/page", "page");
    const build =
      (group: string, sudo = true) =>
      (stack) => {
        const host = new SshHost(stack, "box", as("deploy"));
        const files = new RemoteFiles(stack, "set", {
          host,
          delivery,
          sudo,
          files: {
            "/etc/app/env": { content: Content.text("secret"), mode: "0640", owner: "root", group },
            "/etc/app/tool": { content: Content.text("tool"), mode: "4755", owner: "app" },
          },
          directories: { "/srv/site": { source: lab.path("site"), owner: "app" } },
          afterFiles: ["id -un >>/etc/app/after"],
        });
        new RemoteFiles(stack, "own", {
          host,
          delivery,
          files: { "/home/deploy/own": Content.text(group) },
          dependsOn: [files],
        });
        const inline = [
          'echo "$(id -un) $STAGE" >/etc/app/command',
          'find /tmp -maxdepth 1 -type f >/etc/app/tmp; ! grep -q "pro[d]uction" /proc/[0-9]*/cmdline',
        ];
        new RemoteCommand(stack, "command", {
          host,
          sudo: true,
          inline,
          environment: { STAGE: "production" },
          dependsOn: [files],
        });
      };

    expect(await project.failToApply(build("app", false))).toMatch(
      /only root can give files to "root". Set sudo: true/,
    );
    await project.apply(build("app"));
    const paths = [
      "/etc/app/env",
      "/etc/app/tool",
      "/etc/app",
      "/srv/site/sub",
      "/srv/site/sub/page",
      "/home/deploy/own",
    ];
    const attributes = [
      "640 root:app",
      "4755 app:app",
      "755 root:root",
      "755 app:app",
      "644 app:app",
      "644 deploy:deploy",
    ];
    expect(await Promise.all(paths.map((path) => machine.attributes(path)))).toEqual(attributes);
    expect(["after", "command", "tmp"].map((name) => machine.read(`/etc/app/${name}`))).toEqual([
      "root\n",
      "root production\n",
      "",
    ]);
    await expect(machine.sh("su guest -c 'ls /home/deploy/.cdktf-provision'")).rejects.toThrow("Permission denied");

    expect(await project.failToApply(build("no-such-group"))).toMatch(
      /the host has no group "no-such-group".*No file was changed/,
    );
    await project.apply(build("guest"));
    expect([await machine.attributes("/etc/app/env"), machine.read("/etc/app/after")]).toEqual([
      "640 root:guest",
      "root\nroot\n",
    ]);
  });

  rootTest("everything works with BusyBox as the only tools", async (lab) => {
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
        delivery,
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
    expect((await project.apply(build("good", true))).output).toContain(
      "0 created, 0 updated, 0 removed, 27 unchanged",
    );
    await project.apply(build("good too", false));
    expect([
      machine.has("/home/deploy/site"),
      machine.read("/home/deploy/log"),
      machine.read("/home/deploy/tools"),
    ]).toEqual([false, "after\nafter\n", "1\n"]);
  });
});

rootTest("a password logs in, and sudo that wants one gives a clear error", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd(["PasswordAuthentication yes"]);
  const password = "p${a}ss'word";
  machine.write("/etc/test/password", password);
  await machine.sh('usermod -p "$(openssl passwd -6 -in /etc/test/password)" guest');
  const build = (sudo: boolean) => (stack) => {
    const { address, ssh } = as("guest");
    const host = new SshHost(stack, "box", { address, ssh: { ...ssh, privateKeyPath: undefined, password } });
    new RemoteFiles(stack, "set", { host, sudo, files: { "/etc/a.conf": Content.text("a") } });
  };
  const project = new Project(lab);
  expect(await project.failToApply(build(true))).toContain("guest cannot use sudo without a password");
  expect(await project.failToApply(build(false))).toContain("cannot write to /etc. Set sudo: true");
});

rootTest(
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
