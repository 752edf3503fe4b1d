import { RemotePackages, RemovalPolicy, SshClient } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { jsonOf, newStack, warningsOf } from "../support/synth";
import { deb, hostWith, rpm } from "./repository";

const sick = { healthCheck: { stableFor: "0s", inline: ["ls /opt >/run/seen", "false"], timeout: "1s" } };
const removalPolicy = RemovalPolicy.DESTROY;
const MANAGERS = {
  apt: {
    build: (name: string, needs?: string) => deb(name, { fields: needs ? [`Depends: ${needs}`] : [] }),
    install: "apt-get -y install",
    list: "dpkg-query -W -f '${db:Status-Status} ${Package}\\n' | sed -n 's/^installed //p' | xargs",
  },
  dnf: {
    build: (name: string, needs?: string) => rpm(name, needs ? [`Requires: ${needs}`] : []),
    install: "dnf -y install",
    list: "rpm -qa --qf '%{NAME}\\n' | sort | xargs",
  },
};

describe.each(["apt", "dnf"] as const)("with %s", (manager) => {
  const { build, install, list } = MANAGERS[manager];
  rootTest("a failed health check undoes the change, and a removal takes only what the step brought", async (lab) => {
    const packages = [["lib"], ["app", "lib"], ["base"], ["theirs", "base"], ["old"], ["fan", "old"], ["shared"]];
    const all = packages.map(([name, needs]) => build(name, needs));
    const { machine, steps, project } = await hostWith(lab, manager, all, { removeOrphans: true });
    await machine.sh(`${install} old fan`);

    expect(await project.failToApply(steps({ one: { install: ["app"], remove: ["old"], ...sick } }))).toContain(
      "The change is undone",
    );
    expect(machine.read("/run/seen").match(/^(app|lib|old|fan)$/gm)).toEqual(["app", "lib"]);
    expect(await machine.sh(list)).toBe("fan old\n");

    await project.apply(steps({ one: { install: ["app", "base", "old", "shared"], removalPolicy } }));
    await machine.sh(`${install} theirs`);
    // The step under the new name inherits what it still wants.
    const { output } = await project.apply(steps({ two: { install: ["shared"], removalPolicy } }));
    expect(output).toContain("old stays: this step is not known to have made it");
    expect(output).toContain("base stays, since these need it: theirs");
    expect(await machine.sh(list)).toBe("base fan lib old shared theirs\n");

    await project.destroy();
    expect(await machine.sh(`${list}; ls /var/lib/cdktf-provision/claims`)).toBe("base fan lib old theirs\n");
  });
});

rootTest("an undo brings versions back, and names one that the mirror no longer has", async (lab) => {
  const packages = ["lost", "kept"].flatMap((name) => [deb(name), deb(name, { version: "2" })]);
  const { machine, steps, project } = await hostWith(lab, "apt", [...packages, deb("new")]);
  await machine.sh("apt-get -y install lost=1 kept=1; rm /srv/repository/lost_1.deb");
  expect(await project.failToApply(steps({ all: { install: ["lost=2", "kept=2", "new"], ...sick } }))).toMatch(
    /these could not be put back: lost=1\..*The change could not be undone/,
  );
  expect([machine.read("/opt/lost"), machine.read("/opt/kept"), machine.has("/opt/new")]).toEqual([
    "2\n",
    "1\n",
    false,
  ]);
});

rootTest.on({ client: SshClient.OPENSSH })(
  "a preview names what apt would take along, and writes nothing",
  async (lab) => {
    const packages = [
      deb("lib"),
      deb("app", { fields: ["Depends: lib"] }),
      deb("old"),
      deb("fan", { fields: ["Depends: old"] }),
    ];
    const { machine, steps, project } = await hostWith(lab, "apt", packages, { preview: true });
    await machine.sh("apt-get -y install fan; rm -f /var/cache/apt/*.bin; touch /run/mark");
    const plan = await project.plan(steps({ all: { install: ["app"], remove: ["old"] } }));
    expect(plan.match(/(?<=test\/all: ).*/g)).toEqual([
      "install app",
      "remove old (not installed by this step)",
      "remove fan, which cannot stay",
      "install or upgrade with that: lib",
    ]);
    expect(
      await machine.sh("find /etc /home /var/lib/dpkg /var/lib/apt /var/cache/apt /var/log/apt -newer /run/mark"),
    ).toBe("");
  },
);

test("packages take turns on a fleet, with no warning", () => {
  const { stack, host } = newStack({ count: 2, ssh: { client: SshClient.OPENSSH } });
  new RemotePackages(stack, "tools", { host, install: ["a"], batchSize: 1, ...sick });
  expect(warningsOf(stack)).toEqual([]);
  expect(JSON.stringify(Object.values(jsonOf(stack).resource).flatMap(Object.keys))).toMatch(/tools_\w*turns/);
});
