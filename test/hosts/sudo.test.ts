import { TerraformVariable } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { setUpSudo } from "../support/sudo";
import { ThrowawayHost } from "../support/throwaway-host";

rootTest.quick.onEach("client", "delivery")(
  "an ordinary user with sudo installs under /etc, though /tmp is noexec",
  async (lab) => {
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
          delivery: lab.delivery,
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
          delivery: lab.delivery,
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
  },
);

rootTest.onEach("client")("a password logs in, and sudo that wants one gives a clear error", async (lab) => {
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

rootTest.onEach("client")("sudoPassword serves files and commands, and is left nowhere", async (lab) => {
  const { machine, as, project } = await setUpSudo(lab, "Defaults passwd_tries=1");
  const password = "hunter2 '${x}\\";
  machine.write("/run/password", password);
  await machine.sh('usermod -p "$(openssl passwd -6 -in /run/password)" guest; rm /run/password');
  project.synth((stack) => {
    const sudoPassword = new TerraformVariable(stack, "password", { sensitive: true }).stringValue;
    const host = new SshHost(stack, "box", { ...as("guest"), ssh: { ...as("guest").ssh, sudoPassword } });
    const set = new RemoteFiles(stack, "set", { host, sudo: true, files: { "/etc/a": Content.text("a") } });
    const inline = [
      'if grep -qs "hunte[r]2" /proc/[0-9]*/cmdline /proc/[0-9]*/environ; then exit 1; fi',
      "cat >/etc/input",
    ];
    new RemoteCommand(stack, "command", { host, sudo: true, inline, dependsOn: [set] });
  });
  expect(await project.setVariables({ password: "wrong" }).failToApply()).toContain("Check ssh.sudoPassword");
  const { output } = await project.setVariables({ password }).apply();
  expect([machine.read("/etc/a"), machine.read("/etc/input")]).toEqual(["a", ""]);
  const left = await machine.sh("find /home/guest /tmp -xdev -type f -exec cat {} +");
  expect(output + project.state + left).not.toMatch(new RegExp(`hunter2|${btoa("hunter")}`));
});

rootTest.onEach("client")(
  "sudoers may allow only sh, and a sudo that wants a password fails at once",
  async (lab) => {
    const { machine, on, project } = await setUpSudo(lab, "guest ALL=(ALL) NOPASSWD: /bin/sh, /usr/bin/sh");
    await project.apply(on("guest", RemoteFiles, { sudo: true, files: { "/etc/a": Content.text("a") } }));
    expect(machine.read("/etc/a")).toBe("a");
    expect(await project.failToApply(on("guest", RemoteCommand, { inline: ["sudo id"] }))).toContain(
      "a password is required",
    );
  },
  60_000,
);

rootTest.onEach("client")(
  "requiretty works with a terminal, and is named without one",
  async (lab) => {
    const { machine, on, project } = await setUpSudo(lab, "Defaults requiretty");
    const asRoot = on("deploy", RemoteCommand, { sudo: true, inline: ["touch /etc/one"] });
    if (lab.isOpenSsh) return expect(await project.failToApply(asRoot)).toContain("sudoers has requiretty");
    await project.apply(asRoot);
    await project.apply(on("deploy", RemoteCommand, { inline: ["sudo touch /etc/two"] }));
    expect([machine.has("/etc/one"), machine.has("/etc/two")]).toEqual([true, true]);
    expect(await project.failToApply(on("guest", RemoteCommand, { inline: ["sudo id"] }))).toContain("password");
  },
  60_000,
);
