import { readFileSync } from "node:fs";
import { RemoteUser, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { rootTest } from "../support/needs";
import { attempt } from "../support/process";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";
import { tool } from "../support/tools";

async function setUp(lab: Lab) {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd(["AuthorizedKeysFile .ssh/authorized_keys /etc/test/%u", "StrictModes yes"]);
  await machine.sh("cp /etc/test/authorized_keys /etc/test/deploy");
  const keyPath = await lab.newKey();
  const users = (all: Record<string, object>) => (stack) => {
    const host = new SshHost(stack, "box", as("deploy"));
    for (const [name, props] of Object.entries(all)) new RemoteUser(stack, name, { host, sudo: true, name, ...props });
  };
  const canLogIn = async (user: string) => {
    const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "BatchMode=yes", "IdentitiesOnly=yes"];
    const login = ["-F", "/dev/null", "-i", keyPath, "-p", `${as(user).ssh.port}`, `${user}@127.0.0.1`, "true"];
    return (await attempt(tool("ssh")!, [...options.flatMap((option) => ["-o", option]), ...login])).ok;
  };
  return { machine, users, canLogIn, key: readFileSync(`${keyPath}.pub`, "utf8").trim(), project: new Project(lab) };
}

rootTest.onEach("shell")("accounts with a past are brought to where their keys log in", async (lab) => {
  const { machine, users, canLogIn, key, project } = await setUp(lab);
  const otherKeys = await Promise.all(
    ["rsa", "ecdsa"].map(async (type) => readFileSync(`${await lab.newKey(type)}.pub`, "utf8")),
  );
  await machine.sh(`useradd -m plain; for user in linked loose; do useradd -m -p '*' $user; done
    runuser -u linked -- sh -ec 'cd; mkdir .ssh; echo "# mine" >keys; ln -s ../keys .ssh/authorized_keys'
    runuser -u loose -- sh -ec 'cd; mkdir -m 777 .ssh'
    install -d -o guest /srv/theirs`);
  // Like Alpine's, this getent takes no options.
  machine.write("/usr/local/bin/getent", '#!/bin/sh\n[ "$2" != -- ] || exit 2\nexec /usr/bin/getent "$@"\n', 0o755);
  await machine.sh("echo 'Defaults secure_path=/usr/local/bin:/usr/bin:/bin' >>/etc/sudoers");
  const authorizedKeys = [key];
  const { output } = await project.apply(
    users({
      deploy: { home: "/home/deploy/" },
      fresh: { home: "/srv/fresh/", groups: ["app"], authorizedKeys: [`no-pty,command="exit 0" ${key}`, ...otherKeys] },
      nested: { home: "/srv/theirs/a/nested" },
      plain: { authorizedKeys },
      linked: { authorizedKeys },
      loose: { authorizedKeys },
    }),
  );
  expect(output).not.toContain("deploy: home");
  expect(await Promise.all(["fresh", "plain", "linked", "loose"].map(canLogIn))).toEqual([true, true, true, true]);
  expect(
    await machine.sh(`getent passwd fresh | cut -d : -f 6; id -Gn fresh; getent shadow plain | cut -d : -f 2
      readlink /home/linked/.ssh/authorized_keys; stat -c %U /srv/theirs/a/nested /srv/theirs/a/nested/.profile`),
  ).toBe("/srv/fresh\nfresh app\n*\n../keys\nnested\nnested\n");
  expect(machine.read("/home/linked/keys")).toMatch(/^# mine\n.*\nssh-ed25519 /);
});

rootTest(
  "where a key cannot work, or a home lies behind another user's link, the step fails and says why",
  async (lab) => {
    const { machine, users, key, project } = await setUp(lab);
    await machine.sh(`for user in expired open moved; do useradd -m -p '*' $user; done
    chage -E 1 expired; chmod 777 /home/open; mkdir /opt/roots; runuser -u guest -- ln -s /opt/roots /home/guest/link`);
    const authorizedKeys = [key];
    const output = await project.failToApply(
      users({
        cut: { authorizedKeys: [key.slice(0, 48)] },
        wrapped: { authorizedKeys: [key, `${key.slice(0, 48)}\n${key.slice(48)}`] },
        expired: { authorizedKeys },
        open: { authorizedKeys },
        behind: { home: "/home/guest/link/behind" },
        moved: { home: "/home/guest/link/moved" },
      }),
    );
    for (const cause of [
      "line 1 of the authorizedKeys of cut is not a whole public key",
      "line 2 of the authorizedKeys of wrapped is not a whole public key",
      "the account expired has expired",
      "anyone can write to /home/open",
      "the home of behind lies behind the link /home/guest/link",
      "the home of moved lies behind the link /home/guest/link",
    ]) {
      expect(output).toContain(cause);
    }
    expect(await machine.sh("ls /opt/roots; getent passwd cut wrapped behind moved | cut -d : -f 6")).toBe(
      "/home/moved\n",
    );
  },
);

rootTest(
  "a key file that is a FIFO is refused, and not read",
  async (lab) => {
    const { machine, users, key, project } = await setUp(lab);
    await machine.sh("runuser -u guest -- sh -ec 'cd; mkdir .ssh; mkfifo .ssh/authorized_keys'");
    expect(await project.failToApply(users({ guest: { authorizedKeys: [key] } }))).toContain(
      "/home/guest/.ssh/authorized_keys is not a regular file",
    );
  },
  90_000,
);
