import { TerraformVariable } from "cdktf";
import { RemoteGroup, RemoteSequence, RemoteUser, RemovalPolicy, SshClient, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

rootTest.quick("a user waits for its group", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  await new Project(lab).apply((stack) => {
    const asRoot = { host: new SshHost(stack, "box", as("deploy")), sudo: true };
    const ops = new RemoteGroup(stack, "ops", { ...asRoot, name: "ops", gid: 2000 });
    new RemoteUser(stack, "ada", { ...asRoot, name: "ada", uid: 2001, primaryGroup: ops.name });
  });
  expect(await machine.sh("id ada")).toBe("uid=2001(ada) gid=2000(ops) groups=2000(ops)\n");
});

rootTest.on({ client: SshClient.OPENSSH, shell: "busybox" })(
  "groups are previewed, undone, repaired, and removed if they were made and are unused",
  async (lab) => {
    const machine = await ThrowawayHost.start(lab);
    const as = await machine.startSshd();
    await machine.sh("groupadd -g 3000 found; groupadd -g 3100 shared");
    const project = new Project(lab).setVariables({ gid: 3101 });
    const groups = () => machine.sh("awk -F : '$3 >= 2000 && $3 < 4000 { print $1, $3 }' /etc/group | sort");
    const build = (all: Record<string, object>) => (stack) => {
      const host = new SshHost(stack, "box", { ...as("deploy"), preview: true, removeOrphans: true });
      const common = { host, sudo: true, removalPolicy: RemovalPolicy.DESTROY };
      const made = Object.entries(all).map(
        ([name, props]) => new RemoteGroup(stack, name, { ...common, name, ...props }),
      );
      return { common, made, gid: new TerraformVariable(stack, "gid", { type: "number" }).numberValue };
    };

    const healthCheck = { stableFor: "0s", inline: ["cat /etc/group >>/run/seen", "false"], timeout: "1s" };
    const plan = await project.plan((stack) => {
      const { common, made, gid } = build({
        ops: { gid: 2000, healthCheck },
        found: { gid: 3001, healthCheck },
        taken: { gid: 0 },
        shared: { gid: 3100 },
      })(stack);
      new RemoteGroup(stack, "rival", { ...common, name: "shared", gid });
      new RemoteUser(stack, "ada", { ...common, name: "ada", primaryGroup: made[0].name });
    });
    const output = plan.replace(/\s+/g, " ") + (await project.failToApply());
    expect(output).toContain("change the id of the group found (not made by the library) from 3000 to 3001");
    expect(output).toContain("create the user ada, after ops exists");
    expect(output).toContain("the group taken cannot have the id 0, which is that of root");
    expect(output).toContain("this would give the group shared the id 3101, against what test/shared wants");
    expect(machine.read("/run/seen")).toMatch(/^(?=.*ops:x:2000)(?=.*found:x:3001)/s);
    expect(await groups()).toBe("found 3000\nshared 3100\n");

    const all = { ops: { gid: 2000, detectDrift: true }, found: {}, used: { gid: 2001 }, low: { system: true } };
    await project.apply((stack) => {
      const { common } = build(all)(stack);
      const own = new RemoteUser(stack, "user", { ...common, name: "own", uid: 2002 });
      new RemoteGroup(stack, "own", { ...common, name: "own", dependsOn: [own] });
    });
    expect(Number(await machine.sh("getent group low | cut -d : -f 3"))).toBeLessThan(1000);

    await machine.sh("groupdel ops; usermod -a -G used guest");
    expect((await project.apply(build({ ...all, own: {} }))).output).toContain("the group ops is missing");
    expect(await machine.sh("getent passwd own || :")).toBe("");
    expect(await groups()).toBe("found 3000\nops 2000\nown 2002\nshared 3100\nused 2001\n");

    expect(await project.destroy()).toContain("the group used stays, since guest uses it");
    expect(await groups()).toBe("found 3000\nshared 3100\nused 2001\n");
  },
);

rootTest("a sequence makes a group and its user, and undoes both with a user that it deleted", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  const accounts = () => machine.sh("cd /etc; sort passwd shadow group");
  const atFirst = await accounts();
  await new Project(lab).failToApply((stack) => {
    const host = new RemoteSequence(stack, "all", {
      host: new SshHost(stack, "box", as("deploy")),
      sudo: true,
      healthCheck: {
        stableFor: "0s",
        inline: ["(id ada; getent passwd guest || :) >/run/seen", "false"],
        timeout: "1s",
      },
    });
    const ops = new RemoteGroup(stack, "ops", { host, name: "ops", gid: 2000 });
    new RemoteUser(stack, "ada", { host, name: "ada", uid: 2001, primaryGroup: ops.name, groups: [ops.name] });
    new RemoteUser(stack, "guest", { host, name: "guest", absent: true });
  });
  expect([machine.read("/run/seen"), await accounts()]).toEqual([
    "uid=2001(ada) gid=2000(ops) groups=2000(ops)\n",
    atFirst,
  ]);
});
