import { SshClient } from "cdktf-provision";
import { expectNothingToRun } from "../support/fixtures";
import { testWith } from "../support/needs";
import { recordedHost, type RecordedScene } from "../support/recorded-host";
import { watchedSets } from "./scenes-0.2";

const needs = ["terraform", "sshd", "root", "Debian's packages", "the external provider"];
const driftTest = testWith(...needs).on({ client: SshClient.OPENSSH });

async function install({ machine, login, project }: RecordedScene) {
  await machine.sh("su deploy -c 'echo theirs >~/hosts'");
  await project.apply(watchedSets(login));
}

async function driftAndRepair({ machine, project }: RecordedScene) {
  await machine.sh(`cd /home/deploy; rm -f log
    su deploy -c 'for set in bundle per-file; do echo by hand >$set/file; touch $set/data/stray; done'`);
  const { output } = await project.apply();
  for (const set of ["bundle", "per-file"]) expect(output).toContain(`/home/deploy/${set}/file: edited`);
  expect(await machine.sh("cd /home/deploy; cat */file; find . -name stray ! -path './.*'; sort log")).toBe(
    "oursoursbundle\nper-file\n",
  );
}

for (const [name, past, record] of [
  ["drift-clean", "never drifted", install],
  ["drift-repaired", "were repaired", (scene) => install(scene).then(() => driftAndRepair(scene))],
] as const) {
  driftTest(`sets that ${past} under 0.2 plan no change, and new drift is repaired`, async (lab) => {
    const scene = await recordedHost(lab, name, record);
    const expectEmptyPlan = async () => {
      const plan = (await scene.project.plan(watchedSets(scene.login))).replace(/\s+/g, " ");
      expectNothingToRun(plan);
      expect(plan).not.toContain("could not be checked");
    };
    await expectEmptyPlan();
    await driftAndRepair(scene);
    await expectEmptyPlan();
  });
}
