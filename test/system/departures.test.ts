import { readFileSync } from "node:fs";
import { TerraformVariable } from "cdktf";
import { Edit, RemoteCommand, RemoteFiles, RemoteSequence, RemoteUser, RemovalPolicy, SshHost } from "cdktf-provision";
import { Members } from "../support/members";
import { on } from "../support/mistakes";
import { rootTest } from "../support/needs";
import { newScene } from "../support/recorded-host";
import { ThrowawayHost } from "../support/throwaway-host";

// Who can log in, and who owns a home.

const ACCESS = "id -Gn alice; grep -c ^ssh- ~alice/.ssh/authorized_keys || :; grep -c ^alice /etc/rules || :";
const [GIVEN, REVOKED] = ["alice ops\n1\n1\n", "alice\n0\n0\n"];
const user = (props) => (stack, host) => new RemoteUser(stack, props.name, { host, ...props });

async function setUp(lab, { inSequence = true, removeOrphans = false }) {
  const { machine, login, project } = await newScene(lab);
  await machine.sh("groupadd ops; touch /etc/rules");
  const authorizedKeys = [readFileSync(`${await lab.newKey()}.pub`, "utf8")];
  const program =
    (id?: string, props = {}, ofUser = {}) =>
    (stack) => {
      const box = new SshHost(stack, "box", { ...login, removeOrphans });
      const healthCheck = { inline: ["test ! -e /run/sick"], timeout: "1ms", stableFor: "0s" };
      const host = inSequence ? new RemoteSequence(stack, "all", { host: box, sudo: true, healthCheck }) : box;
      new RemoteCommand(stack, "stays", { host, inline: ["true"] });
      if (!id) return;
      new RemoteUser(stack, id, {
        host,
        sudo: true,
        name: "alice",
        groups: ["ops"],
        authorizedKeys,
        ...props,
        ...ofUser,
      });
      new RemoteFiles(stack, `${id}-rule`, {
        host,
        sudo: true,
        edits: { "/etc/rules": [Edit.line("alice may")] },
        ...props,
      });
    };
  await project.apply(program("alice"));
  expect(await machine.sh(ACCESS)).toBe(GIVEN);
  return { machine, project, program };
}

for (const [place, options] of [
  ["its sequence", {}],
  ["a host with removeOrphans", { inSequence: false, removeOrphans: true }],
  ["a sequence with removeOrphans", { removeOrphans: true }],
] as const) {
  rootTest.onEach("shell")(
    `a user who leaves ${place} loses keys, groups and rules, and one who is renamed does not`,
    async (lab) => {
      const { machine, project, program } = await setUp(lab, options);
      await project.apply(program("renamed"));
      expect(await machine.sh(ACCESS)).toBe(GIVEN);
      await project.apply(program());
      expect([await machine.sh(ACCESS), await project.plan()]).toEqual([
        REVOKED,
        expect.stringContaining("No changes"),
      ]);
      await project.apply(program("alice"));
      expect(await machine.sh(ACCESS)).toBe(GIVEN);
    },
  );
}

rootTest("a departure is undone with a run that fails, and RETAIN keeps the access", async (lab) => {
  const { machine, project, program } = await setUp(lab, {});
  await machine.sh("touch /run/sick");
  await project.failToApply(program());
  expect(await machine.sh(`rm /run/sick; ${ACCESS}`)).toBe(GIVEN);
  await project.apply(program("alice", { removalPolicy: RemovalPolicy.RETAIN }));
  await project.apply(program());
  expect(await machine.sh(ACCESS)).toBe(GIVEN);
});

rootTest.onEach("shell")("an id that still owns a home is given only to the user who comes back to it", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const members = new Members(machine);
  await members.apply(user({ name: "alice" }));
  const uid = await machine.sh("id -u alice");
  await members.apply(user({ name: "alice", absent: true }));
  expect(await members.fail(user({ name: "bob", uid: Number(uid) }))).toContain("which still owns /home/alice");
  await members.apply(user({ name: "bob" }));
  expect(await machine.sh("stat -c %U:%G /home/alice")).toBe("UNKNOWN:UNKNOWN\n");
  await members.apply(user({ name: "alice" }));
  expect(await machine.sh("id -u alice")).toBe(uid);
});

rootTest("keys that sshd would not read fail the step, in whatever case it prints its settings", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const authorizedKeys = [readFileSync(`${await lab.newKey()}.pub`, "utf8")];
  for (const keyword of ["authorizedkeysfile", "AuthorizedKeysFile"]) {
    machine.write("/usr/sbin/sshd", `#!/bin/sh\necho ${keyword} /etc/keys/%u\n`, 0o755);
    expect(await new Members(machine).fail(user({ name: "alice", authorizedKeys }))).toContain("sshd does not read");
  }
});

rootTest("a group with a space in its name, from a variable, is not taken for two", async (lab) => {
  const { machine, login, project } = await newScene(lab);
  await machine.sh("groupadd web; groupadd admins");
  const failure = await project.failToApply((stack) => {
    const groups = [new TerraformVariable(stack, "group", { default: "web admins" }).stringValue];
    user({ name: "guest", sudo: true, groups })(stack, new SshHost(stack, "box", login));
  });
  expect([failure, await machine.sh("id -Gn guest")]).toEqual([expect.stringContaining("has a space"), "guest\n"]);
});

test("a key in UTF-16, or with a no-break space, is refused with that cause", () => {
  const withKey = (key: string) => () => on(RemoteUser)({ name: "alice", authorizedKeys: [key] });
  expect(withKey(Buffer.from("ssh-ed25519 AAAA", "utf16le").toString())).toThrow("UTF-16");
  expect(withKey("ssh-ed25519\u00a0AAAA")).toThrow("no-break space");
});

rootTest("a password goes each time that its user leaves, or the step names another", async (lab) => {
  const { machine, project, program } = await setUp(lab, {});
  const passwordHash = (await machine.sh("openssl passwd -6 secret")).trim();
  const password = async (name: string) => (await machine.sh(`getent shadow ${name} | cut -d : -f 2`)).trim();
  for (const name of ["alice", "alice", "bob"]) {
    await project.apply(program("alice", {}, { passwordHash }));
    expect(await password("alice")).toBe(passwordHash);
    const { output } = await project.apply(name === "bob" ? program("alice", {}, { name }) : program());
    expect([await password("alice"), output]).toEqual(["*", expect.stringContaining("==> test/alice\n")]);
  }
});

rootTest("a change of keys that fails its check counts as undone", async (lab) => {
  const members = new Members(await ThrowawayHost.start(lab));
  const [first, second] = [await lab.newKey(), await lab.newKey()].map((key) => readFileSync(`${key}.pub`, "utf8"));
  await members.apply(user({ name: "alice", authorizedKeys: [first] }));
  const healthCheck = { inline: ["false"], timeout: "1ms" };
  for (const authorizedKeys of [[second], [first, second], []]) {
    expect(await members.fail(user({ name: "alice", authorizedKeys, healthCheck }))).toContain("The change is undone");
  }
});
