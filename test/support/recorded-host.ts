import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { fixturesOf, recordState, refuseLocalTraces } from "./fixtures";
import type { Lab } from "./lab";
import { Project } from "./project";
import { ThrowawayHost } from "./throwaway-host";

export async function newScene(lab: Lab) {
  const machine = await ThrowawayHost.start(lab);
  return { machine, login: (await machine.startSshd())("deploy"), project: new Project(lab) };
}

export type RecordedScene = Awaited<ReturnType<typeof newScene>>;

/** A new host with the homes that `record` left under a release, and a project with its state. */
export async function recordedHost(
  lab: Lab,
  name: string,
  record: (scene: RecordedScene) => Promise<unknown>,
  release = "0.2",
) {
  const { fixture, isToRecord } = fixturesOf(release);
  if (isToRecord(`${name}.json`)) {
    const scene = await newScene(lab);
    await record(scene);
    await scene.machine.sh(`cd /home; rm -f */log
      tar --exclude='.bash*' --exclude=.profile --owner=0 --group=0 -czf /run/homes.tar.gz deploy guest`);
    copyFileSync(scene.machine.path("/run/homes.tar.gz"), fixture(`${name}.tar.gz`));
    // Only a data source holds the lab's path, and each plan reads that again.
    writeFileSync(fixture(`${name}.json`), scene.project.state.replaceAll(lab.folder, "/lab"));
  }
  const scene = await newScene(lab);
  copyFileSync(fixture(`${name}.tar.gz`), scene.machine.path("/run/homes.tar.gz"));
  await scene.machine.sh(
    "cd /home; tar -xzf /run/homes.tar.gz; for user in deploy guest; do chown -hR $user: $user; done",
  );
  copyFileSync(fixture(`${name}.json`), scene.project.synth(() => undefined).stateFile);
  return scene;
}

/** A host of either sort, as far as a recording needs it. */
interface Recordable {
  sh(script: string): Promise<string>;
}

/**
 * Gives a host the paths that `record` left on another under a release, with their owners, and a project its state. The
 * paths are relative to the root, and may be patterns.
 */
export async function restoreRecorded(
  { machine, project }: { machine: Recordable; project: Project },
  name: string,
  paths: string,
  record: () => Promise<{ machine: Recordable; project: Project }>,
  release = "0.3",
) {
  const { fixture, isToRecord } = fixturesOf(release);
  if (isToRecord(`${name}.json`)) {
    const recorded = await record();
    const archive = Buffer.from(await recorded.machine.sh(`cd /; tar -cz ${paths} | base64`), "base64");
    refuseLocalTraces(gunzipSync(archive).toString("latin1"), recorded.project);
    recordState(recorded.project, fixture(`${name}.json`));
    writeFileSync(fixture(`${name}.tar.gz`), archive);
  }
  // In pieces, since a command can hold only so much.
  for (const piece of readFileSync(fixture(`${name}.tar.gz`), "base64").match(/.{1,90000}/g)!) {
    await machine.sh(`echo ${piece} >>/run/recorded`);
  }
  await machine.sh("base64 -d /run/recorded | tar -C / -xz");
  copyFileSync(fixture(`${name}.json`), project.synth(() => undefined).stateFile);
}

export const HOMES = "--exclude='.bash*' --exclude=.profile --exclude=log home/deploy home/guest";

/** A new host with what `record` left under a release, and an empty `log` in each home. `read` gives the lines of files in /home. */
export async function recordedLogins(
  lab: Lab,
  release: string,
  name: string,
  record: (scene: RecordedScene) => Promise<unknown>,
  paths = HOMES,
) {
  const scene = await newScene(lab);
  const recordAnother = async () => {
    const earlier = await withLogs(await newScene(lab));
    await record(earlier);
    return earlier;
  };
  await restoreRecorded(scene, name, paths, recordAnother, release);
  const read = async (files: string) => (await scene.machine.sh(`cd /home; cat ${files}`)).split("\n").slice(0, -1);
  return { ...(await withLogs(scene)), read };
}

async function withLogs(scene: RecordedScene) {
  await scene.machine.sh("for user in deploy guest; do install -o $user /dev/null /home/$user/log; done");
  return scene;
}
