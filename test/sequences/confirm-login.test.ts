import { readdirSync, readFileSync, rmSync } from "node:fs";
import { Content, RemoteCommand, RemoteFiles, RemoteSequence, RemoteUser, SshHost } from "cdktf-provision";
import { opensshTest, rootTest, setUp } from "../support/needs";
import { until } from "../support/process";
import { Project } from "../support/project";
import { Proxy } from "../support/proxy";
import { ThrowawayHost } from "../support/throwaway-host";

// test/sequences/lock-outs.test.ts has a real sshd_config and a real firewall.

opensshTest.onEach("shell")(
  "a lone set keeps a change that a new login confirms, and undoes one that shuts the login out",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const proxy = await Proxy.start(lab, box.port);
    const [keys, key] = [`${box.folder}/authorized_keys`, readFileSync(`${box.key}.pub`, "utf8")];
    const program = (text: string) => (stack) => {
      const host = new SshHost(stack, "box", { ...box.props, ssh: { ...box.ssh, port: proxy.port } });
      const afterFiles = ["echo waiting", "while [ -e hold ]; do sleep 0.1; done", `wc -l <${keys} >>log`];
      new RemoteFiles(stack, "keys", {
        host,
        confirmLogin: { timeout: "4s" },
        files: { [keys]: Content.text(text) },
        afterFiles,
      });
    };

    expect((await project.apply(program(`${key}\n`))).output).toContain("a new login has confirmed the change");
    expect([box.logins, box.takeLog()]).toEqual([2, ["2"]]);

    expect(await project.failToApply(program(""))).toMatch(
      /no new login succeeded within 4 s, so the machine undid the change.*The old files are in place/,
    );
    expect([readFileSync(keys, "utf8"), box.takeLog()]).toEqual([`${key}\n`, ["0", "2"]]);

    // A connection that is cut stops nothing.
    box.write("hold", "");
    const apply = await project.synth(program(`${key}\n\n`)).start("apply", "-auto-approve");
    await apply.printed(/: waiting\n/);
    expect(proxy.cut()).toBe(true);
    rmSync(box.path("hold"));
    expect(await apply.done).toMatchObject({ ok: true });
    expect(box.takeLog()).toEqual(["3"]);

    // Nor does the end of Terraform, but then nobody confirms.
    box.write("hold", "");
    const killed = await project.synth(program(key)).start("apply", "-auto-approve");
    await killed.printed(/: waiting\n/);
    await killed.stop();
    proxy.cut();
    rmSync(box.path("hold"));
    await until(() => !readdirSync(`${box.workFolder}/locks`).length, "the machine to undo the change");
    expect(box.takeLog()).toEqual(["1", "3"]);
  },
);

rootTest.on({ client: "openssh" })(
  "a change that breaks sudo is undone as root, and members keep their users",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    const login = (await machine.startSshd())("guest");
    await machine.sh("echo guest:secret | chpasswd");
    const sudoers = machine.read("/etc/sudoers");
    const project = new Project(lab);
    const program = (text: string) => (stack) => {
      const box = new SshHost(stack, "box", { ...login, ssh: { ...login.ssh, sudoPassword: "secret" } });
      const host = new RemoteSequence(stack, "all", {
        host: box,
        sudo: true,
        confirmLogin: true,
        beforeChange: ["echo drain >>/tmp/log"],
      });
      const set = new RemoteFiles(stack, "sudoers", {
        host,
        files: { "/etc/sudoers": { content: Content.text(text), mode: "0440" } },
      });
      for (const sudo of [false, true]) {
        new RemoteCommand(stack, `as-${sudo}`, { host, sudo, runOn: [set], inline: ["id -un >>/tmp/log"] });
      }
    };

    await machine.sh("touch /tmp/log; chmod 666 /tmp/log; chmod -t /tmp");
    expect(await project.failToApply(program("root ALL=(ALL) ALL\n"))).toContain(
      "a new login could not use sudo, so the machine undid the change",
    );
    expect([machine.read("/etc/sudoers"), machine.read("/tmp/log")]).toEqual([
      sudoers,
      "drain\nguest\nroot\nguest\nroot\n",
    ]);

    await project.apply(program(`${sudoers}# new\n`));
    expect(machine.read("/etc/sudoers")).toBe(`${sudoers}# new\n`);
    expect(await machine.sh("grep -rl secret /home/guest/.cdktf-provision || :")).toBe("");
  },
);

rootTest.on({ client: "openssh" })("a set that loses its last file needs a new login too", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const login = (await machine.startSshd())("deploy");
  const [path, rule] = ["/etc/sudoers.d/deploy", "deploy ALL=(ALL) NOPASSWD: ALL\n"];
  const project = new Project(lab);
  const program = (files: object) => (stack) =>
    new RemoteFiles(stack, "sudoers", {
      host: new SshHost(stack, "box", login),
      sudo: true,
      confirmLogin: true,
      files,
    });
  await project.apply(program({ [path]: { content: Content.text(rule), mode: "0440" } }));
  await machine.sh("printf 'Defaults !fqdn\\n@includedir /etc/sudoers.d\\n' >/etc/sudoers");

  expect(await project.failToApply(program({}))).toMatch(
    /removed \/etc\/sudoers.d\/deploy.*a new login could not use sudo, so the machine undid the change/,
  );
  expect(await machine.sh("runuser -u deploy -- sudo -n id -un")).toBe("root\n");
});

rootTest.on({ client: "openssh" })(
  "a login that has lost its shell is tried until the machine gives it back",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    const login = (await machine.startSshd())("deploy");
    const failure = await new Project(lab).failToApply((stack) => {
      const host = new RemoteSequence(stack, "all", {
        host: new SshHost(stack, "box", login),
        sudo: true,
        confirmLogin: { timeout: "3s" },
      });
      new RemoteUser(stack, "own", { host, name: "deploy", shell: "/usr/sbin/nologin" });
    });
    expect(failure).toMatch(/no new login succeeded within 3 s.*test\/own: The change is undone/);
    expect(await machine.sh("getent passwd deploy | cut -d : -f 7")).toBe("/bin/sh\n");
  },
);

rootTest.on({ client: "openssh" })("a change that shuts the login out of its home is undone by root", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const login = (await machine.startSshd())("deploy");
  const project = new Project(lab);
  const program = (mode: string) => (stack) => {
    const box = new SshHost(stack, "box", login);
    const host = new RemoteSequence(stack, "all", { host: box, confirmLogin: { timeout: "3s" } });
    new RemoteFiles(stack, "own", { host, files: { "/home/deploy/mode": Content.text(mode) } });
    new RemoteFiles(stack, "homes", { host, sudo: true, permissions: { "/home": { mode } } });
  };
  await project.apply(program("0755"));
  expect(await project.failToApply(program("0750"))).toContain("the change has shut deploy out of");
  expect([await machine.attributes("/home"), machine.read("/home/deploy/mode")]).toEqual(["755 root:root", "0755"]);
  await project.apply(program("0751"));
  expect(await machine.attributes("/home")).toBe("751 root:root");
});
