import { readFileSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { RemoteUser, SshClient, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { rootTest } from "../support/needs";
import { freePort } from "../support/process";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";
import { tool } from "../support/tools";

const sick = (look: string) => ({
  healthCheck: { stableFor: "0s", inline: [`(${look}) >>/run/seen`, "false"], timeout: "1s" },
});

async function setUp(lab: Lab, config: string[] = [], hostProps = {}) {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd(config);
  const users = (all: Record<string, object>) => (stack) => {
    const host = new SshHost(stack, "box", { ...as("deploy"), ...hostProps });
    for (const [name, props] of Object.entries(all)) new RemoteUser(stack, name, { host, sudo: true, name, ...props });
  };
  const facts = () =>
    machine.sh(`cd /etc; sort passwd shadow group subuid subgid; stat -c '%n %u:%g' /home/*
      find /home -name authorized_keys -exec cat {} +`);
  return { machine, users, facts, project: new Project(lab) };
}

rootTest.on({ client: SshClient.OPENSSH })(
  "ids, a comment and a password are set, undone and repaired, and the hash shows nowhere",
  async (lab) => {
    const { machine, users, facts, project } = await setUp(lab, [], { preview: true });
    await machine.sh(`groupadd -g 2000 ops; for user in found locked; do useradd -m -c Old $user; echo $user:old | chpasswd; done
      chage -d 0 found; usermod -L locked
      echo 'Defaults secure_path=/opt/noting:/usr/sbin:/usr/bin' >>/etc/sudoers; mkdir /opt/noting
      for tool in useradd usermod chpasswd chage awk grep sed tr cat env printf; do
        printf '#!/bin/sh\\necho "$0 $*" >>/run/arguments\\nexec %s "$@"\\n' $(which $tool) >/opt/noting/$tool
      done; chmod +x /opt/noting/*; install -m 666 /dev/null /run/arguments`);
    const oldHash = (await machine.sh("getent shadow found | cut -d : -f 2")).trim();
    const hash = (await machine.sh("openssl passwd -6 secret")).trim();
    project.setVariables({ hash: `${hash}\n`, plain: "hunter2" });
    const build = (more: (plain: string) => Record<string, object>, found?: object) => (stack) => {
      const [passwordHash, plain] = ["hash", "plain"].map(
        (name) => new TerraformVariable(stack, name, { type: "string", sensitive: name === "hash" }).stringValue,
      );
      const details = { uid: 2001, primaryGroup: "ops", comment: "Zoë O'Hara, $HOME", passwordHash };
      users({ found: { ...details, ...found }, ...more(plain) })(stack);
    };

    const atFirst = await facts();
    const plan = await project.plan(
      build(
        (plain) => ({ lazy: { passwordHash: plain }, twin: { uid: 0 } }),
        sick("getent passwd found; getent shadow found"),
      ),
    );
    const failed = plan.replace(/\s+/g, " ") + (await project.failToApply());
    expect(failed).toContain("change the password of found (not made by the library)");
    expect(failed).toContain("the passwordHash of lazy is not a whole hash");
    expect(failed).toContain("twin cannot have the id 0, which is that of root");
    expect(machine.read("/run/seen")).toContain(`:2001:2000:Zoë O'Hara, $HOME:/home/found:/bin/sh\nfound:${hash}:`);
    expect(await facts()).toBe(atFirst);

    const others = () => ({
      fresh: { passwordHash: hash, comment: "New" },
      locked: { passwordHash: hash, comment: "" },
    });
    const applied = await project.apply(build(others, { detectDrift: true }));
    const look = `for user in found fresh locked; do getent shadow $user | cut -d : -f 2; getent passwd $user | cut -d : -f 5; done
      stat -c %u:%g /home/found/.profile`;
    const wanted = `${hash}\nZoë O'Hara, $HOME\n${hash}\nNew\n!${hash}\n\n2001:2000\n`;
    expect(await machine.sh(look)).toBe(wanted);

    await machine.sh(`echo 'found:${oldHash}' | chpasswd -e; usermod -c Other -g guest found`);
    const repaired = await project.apply();
    expect(repaired.output).toMatch(/group of found is guest.*comment of found differs.*password of found differs/s);
    expect(await machine.sh(look)).toBe(wanted);

    expect(machine.read("/run/arguments")).toContain("chpasswd -e");
    const shown = [failed, applied.output, repaired.output, project.state, machine.read("/run/arguments")].join();
    const secrets = [hash.slice(-40), oldHash.slice(-40), "hunter2"];
    expect(secrets.filter((secret) => shown.includes(secret))).toEqual([]);
  },
);

rootTest.on({ shell: "busybox" })(
  "absent and exclusiveKeys take access away, are undone, and spare the login itself",
  async (lab) => {
    const config = ["AuthorizedKeysFile .ssh/authorized_keys", "ExposeAuthInfo yes"];
    const { machine, users, facts, project } = await setUp(lab, config);
    const inUse = machine.read("/etc/test/authorized_keys").trim();
    const [key, other, stray] = (await Promise.all([lab.newKey(), lab.newKey(), lab.newKey()])).map((path) =>
      readFileSync(`${path}.pub`, "utf8").trim(),
    );
    await machine.sh(`useradd -m -G app -c 'Was here' -e 2099-01-01 former; echo former:old | chpasswd; useradd busy
      for user in deploy guest; do
        runuser -u $user -- sh -ec 'cd; mkdir .ssh; printf "# old\\r\\nno-pty ${stray}\\r\\n${inUse}" >.ssh/authorized_keys'
      done
      setsid runuser -u busy -- sleep 600 >/dev/null 2>&1 &`);
    const exclusive = (...authorizedKeys: string[]) => ({ authorizedKeys, exclusiveKeys: true });
    const keysOf = (user: string) => machine.read(`/home/${user}/.ssh/authorized_keys`).match(/^.*ssh-.*/gm)!;

    const atFirst = await facts();
    const failed = await project.failToApply(
      users({
        former: { absent: true, ...sick("getent passwd former || echo no such user") },
        busy: { absent: true },
        root: { absent: true },
        deploy: exclusive(key),
        guest: { ...exclusive(key), ...sick("grep -c ssh- /home/guest/.ssh/authorized_keys") },
      }),
    );
    expect(failed).toMatch(/busy is currently used by process \d+/);
    expect(failed).toContain("Not undone: the login of busy stays shut.");
    expect(failed).toContain("root has the id of root");
    expect(failed).toContain("exclusiveKeys would drop the key that deploy has logged in with");
    expect(machine.read("/run/seen")).toMatch(/^(?=.*no such user)(?=.*^1$)/ms);
    expect(await machine.sh("getent shadow busy | cut -d : -f 8; chage -E -1 busy")).toBe("1\n");
    expect(await facts()).toBe(atFirst);

    await machine.sh("kill $(pgrep -u busy)");
    const gone = { former: { absent: true }, busy: { absent: true }, never: { absent: true } };
    const more = { name: "guest", authorizedKeys: [other] };
    await project.apply(users({ ...gone, deploy: exclusive(inUse, key), guest: exclusive(key), more }));
    expect([keysOf("deploy"), keysOf("guest").sort()]).toEqual([[inUse, key], [key, other].sort()]);
    expect(await machine.sh("grep -h -e former -e busy /etc/passwd /etc/group || ls -d /home/former")).toBe(
      "/home/former\n",
    );

    expect(await project.failToApply(users({ deploy: { absent: true } }))).toContain("is the user of this login");
    expect(await machine.sh("getent shadow deploy | cut -d : -f 8")).toBe("\n");
  },
);

rootTest("exclusiveKeys finds the login's key in sshd's log, and drops none without one", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const login = (await machine.startSshd(["AuthorizedKeysFile .ssh/authorized_keys"]))("deploy");
  const inUse = machine.read("/etc/test/authorized_keys").trim();
  const stray = readFileSync(`${await lab.newKey()}.pub`, "utf8").trim();
  const port = await freePort();
  await machine.sh(`runuser -u deploy -- sh -ec 'cd; mkdir .ssh; printf "${stray}\\n${inUse}\\n" >.ssh/authorized_keys'
    sed 's/${login.ssh.port}$/${port}/' /etc/test/sshd_config >/etc/test/logging
    ${tool("sshd")} -f /etc/test/logging -E /var/log/auth.log -o LogLevel=INFO`);
  const project = new Project(lab);
  const keep = (key: string, ssh: object) => (stack) => {
    const host = new SshHost(stack, "box", { ...login, ssh: { ...login.ssh, ...ssh } });
    new RemoteUser(stack, "me", { host, sudo: true, name: "deploy", authorizedKeys: [key], exclusiveKeys: true });
  };
  expect(await project.failToApply(keep(inUse, {}))).toContain("sshd has not logged which one this login uses");
  expect(await project.failToApply(keep(stray, { port }))).toContain("the key that deploy has logged in with");
  await project.apply(keep(inUse, { port }));
  expect(machine.read("/home/deploy/.ssh/authorized_keys").match(/^ssh-.*/gm)).toEqual([inUse]);
});
