import { readFileSync } from "node:fs";
import {
  Content,
  Edit,
  RemoteCommand,
  RemoteFacts,
  RemoteFiles,
  RemoteGroup,
  RemotePackages,
  RemoteRepository,
  RemoteResource,
  RemoteSequence,
  RemoteService,
  RemoteUser,
  RemovalPolicy,
  SshHost,
} from "cdktf-provision";
import { TerraformOutput } from "cdktf";
import { tarOf, zipOf } from "../support/archives";
import { serve } from "../support/downloads";
import { Members } from "../support/members";
import { testWith } from "../support/needs";
import { ONLY, SignedRepository } from "../support/package-repository";
import { Project } from "../support/project";
import { fileKind } from "../support/sequences";
import { ThrowawayHost } from "../support/throwaway-host";
import { zinitHost } from "../support/zinit";
import { hostWith, rpm } from "./repository";

// Debian unstable, with OpenSSH 10, uutils, sudo-rs, apt 3, dnf5 and shadow 4.20. It has no kernel of its own, so no mounts,
// kernel settings or reboots.

const newestTest = testWith("terraform", "sshd", "root", "Debian unstable", "the external provider").soak;
const start = (lab) => ThrowawayHost.start(lab, { newest: true });
const sick = { healthCheck: { inline: ["false"], timeout: "1ms" } };

newestTest("the host has the programs that it stands for", async (lab) => {
  const versions = await (
    await start(lab)
  ).sh(`sshd -V 2>&1; stat --version; sudo --version 2>&1; apt-get --version; dnf --version
    dpkg-query -W passwd`);
  expect(versions).toMatch(
    /OpenSSH_(10\.([4-9]|\d\d)|1[1-9]).*uutils.*sudo-rs.*apt [3-9].*dnf5.*passwd\t1:4\.[2-9]\d/s,
  );
});

for (const manager of ["apt", "dnf"] as const) {
  newestTest(`with ${manager}, each kind is applied, repaired, undone and removed`, async (lab) => {
    const machine = await zinitHost(lab, {}, { newest: true });
    const login = (await machine.startSshd())("deploy");
    await machine.sh(`${ONLY[manager]}; echo found >/etc/edited; mkdir -p /srv/owned/inner; touch /srv/unwanted`);
    const vendor = await SignedRepository.start(lab, machine, manager);
    await vendor.publish({ name: "tool" }, { name: "tool", version: "2" });
    const server = await serve(lab, { 1: "1\n", 2: "2\n" });
    const keys = [await lab.newKey(), await lab.newKey()].map((key) => readFileSync(`${key}.pub`, "utf8"));
    const project = new Project(lab);
    const program =
      (version?: number, props = {}) =>
      (stack) => {
        const box = new SshHost(stack, "box", { ...login, removeOrphans: true, preview: true });
        new TerraformOutput(stack, "family", { value: new RemoteFacts(stack, "facts", { host: box }).family });
        const host = new RemoteSequence(stack, "all", { host: box, sudo: true, detectDrift: true, ...props });
        new RemoteCommand(stack, "command", { host, user: "guest", timeout: "1m", inline: ["id -un >~/ran"] });
        if (!version) return;
        const [text, common] = [`${version}\n`, { host, removalPolicy: RemovalPolicy.DESTROY }];
        new RemoteRepository(stack, "vendor", {
          ...common,
          name: "vendor",
          url: vendor.url,
          suite: "stable",
          key: Content.bytes(vendor.key),
        });
        new RemotePackages(stack, "packages", { ...common, install: [`tool=${version}`] });
        new RemoteGroup(stack, "group", { ...common, name: "ops", gid: 3000 });
        new RemoteUser(stack, "user", {
          ...common,
          name: "web",
          groups: ["ops"],
          comment: `v${version}`,
          authorizedKeys: [keys[version - 1]],
        });
        new RemoteResource(stack, "own", { ...common, ...fileKind("/srv/own", text.trim()) });
        new RemoteService(stack, "service", {
          ...common,
          name: "app",
          program: { command: ["sleep", `100${version}`], user: "guest" },
        });
        new RemoteFiles(stack, "set", {
          host,
          files: {
            "/srv/app/it's é": { content: Content.text(text), owner: "web", mode: "0640" },
            "/srv/fetched": server.content(`${version}`),
          },
          directories: {
            "/srv/tar": {
              archive: Content.bytes(tarOf({ name: "a/b", text }, { name: "link", target: "a" })),
              purge: true,
            },
            "/srv/zip": { archive: Content.bytes(zipOf({ name: "é", text })) },
          },
          links: { "/srv/link": `${version}` },
          edits: { "/etc/edited": [Edit.setting("version", `${version}`)] },
          permissions: { "/srv/owned": { owner: "guest", recursive: true } },
          absent: ["/srv/unwanted"],
        });
      };
    const facts = () =>
      machine.sh(`set +e; cd /srv; exec 2>/dev/null; cat /opt/tool own app/* fetched tar/link/b zip/é /etc/edited ~web/.ssh/authorized_keys
        readlink link; id -Gn web; getent passwd web | cut -d : -f 5; getent group ops; stat -c '%a %U' app/*; ls -A tar
        find /etc/apt /etc/yum.repos.d -name 'vendor.*' | wc -l; ps -u guest -o args= || :`);
    const wanted = (n: number) =>
      `${n}\n${n}${n}\n${n}\n${n}\n${n}\nfound\nversion=${n}\n# BEGIN cdktf-provision keys\n${keys[n - 1]}# END cdktf-provision keys\n` +
      `${n}\nweb ops\nv${n}\nops:x:3000:web\n640 web\na\nlink\n1\nsleep 100${n}\n`;

    await project.apply(program(1));
    expect([await facts(), project.outputs.family, machine.read("/home/guest/ran")]).toEqual([
      wanted(1),
      "debian",
      "guest\n",
    ]);
    expect([await machine.attributes("/srv/owned/inner"), machine.has("/srv/unwanted")]).toEqual([
      expect.stringContaining("guest"),
      false,
    ]);
    expect(await project.plan()).toMatch(/No changes(?![^]*Warning)/);

    await machine.sh(`${manager === "apt" ? "dpkg -r" : "rpm -e"} tool; gpasswd -d web ops; rm ~web/.ssh/authorized_keys /srv/own /srv/link
      chmod 666 /srv/app/*; echo found >/etc/edited; touch "/srv/tar/$(printf 'caf\\351')"; find /etc -name 'vendor.*' -delete
      zinit stop app`);
    await project.apply();
    expect(await facts()).toBe(wanted(1));

    expect(await project.failToApply(program(2, sick))).not.toContain("could not be undone");
    expect(await facts()).toBe(wanted(1));
    await project.apply(program(2));
    expect(await facts()).toBe(wanted(2));

    await project.apply(program());
    expect(await facts()).toBe("found\n0\n");
  });
}

