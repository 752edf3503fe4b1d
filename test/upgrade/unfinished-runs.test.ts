import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import type { Lab } from "../support/lab";
import { rootTest } from "../support/needs";
import { run } from "../support/process";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";
import { ROOT } from "../support/tools";

// Applies that release 0.1 left unfinished. The fixtures were made by this file, with RECORD=1, at that release.

const HOME = "/home/deploy";

/** Gives the host and the state that `record` left. */
async function restore(lab: Lab, name: string, record: (scene: Scene) => Promise<unknown>) {
  const machine = await ThrowawayHost.start(lab);
  const login = (await machine.startSshd(["SetEnv PATH=/opt/first:/usr/bin:/bin"]))("deploy");
  const version =
    (n: number, validate = "true") =>
    (stack) => {
      const file = { content: Content.text(`${n}`), onChange: ["test ! -e /run/broken", "echo changed >>log"] };
      new RemoteFiles(stack, "set", {
        host: new SshHost(stack, "box", login),
        files: { [`${HOME}/first/a`]: file, [`${HOME}/second/b`]: file, [`${HOME}/first/only-in-${n}`]: file },
        validate: [validate],
      });
    };
  const scene = { machine, project: new Project(lab).synth(version(1)), version };
  const [state, home] = ["json", "tar.gz"].map((type) => join(ROOT, "test/fixtures/release-0.1", `${name}.${type}`));
  if (process.env.RECORD === "1" && !existsSync(state)) {
    await scene.project.apply();
    await record(scene);
    copyFileSync(scene.project.stateFile, state);
    const options = ["--exclude=./.bash*", "--exclude=./.profile", "--owner=0", "--group=0"];
    await run("tar", ["-C", machine.path(HOME), ...options, "-czf", home, "."]);
  }
  copyFileSync(state, scene.project.stateFile);
  copyFileSync(home, machine.path("/run/home.tar.gz"));
  await machine.sh(
    `rm -f /opt/first/mv /run/broken; cd ${HOME}; tar -xzf /run/home.tar.gz; true >log; chown -hR deploy: .`,
  );
  return scene;
}

interface Scene {
  machine: ThrowawayHost;
  project: Project;
  version: (n: number, validate?: string) => (stack) => void;
}

const filesOn = (machine: ThrowawayHost) => machine.sh(`cd ${HOME}; grep -r '' first second | sort | xargs`);

rootTest("a swap that release 0.1 left half done is undone, and then done", async (lab) => {
  const { machine, project, version } = await restore(lab, "mid-swap", ({ machine, project, version }) => {
    machine.write(
      "/opt/first/mv",
      '#!/bin/sh\n/bin/mv "$@" || exit\ncase "$*" in */first/.) kill -9 $PPID; esac\n',
      0o755,
    );
    return project.failToApply(version(2));
  });
  expect([machine.read(`${HOME}/first/a`), machine.read(`${HOME}/second/b`)]).toEqual(["2", "1"]);

  expect(await project.failToApply(version(2, "false"))).toContain("undoing an interrupted run");
  expect(await filesOn(machine)).toBe("first/a:1 first/only-in-1:1 second/b:1\n");
  await project.apply(version(2));
  expect(await filesOn(machine)).toBe("first/a:2 first/only-in-2:2 second/b:2\n");
  expect(machine.read(`${HOME}/log`)).toBe("changed\n");
});

rootTest("a command that release 0.1 left owed runs once", async (lab) => {
  const { machine, project, version } = await restore(lab, "owed", ({ machine, project, version }) => {
    machine.write("/run/broken", "");
    return project.failToApply(version(2));
  });
  expect((await project.apply(version(2))).output).toContain("0 created, 0 updated, 0 removed, 3 unchanged");
  expect(machine.read(`${HOME}/log`)).toBe("changed\n");
  expect(await project.plan()).toContain("No changes");
});
