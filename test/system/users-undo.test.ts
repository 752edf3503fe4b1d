import { readFileSync } from "node:fs";
import { RemoteFiles, RemoteUser, RemovalPolicy, SshClient, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

async function setUp(lab: Lab, hostProps: object) {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await machine.sh("groupadd one; groupadd two; groupadd fresh; useradd -m -s /bin/sh -G two found");
  const [key, otherKey] = [await lab.newKey(), await lab.newKey()].map((path) => readFileSync(`${path}.pub`, "utf8"));
  const users = (all: Record<string, object>) => (stack) => {
    const host = new SshHost(stack, "box", { ...as("deploy"), ...hostProps });
    for (const [name, props] of Object.entries(all)) new RemoteUser(stack, name, { host, sudo: true, name, ...props });
    return host;
  };
  const facts = () =>
    machine.sh(`cat /etc/passwd; cut -d : -f 1,2 /etc/shadow; cut -d : -f 1,3 /etc/group | sort; ls /home /srv
      for user in found fresh; do id $user 2>&1 || :; done
      find /home /srv -name authorized_keys -exec cat {} +`);
  return { machine, users, facts, key, otherKey, project: new Project(lab) };
}

rootTest.onEach("shell")("a failed health check undoes a user, and a removal takes what the step made", async (lab) => {
  const { machine, users, facts, key, otherKey, project } = await setUp(lab, { removeOrphans: true });
  const sick = (name: string) => ({
    healthCheck: {
      stableFor: "0s",
      inline: [`(id -Gn ${name}; cat ~${name}/.ssh/authorized_keys) >/run/${name}`, "false"],
      timeout: "1s",
    },
  });
  const wanted = { groups: ["one"], authorizedKeys: [key], removalPolicy: RemovalPolicy.DESTROY };
  const changed = { groups: ["guest"], authorizedKeys: [otherKey], shell: "/bin/bash" };

  const atFirst = await facts();
  await project.failToApply(
    users({ found: { ...changed, home: "/srv/found", ...sick("found") }, fresh: { ...changed, ...sick("fresh") } }),
  );
  for (const name of ["found", "fresh"]) expect(machine.read(`/run/${name}`)).toMatch(/guest.*ssh-ed25519/s);
  expect(await facts()).toBe(atFirst);

  await project.apply(users({ found: { ...wanted, groups: ["one", "two"] }, fresh: wanted }));
  const settled = await facts();
  // A move does not meet its own old shell.
  const moved = { name: "found", movedFrom: "found", ...wanted, groups: ["one", "two"] };
  await project.failToApply(users({ moved: { ...moved, ...changed, ...sick("found") }, fresh: wanted }));
  expect(machine.read("/run/found")).not.toMatch(/ one/);
  expect(await facts()).toBe(settled);

  const renamed = await project.apply(users({ moved, renamed: { name: "fresh", ...wanted } }));
  expect(renamed.output).toContain("the user fresh stays, since test/renamed wants it");
  expect(await facts()).toBe(settled);

  const { output } = await project.apply(users({ moved, renamed: { name: "newer", ...wanted } }));
  expect(output).toContain("the account fresh, which this step made, stays without its keys, groups and password");

  expect(await project.destroy()).toContain("the user found stays: this step is not known to have made it");
  expect(
    await machine.sh(`id -Gn found; getent passwd newer || :; getent passwd fresh || ls -d /home/fresh; getent group fresh | cut -d : -f 1
      cat /home/f*/.ssh/authorized_keys; ls /var/lib/cdktf-provision/claims`),
  ).toBe("found two\n/home/fresh\nfresh\n");
});

rootTest.on({ client: SshClient.OPENSSH })("a plan names what a user lacks, before and after an apply", async (lab) => {
  const { machine, users, facts, key, otherKey, project } = await setUp(lab, { preview: true });
  const wanted = { groups: ["later"], shell: "/bin/bash", authorizedKeys: [key], detectDrift: true };
  const build = (more: string) => (stack) => {
    const asRoot = {
      host: users({ found: wanted, more: { name: "found", authorizedKeys: [more] } })(stack),
      sudo: true,
    };
    const owner = new RemoteUser(stack, "new", { ...asRoot, name: "new" }).name;
    new RemoteFiles(stack, "set", { ...asRoot, directories: { "/opt/new": { owner } } });
  };
  const atFirst = await facts();
  const plan = (await project.plan(build(key))).replace(/\s+/g, " ");
  expect(plan).toContain("change the shell of found (not made by the library) from /bin/sh to /bin/bash");
  expect(plan).toContain("add found (not made by the library) to the group later, after later exists");
  expect(plan).toContain("change the keys of found in /home/found/.ssh/authorized_keys");
  expect(plan).toMatch(/test\/set: create [^:]*\/opt\/new/);
  expect([plan.includes(key.split(" ")[1]), await facts(), machine.has("/var/lib/cdktf-provision")]).toEqual([
    false,
    atFirst,
    false,
  ]);

  await machine.sh("groupadd later");
  await project.apply();
  // The job that the first step has left on the host does not know of this key.
  await project.apply(build(otherKey));
  expect(await project.plan()).toContain("No changes");

  const settled = await facts();
  await machine.sh("gpasswd -d found later; sed -i 2d /home/found/.ssh/authorized_keys");
  expect((await project.apply()).output).toMatch(/found is not in the group later.*the keys of found differ/s);
  expect((await facts()).split("\n").sort()).toEqual(settled.split("\n").sort());
});
