import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fixturesOf } from "./fixtures";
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
 * Gives a host the paths that `record` left on another under release 0.3, with their owners, and a project its state. The
 * paths are relative to the root, and may be patterns.
 */
export async function restoreRecorded(
  { machine, project }: { machine: Recordable; project: Project },
  name: string,
  paths: string,
  record: () => Promise<{ machine: Recordable; project: Project }>,
) {
  const { fixture, isToRecord } = fixturesOf("0.3");
  if (isToRecord(`${name}.json`)) {
    const recorded = await record();
    writeFileSync(fixture(`${name}.tar.gz`), await recorded.machine.sh(`cd /; tar -cz ${paths} | base64`), "base64");
    writeFileSync(fixture(`${name}.json`), recorded.project.state.replaceAll(dirname(recorded.project.outdir), "/lab"));
  }
  // In pieces, since a command can hold only so much.
  for (const piece of readFileSync(fixture(`${name}.tar.gz`), "base64").match(/.{1,90000}/g)!) {
    await machine.sh(`echo ${piece} >>/run/recorded`);
  }
  await machine.sh("base64 -d /run/recorded | tar -C / -xz");
  copyFileSync(fixture(`${name}.json`), project.synth(() => undefined).stateFile);
}
