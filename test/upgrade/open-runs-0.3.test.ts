import { rootTest } from "../support/needs";
import { freePort, until } from "../support/process";
import { HOMES, recordedLogins, type RecordedScene } from "../support/recorded-host";
import { confirmed, lenientFleet, loneSteps, removables } from "./scenes-0.3";

// Today's code against the work that release 0.3 left for later.

const upgradeTest = rootTest.on({ client: "openssh" });

/** Ends all that works in the login folder. It is stopped first, so that no part sees another end. */
const killLogins = ({ machine }: RecordedScene) =>
  machine.sh(`ids=$(find /proc/[0-9]*/cwd -maxdepth 0 -lname '/home/deploy*' 2>/dev/null | cut -d / -f 3)
    kill -STOP $ids || :; kill -KILL $ids || :`);

async function killLoneSteps(scene: RecordedScene) {
  const { machine, login, project } = scene;
  await project.apply(loneSteps(login, 1));
  machine.write("/run/hold", "");
  const apply = await project.synth(loneSteps(login, 2)).start("apply", "-auto-approve");
  for (const step of ["own", "set", "command"]) await apply.printed(new RegExp(`holding ${step}`));
  await killLogins(scene);
  expect((await apply.done).ok).toBe(false);
}

for (const [next, version, log] of [
  ["reverted", 1, ["command 1", "reload 1", "undo command 2", "undo own 2"]],
  ["finished", 2, ["apply own 2", "command 2", "reload 2", "undo command 2", "undo own 2"]],
] as const) {
  upgradeTest(`lone steps that 0.3 left killed are ${next}`, async (lab) => {
    const { login, project, read } = await recordedLogins(lab, "0.3", "killed-lone-steps", killLoneSteps);
    expect(await read("deploy/own deploy/conf")).toEqual(["2", "2"]);
    await project.apply(loneSteps(login, version));
    expect(await read("deploy/own deploy/conf")).toEqual([`${version}`, `${version}`]);
    expect((await read("deploy/log")).sort()).toEqual(log);
    expect(await project.plan()).toContain("No changes");
  });
}

const ALL = ["lone", "guests", "member"];

for (const way of ["leave the code", "are destroyed"]) {
  upgradeTest(`the remove that 0.3 kept runs when its steps ${way}`, async (lab) => {
    const { machine, login, project, read } = await recordedLogins(
      lab,
      "0.3",
      "kept-remove",
      ({ login, project }) => project.apply(removables(login, ALL)),
      `${HOMES} var/lib/cdktf-provision`,
    );
    const present = () => ["deploy/lone", "guest/guests", "deploy/member"].filter((it) => machine.has(`/home/${it}`));
    await project.apply(removables(login, ALL));
    expect([present().length, await read("deploy/log guest/log")]).toEqual([3, []]);

    await (way === "are destroyed" ? project.destroy() : project.apply(removables(login, [])));
    expect([present(), (await read("deploy/log guest/log")).sort()]).toEqual([
      [],
      ["remove guests 1", "remove lone 1", "remove member 1"],
    ]);
  });
}

async function killWhileAwaitingALogin(scene: RecordedScene) {
  const { machine, login, project } = scene;
  await project.apply(confirmed(login, 1));
  machine.write("/run/hold", "");
  const apply = await project.synth(confirmed(login, 2)).start("apply", "-auto-approve");
  await apply.printed(/holding set/);
  await machine.sh("true >/etc/test/authorized_keys; rm /run/hold");
  await until(() => machine.sh("find /home/deploy -name awaiting"), "the run to wait");
  apply.signal("SIGINT");
  expect((await apply.done).ok).toBe(false);
  await killLogins(scene);
}

for (const [next, version, log] of [
  ["reverted", 1, ["undo own 2", "reload 1", "enable"]],
  ["finished", 2, ["undo own 2", "reload 1", "drain", "apply own 2", "reload 2", "enable"]],
] as const) {
  upgradeTest(`a run that 0.3 left waiting for a new login is ${next}`, async (lab) => {
    const { machine, login, project, read } = await recordedLogins(
      lab,
      "0.3",
      "awaiting-login",
      killWhileAwaitingALogin,
    );
    expect(await machine.sh("find /home/deploy -name awaiting | wc -l")).toBe("1\n");
    expect(await read("deploy/own deploy/conf")).toEqual(["2", "2"]);
    await project.apply(confirmed(login, version));
    expect(await read("deploy/own deploy/conf deploy/log")).toEqual([`${version}`, `${version}`, ...log]);
    expect(await project.plan()).toContain("No changes");
  });
}

async function passOverTheSecond({ login, project }: RecordedScene) {
  await project.apply(lenientFleet(login, 1));
  expect(await project.failToApply(lenientFleet(login, 2, await freePort()))).toContain("done: 0 not answering: 1");
}

upgradeTest("a machine that 0.3 passed over catches up, and the other is left alone", async (lab) => {
  const { login, project, read } = await recordedLogins(lab, "0.3", "passed-over", passOverTheSecond);
  expect(await read("deploy/own guest/own")).toEqual(["2", "1"]);
  await project.apply(lenientFleet(login, 2));
  expect(await read("deploy/own guest/own deploy/log")).toEqual(["2", "2"]);
  expect(await read("guest/log")).toEqual(["drain", "apply own 2", "enable"]);
  expect(await project.plan()).toContain("No changes");
});