newestTest("a flush names its file, which uutils flushes alone only with -d", async (lab) => {
  const machine = await start(lab);
  await machine.sh("rm /usr/bin/sync");
  machine.write("/usr/bin/sync", '#!/bin/sh\necho "${1-all}" >>/tmp/flushes\nexec coreutils sync "$@"\n', 0o755);
  await new Members(machine).apply((stack, host) => [
    new RemoteGroup(stack, "group", { host, name: "ops" }),
    new RemoteResource(stack, "own", { host, ...fileKind("/srv/own", "1") }),
  ]);
  expect([...new Set(machine.read("/tmp/flushes").trim().split("\n"))]).toEqual(["-d"]);
});

newestTest(
  "an undo gives back a password that was never set, and the expiry date of a user who was deleted",
  async (lab) => {
    const machine = await start(lab);
    await machine.sh("useradd -m -p '!!' fresh; useradd -m -e 2040-01-01 old; echo old:word | chpasswd");
    const passwordHash = (await machine.sh("getent shadow old | cut -d : -f 2")).trim();
    const accounts = () => machine.sh("getent shadow fresh old");
    const before = await accounts();
    for (const props of [
      { name: "fresh", passwordHash },
      { name: "old", absent: true },
    ]) {
      const failure = await new Members(machine).fail(
        (stack, host) => new RemoteUser(stack, "user", { host, ...props, ...sick }),
      );
      expect([failure, await accounts()]).toEqual([expect.stringContaining("The change is undone"), before]);
    }
  },
);

newestTest("the real sshd says that it would not read a user's keys", async (lab) => {
  const machine = await start(lab);
  await machine.sh("mkdir /run/sshd; echo 'AuthorizedKeysFile /etc/keys/%u' >/etc/ssh/sshd_config.d/keys.conf");
  const authorizedKeys = [readFileSync(`${await lab.newKey()}.pub`, "utf8")];
  const failure = await new Members(machine).fail(
    (stack, host) => new RemoteUser(stack, "user", { host, name: "web", authorizedKeys }),
  );
  expect(failure).toContain("sshd does not read");
});

newestTest("sudo-rs takes a password, and a change that breaks it is undone", async (lab) => {
  const machine = await start(lab);
  const login = (await machine.startSshd())("guest");
  await machine.sh("echo guest:secret | chpasswd; echo old >/srv/conf; setfacl -m u:app:r,g::-,o::- /srv/conf");
  const [sudoers, acl] = [machine.read("/etc/sudoers"), await machine.sh("getfacl -p /srv/conf")];
  const project = new Project(lab);
  const program = (path: string) => (stack) => {
    const host = new SshHost(stack, "box", { ...login, ssh: { ...login.ssh, sudoPassword: "secret" } });
    new RemoteFiles(stack, path.slice(5), {
      host,
      sudo: true,
      files: { [path]: Content.text("root ALL=(ALL) ALL\n") },
    });
  };
  await project.apply(program("/srv/conf"));
  expect([machine.read("/srv/conf"), await machine.sh("getfacl -p /srv/conf")]).toEqual(["root ALL=(ALL) ALL\n", acl]);
  expect(await project.failToApply(program("/etc/sudoers"))).toContain("a new login could not use sudo");
  expect(machine.read("/etc/sudoers")).toBe(sudoers);
});

newestTest(
  "dnf5 takes packages along in a conflict, and an undo brings back those that it has replaced",
  async (lab) => {
    const packages = [
      rpm("python3.12-old"),
      rpm("old"),
      rpm("fan", ["Requires: old"]),
      rpm("python-new", ["Obsoletes: python3.12-old"]),
      rpm("new", ["Conflicts: old"]),
    ];
    const { machine, steps, project } = await hostWith(lab, "dnf", packages, {}, { newest: true });
    await machine.sh("dnf -y --setopt=obsoletes=0 install python3.12-old old fan");
    const installed = () => machine.sh("rpm -qa --qf '%{NAME}\\n' | sort | xargs");
    const swap = { install: ["python-new", "new"], remove: ["old"] };
    expect(await project.failToApply(steps({ all: { ...swap, ...sick } }))).toMatch(
      /healthCheck .*The change is undone/,
    );
    expect(await installed()).toBe("fan old python3.12-old\n");
    await project.apply(steps({ all: swap }));
    expect(await installed()).toBe("new python-new\n");
  },
);
