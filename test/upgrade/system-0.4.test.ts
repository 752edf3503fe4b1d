import { dockerStandIn, REGISTRY } from "../support/docker";
import { expectNothingToRun } from "../support/fixtures";
import { Guest } from "../support/guest";
import type { Lab } from "../support/lab";
import { guestTest, testWith } from "../support/needs";
import { Project } from "../support/project";
import { newScene, restoreRecorded } from "../support/recorded-host";
import { addStandIns, openPorts } from "../support/stand-ins";
import { jobs, scriptedKinds } from "./scenes-0.4";

// Today's code against the records that the new kinds of release 0.4 keep. Docker, nftables and swap are stand-ins.

const kindsTest = testWith("terraform", "sshd", "root", "Debian's packages", "the external provider").on({
  client: "openssh",
});
const RECORDS = "home/deploy/.cdktf-provision var/lib/cdktf-provision";
const KEPT_BY_KINDS = `srv/app srv/note srv/swap etc/hostname etc/hosts etc/fstab etc/cdktf-provision
  etc/cloud/cloud.cfg.d/*cdktf-provision* var/lib/cloud/scripts/per-boot/cdktf-provision*
  etc/systemd/system/cdktf-provision-* etc/systemd/system/nftables.service.d run/stand-ins run/cdktf-provision-firewall`;

async function sceneWithStandIns(lab: Lab) {
  const scene = await newScene(lab);
  await addStandIns(scene.machine);
  const { publish } = await dockerStandIn(scene.machine);
  for (const version of ["1", "2", "3"]) await publish(`web:${version}`, version);
  await scene.machine.sh(`echo unnamed >/etc/hostname; hostname unnamed
    echo 127.0.0.1 localhost unnamed >/etc/hosts; true >/etc/fstab`);
  return scene;
}

/** A host on which 0.4 has applied versions 1 and 2. */
async function recordedServer(lab: Lab) {
  const scene = await sceneWithStandIns(lab);
  const { machine, login, project } = scene;
  const record = async () => {
    const earlier = await sceneWithStandIns(lab);
    for (const version of [1, 2]) await earlier.project.apply(scriptedKinds(earlier.login, REGISTRY, version));
    return earlier;
  };
  await restoreRecorded(scene, "scripted-kinds", `${RECORDS} ${KEPT_BY_KINDS.replaceAll("\n", "")}`, record, "0.4");
  // What the kernel kept.
  await machine.sh("hostname -F /etc/hostname; echo /srv/swap file 0 0 -2 >>/run/swaps");

  const look = async (script: string) => (await machine.sh(`{ ${script}; } 2>/dev/null | xargs`)).trim();
  const found = async () => ({
    name: await look("hostname"),
    swap: await look("for file in $(grep -o '^/[^ ]*' /run/swaps); do echo $(($(stat -c %s $file) >> 20)); done"),
    ports: openPorts(machine),
    release: await look("cat /srv/app/current/built"),
    container: await look("docker exec shop-web-1 cat /www/version"),
    note: await look("cat /srv/note"),
  });
  expect(await found()).toEqual(foundOn(2));
  return { project, look, found, version: (number: number) => scriptedKinds(login, REGISTRY, number) };
}

function foundOn(version: number) {
  const same = `${version}`;
  return { name: `web-${version}`, swap: same, ports: `800${version}`, release: same, container: same, note: same };
}

kindsTest("the kinds of 0.4 that are one script show no drift, and are removed by their records", async (lab) => {
  const { project, look, found, version } = await recordedServer(lab);
  const plan = await project.plan(version(2));
  expectNothingToRun(plan);
  expect(plan).not.toContain("Warning");

  await project.apply(version(0));
  expect(await found()).toEqual({ name: "unnamed", swap: "", ports: "", release: "", container: "", note: "" });
  expect(await look("cat /etc/fstab /etc/hosts /srv/app/shared/data/builds")).toBe("127.0.0.1 localhost unnamed 1 2");
});

kindsTest.soak(
  "a bad change goes back to what 0.4 made, and a release that it kept is not built again",
  async (lab) => {
    const { project, look, found, version } = await recordedServer(lab);
    expect(await project.failToApply(version(3))).toContain("healthCheck failed");
    expect(await found()).toEqual(foundOn(2));

    await project.apply(version(1));
    expect([await found(), await look("cat /srv/app/shared/data/builds")]).toEqual([foundOn(1), "1 2 3"]);
    expect(await project.plan()).toContain("No changes");
  },
);

guestTest(
  "the scheduled and the unmanaged job of 0.4 show no drift, and are removed",
  async (lab) => {
    const start = async () => ({ machine: await Guest.start(lab), project: new Project(lab) });
    const scene = await start();
    const { machine, project } = scene;
    const record = async () => {
      const earlier = await start();
      await earlier.project.apply(jobs(earlier.machine.props, true));
      return earlier;
    };
    await restoreRecorded(
      scene,
      "jobs",
      `${RECORDS} etc/systemd/system/backup.* etc/systemd/system/job.*`,
      record,
      "0.4",
    );
    await machine.sh("systemctl daemon-reload; systemctl enable --now backup.timer");
    const found = () =>
      machine.sh(
        "cd /etc/systemd/system; { ls | grep -E '^(backup|job)[.]' || :; systemctl is-active backup.timer || :; } | xargs",
      );
    expect(await found()).toBe("backup.service backup.service.env backup.timer job.service job.service.env active\n");

    const plan = await project.plan(jobs(machine.props, true));
    expectNothingToRun(plan);
    expect(plan).not.toContain("Warning");

    await project.apply(jobs(machine.props, false));
    expect(await found()).toBe("inactive\n");
  },
  900_000,
);
