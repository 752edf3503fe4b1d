import { readFileSync } from "node:fs";
import { Content, RemoteFiles, RemoteUser, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

rootTest.quick("a user is made, then updated, and never deleted; what names it waits for it", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  const project = new Project(lab);
  const [first, second] = [await lab.newKey(), await lab.newKey()].map((key) => readFileSync(`${key}.pub`, "utf8"));
  const build = (props) => (stack) => {
    const host = new SshHost(stack, "box", as("deploy"));
    const user = new RemoteUser(stack, "web", {
      host,
      sudo: true,
      name: "web",
      system: true,
      home: "/srv/my web",
      ...props,
    });
    new RemoteFiles(stack, "set", {
      host,
      sudo: true,
      files: { "/etc/web": { content: Content.text(""), owner: user.name } },
    });
  };
  const facts = () =>
    machine.sh(
      "getent passwd web | cut -d : -f 6,7; id -Gn web | xargs -n 1 | sort | xargs; grep -v '^#' '/srv/my web/.ssh/authorized_keys'",
    );

  await project.apply(
    build({ groups: ["app", "guest"], shell: "/bin/sh", authorizedKeys: [`\ufeff${first.trim()}\r\n`] }),
  );
  expect(await facts()).toBe(`/srv/my web:/bin/sh\napp guest web\n${first}`);
  const paths = ["/etc/web", "/srv/my web/.ssh", "/srv/my web/.ssh/authorized_keys"];
  expect(await Promise.all(paths.map((path) => machine.attributes(path)))).toEqual([
    "644 web:web",
    "700 web:web",
    "600 web:web",
  ]);

  await machine.sh("usermod -aG deploy web; echo theirs >>'/srv/my web/.ssh/authorized_keys'");
  const { created } = await project.apply(build({ groups: ["app"], shell: "/bin/bash", authorizedKeys: [second] }));
  expect([await facts(), created]).toEqual([
    `/srv/my web:/bin/bash\napp deploy web\n${second}theirs\n`,
    ["web_run", "web_run_seen[0]"],
  ]);

  expect(await project.failToApply(build({ groups: ["no-such"] }))).toContain('the host has no group "no-such"');
  expect(await project.failToApply(build({ sudo: false }))).toContain("only root can manage users. Set sudo: true");
  await project.destroy();
  expect(await machine.sh("id -un web")).toBe("web\n");
});

rootTest.onEach("shell")(
  "a key that is also outside the block goes from there when it is dropped, or gets other options",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    const as = await machine.startSshd();
    const project = new Project(lab);
    const [plain, restricted] = [await lab.newKey(), await lab.newKey()].map((key) =>
      readFileSync(`${key}.pub`, "utf8"),
    );
    const options = 'from="192.0.2.1",command="a b" ';
    machine.write("/home/guest/.ssh/authorized_keys", `# ${plain}${plain}${options}${restricted}`);
    await machine.sh("chown -R guest /home/guest");
    const keysAfter = async (authorizedKeys: string[], more = {}) => {
      await project
        .synth((stack) => {
          const host = new SshHost(stack, "box", as("deploy"));
          new RemoteUser(stack, "guest", { host, sudo: true, name: "guest", authorizedKeys, ...more });
        })
        .terraform("apply", "-auto-approve");
      return machine.read("/home/guest/.ssh/authorized_keys").replace(/^# (BEGIN|END) .*\n/gm, "");
    };
    const healthCheck = { inline: ["false"], timeout: "1ms" };
    expect(await keysAfter([options + plain], { healthCheck })).toBe(`# ${plain}${plain}${options}${restricted}`);
    const both = options + plain + options + restricted;
    expect(await keysAfter([options + plain, options + restricted])).toBe(`# ${plain}${options}${restricted}${both}`);
    expect(await keysAfter([options + plain])).toBe(`# ${plain}${options}${plain}`);
  },
);
