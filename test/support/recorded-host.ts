import { copyFileSync, writeFileSync } from "node:fs";
import { fixturesOf } from "./fixtures";
import type { Lab } from "./lab";
import { Project } from "./project";
import { ThrowawayHost } from "./throwaway-host";

async function newScene(lab: Lab) {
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
