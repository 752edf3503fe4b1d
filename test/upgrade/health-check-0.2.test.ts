import { SshClient } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { recordedHost, type RecordedScene } from "../support/recorded-host";
import { checkedSet } from "./scenes-0.2";

async function killInHealthCheck({ machine, login, project }: RecordedScene) {
  await machine.sh("su deploy -c 'echo theirs >~/hosts'");
  await project.apply(checkedSet(login, 1));
  machine.write("/run/hold", "");
  const apply = await project.synth(checkedSet(login, 2)).start("apply", "-auto-approve");
  await apply.printed(/\): holding/);
  // The holders of the lock are the installer and its login shell.
  await machine.sh("kill -9 $(ls /home/deploy/.cdktf-provision/locks | sed 's/files.//; s/-.*//'); rm /run/hold");
  expect((await apply.done).ok).toBe(false);
}

const found = "cd /home/deploy; { ls conf; cat conf/main; echo; cat conf/link; echo; grep -v '^#' hosts; } | xargs";
const filesOf = (version: number) => `link main only-in-${version} ${version} ${version} theirs ${version}\n`;

for (const [next, version, client] of [
  ["reverted", 1, SshClient.BUILT_IN],
  ["finished", 2, SshClient.OPENSSH],
] as const) {
  rootTest.on({ client })(`a change that was killed in 0.2's health check is undone, then ${next}`, async (lab) => {
    const { machine, login, project } = await recordedHost(lab, "killed-in-health-check", killInHealthCheck);
    expect(await machine.sh(found)).toBe(filesOf(2));

    expect((await project.apply(checkedSet(login, version))).output).toContain("undoing an interrupted run");
    expect(await machine.sh(found)).toBe(filesOf(version));
    expect(machine.read("/home/deploy/log")).toMatch(new RegExp(`^changed to ${version}\n(healthy\n)+$`));
    expect(await project.plan()).toContain("No changes");
  });
}
