import { rmSync } from "node:fs";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import { Scene } from "../support/faults";
import { applyTest, rootTest, setUp } from "../support/needs";
import { until } from "../support/process";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

applyTest.onEach("client", "delivery")("the installer is killed between renames", async (lab) => {
  // Once the files of one folder are in place, this mv kills the installer that called it, and perhaps the runner above that.
  const runner = `$(test ! -e ${lab.path("both")} || cut -d ' ' -f 4 /proc/$PPID/stat)`;
  lab.write(
    "bin/mv",
    `#!/bin/sh\n/bin/mv "$@" || exit\ncase "$*" in */conf/.) if rm ${lab.path("armed")} 2>/dev/null; then kill -9 ${runner} $PPID; fi; esac\n`,
    0o755,
  );
  const scene = await Scene.start(lab, lab.delivery, { path: [lab.path("bin")] });
  lab.write("armed", "");
  expect(await scene.project.failToApply()).toMatch(/Killed.*The old files are in place/);
  expect([scene.box.read("conf/large")[0], scene.box.read("other/small")]).toEqual(["1", "1"]);
  scene.box.takeLog();

  ["armed", "both"].forEach((name) => lab.write(name, ""));
  await scene.project.failToApply();
  expect([scene.box.read("conf/large")[0], scene.box.read("other/small")]).toEqual(["2", "1"]);
  scene.expectNothingTruncatedOrLost();
  expect((await scene.project.apply()).output).toContain("undoing an interrupted run");
  await scene.expectConverged();
});

rootTest.onEach("client")("under sudo too, Ctrl-C ends validate and the old file comes back", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  machine.write("/etc/a.conf", "old");
  const project = new Project(lab).synth((stack) => {
    const validate = ["echo reached", "test -e /etc/go || sleep 100"];
    new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", as("deploy")),
      sudo: true,
      files: { "/etc/a.conf": Content.text("new") },
      validate,
    });
  });
  const apply = await project.start("apply", "-auto-approve");
  await apply.printed(/\): reached/);
  apply.signal("SIGINT");
  expect((await apply.done).ok).toBe(false);
  await until(() => machine.read("/etc/a.conf") === "old", "the rollback", 20);
  machine.write("/etc/go", "");
  await project.apply();
  expect(machine.read("/etc/a.conf")).toBe("new");
});

applyTest.onEach("client", "delivery")("the state of a first apply is lost, with a command owed", async (lab) => {
  const { box, project } = await setUp(lab);
  project.synth((stack) => {
    const files = { [box.path("file")]: { content: Content.text("x"), onChange: ["echo changed >>log"] } };
    const afterFiles = ["test -e flag", "echo after >>log"];
    new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", box.props),
      delivery: lab.delivery,
      files,
      afterFiles,
    });
  });
  await project.failToApply();
  box.takeLog();
  rmSync(project.stateFile);
  box.write("flag", "");
  await project.apply();
  expect(box.takeLog()).toEqual(["changed", "after"]);
});
