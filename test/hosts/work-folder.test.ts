import { rmSync } from "node:fs";
import { Delivery, RemoteCommand, SshHost } from "cdktf-provision";
import { Scene } from "../support/faults";
import { applyTest } from "../support/needs";

applyTest.onEach("client", "delivery")("the work folder is wiped after a run that was cut", async (lab) => {
  const scene = await Scene.start(lab, lab.delivery);
  scene.box.write("hold-onChange", "");
  const apply = await scene.project.start("apply", "-auto-approve");
  await apply.printed(/reached onChange/);
  expect([scene.proxy.cut(), (await apply.done).ok]).toEqual([true, false]);
  await scene.idle();
  // Without its records, the set would no longer remove its old file.
  [scene.box.workFolder, scene.box.path("hold-onChange"), scene.box.path("conf/only-in-1")].forEach((path) =>
    rmSync(path, { recursive: true }),
  );

  const output = await scene.project.failToApply();
  expect(scene.box.has(".cdktf-provision")).toBe(false);
  await scene.runCure(output);
  await scene.expectConverged();
});

applyTest.onEach("client")("a command meets a wiped work folder", async (lab) => {
  const scene = await Scene.start(lab, Delivery.BUNDLE);
  rmSync(scene.box.workFolder, { recursive: true });
  const output = await scene.project.failToApply((stack) => {
    new RemoteCommand(stack, "other", {
      host: new SshHost(stack, "box", scene.box.props),
      inline: ["echo other >>log"],
    });
  });
  await scene.runCure(output);
  expect(scene.box.takeLog()).toEqual(["other"]);
});
