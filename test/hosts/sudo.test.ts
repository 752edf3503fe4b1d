import { TerraformVariable } from "cdktf";
import { Content, Delivery, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

async function setUp(lab: Lab, sudoers = "") {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh(`echo '${sudoers}' >>/etc/sudoers`);
  const on = (user: string, Kind, props) => (stack) =>
    new Kind(stack, "it", {
      host: new SshHost(stack, "box", as(user)),
      ...(Kind === RemoteFiles && { delivery: Delivery.BUNDLE }),
      ...props,
    });
  return { machine, as, on, project: new Project(lab) };
}

rootTest("sudoPassword serves files and commands, and is left nowhere", async (lab) => {
  const { machine, as, project } = await setUp(lab, "Defaults passwd_tries=1");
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

rootTest("a command runs as another user, in that user's home, and a timeout stops it", async (lab) => {
  const { machine, on, project } = await setUp(lab);
  const inline = ['echo "$(id -un) $PWD $WORD" >>log', "test ! -e slow || sleep 100"];
  const build = (WORD: string) =>
    on("deploy", RemoteCommand, {
      user: "guest",
      inline,
      environment: { WORD },
      timeout: "2s",
      unless: ["test -e done"],
    });
  await project.apply(build("one"));
  await machine.sh("touch /home/guest/slow");
  expect(await project.failToApply(build("two"))).toContain("was stopped after 2 s at element 2 of 2");
  expect(await machine.sh("cat /home/guest/log; find /tmp -maxdepth 1 -name 'cdktf-*'; pgrep -u guest -r S || :")).toBe(
    "guest /home/guest one\nguest /home/guest two\n",
  );
  expect(await project.failToApply(on("deploy", RemoteCommand, { user: "nobody-here", inline }))).toContain(
    'no user "nobody-here"',
  );
});

rootTest(
  "sudoers may allow only sh, and a sudo that wants a password fails at once",
  async (lab) => {
    const { machine, on, project } = await setUp(lab, "guest ALL=(ALL) NOPASSWD: /bin/sh, /usr/bin/sh");
    await project.apply(on("guest", RemoteFiles, { sudo: true, files: { "/etc/a": Content.text("a") } }));
    expect(machine.read("/etc/a")).toBe("a");
    expect(await project.failToApply(on("guest", RemoteCommand, { inline: ["sudo id"] }))).toContain(
      "a password is required",
    );
  },
  60_000,
);

rootTest(
  "requiretty works with a terminal, and is named without one",
  async (lab) => {
    const { machine, on, project } = await setUp(lab, "Defaults requiretty");
    const asRoot = on("deploy", RemoteCommand, { sudo: true, inline: ["touch /etc/one"] });
    if (lab.isOpenSsh) return expect(await project.failToApply(asRoot)).toContain("sudoers has requiretty");
    await project.apply(asRoot);
    await project.apply(on("deploy", RemoteCommand, { inline: ["sudo touch /etc/two"] }));
    expect([machine.has("/etc/one"), machine.has("/etc/two")]).toEqual([true, true]);
    expect(await project.failToApply(on("guest", RemoteCommand, { inline: ["sudo id"] }))).toContain("password");
  },
  60_000,
);

rootTest("owners: a private file keeps its own, a parent takes its folder's, and a change is reported", async (lab) => {
  const { machine, on, project } = await setUp(lab);
  await machine.sh("install -m 600 -o app -g app /dev/null /etc/secret");
  const build = (owner: string) =>
    on("deploy", RemoteFiles, {
      sudo: true,
      files: {
        "/etc/secret": Content.text("new"),
        "/home/guest/.ssh/config": { content: Content.text(""), owner: "guest" },
        "/srv/new/file": { content: Content.text(""), owner },
      },
      directories: { "/var/lib/data": { owner } },
    });
  await project.apply(build("app"));
  expect(
    await Promise.all(["/etc/secret", "/home/guest/.ssh", "/srv/new"].map((path) => machine.attributes(path))),
  ).toEqual(["600 app:app", "755 guest:guest", "755 root:root"]);
  const { output } = await project.apply(build("guest"));
  for (const path of ["/srv/new/file", "/var/lib/data"]) {
    expect(output).toContain(`updated ${path} (owner app:app -> guest:guest)`);
  }
});

rootTest("another user's file is refused before a swap that could not be undone", async (lab) => {
  const { machine, on, project } = await setUp(lab);
  await machine.sh("install -o app /dev/null /home/deploy/theirs");
  const build = on("deploy", RemoteFiles, {
    files: { "/home/deploy/theirs": Content.text("new") },
    validate: ["false"],
  });
  expect(await project.failToApply(build)).toContain("could not be put back as it is");
  expect(await machine.attributes("/home/deploy/theirs")).toBe("755 app:root");
});

rootTest(
  "purge crosses no mount, and no link leads it to a system folder; a stand-in for restorecon is called",
  async (lab) => {
    const { machine, on, project } = await setUp(lab);
    await machine.sh(`mkdir -p '/srv/www/a disk' /srv/www/bound /srv/other; mount -t tmpfs disk '/srv/www/a disk'
    mount --bind /srv/other /srv/www/bound; touch '/srv/www/a disk/file' /srv/other/file /srv/www/stray; ln -s /media /srv/top`);
    machine.write("/usr/bin/restorecon", '#!/bin/sh\necho "$*" >>/run/relabelled\n', 0o755);
    const purging = (path: string) =>
      on("deploy", RemoteFiles, { sudo: true, directories: { [path]: { purge: true } }, links: { "/srv/link": "x" } });
    await project.apply(purging("/srv/www"));
    expect(await machine.sh("cd /srv/www; find . -type f | sort; cat /run/relabelled")).toBe(
      "./a disk/file\n./bound/file\n-i -- /srv/link\n",
    );
    expect(await project.failToApply(purging("/srv/top"))).toContain("which is the system folder /media");
  },
);
