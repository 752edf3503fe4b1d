import { SshClient } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { recordedHost, type RecordedScene } from "../support/recorded-host";
import { rollingFleet } from "./scenes-0.2";

const fleetTest = rootTest.on({ client: SshClient.OPENSSH });

async function breakFirstMachine({ machine, login, project }: RecordedScene) {
  await machine.sh("install -m 666 /dev/null /tmp/log");
  await project.apply(rollingFleet(login, 1));
  machine.write("/run/broken", "");
  expect(await project.failToApply(rollingFleet(login, 2))).toContain("failed: 0 waiting, and untouched: 1");
}

for (const [title, version] of [
  ["the turns that 0.2 left broken and waiting are taken, with the jobs that it left", 2],
  ["a later change runs in place of the turns that 0.2 left broken and waiting", 3],
] as const) {
  fleetTest(title, async (lab) => {
    const { machine, login, project } = await recordedHost(lab, "turns", breakFirstMachine);
    await machine.sh("install -m 666 /dev/null /tmp/log");
    const holders = (name: string) =>
      machine.sh(`cd /home; find */.cdktf-provision/turns -name ${name} | cut -d / -f 1 | xargs`);
    expect([await holders("broken"), await holders("commands"), await holders("install.sh")]).toEqual([
      "deploy deploy\n",
      "deploy deploy guest guest\n",
      "deploy guest\n",
    ]);

    const { created } = await project.apply(rollingFleet(login, version));
    // These are the resources that leave a job on each machine.
    expect(created.filter((name) => /^(command_run|set_after_files)\[/.test(name))).toHaveLength(version === 2 ? 0 : 4);
    for (const step of ["command", "set"]) {
      expect(await machine.sh(`grep ^${step} /tmp/log`)).toBe(`${step} ${version} deploy\n${step} ${version} guest\n`);
    }
    // A job of 0.2 names no sender. It could be another state's, so one that is not taken stays, and never runs here.
    const left = version === 2 ? "\n" : "deploy deploy guest guest\n";
    expect([await holders("broken"), await holders("commands"), await holders("sender")]).toEqual(["\n", left, "\n"]);
    expect(await project.plan()).toContain("No changes");
  });
}
