import { rmSync } from "node:fs";
import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import { Scene } from "../support/faults";
import { applyTest } from "../support/needs";
import { Project } from "../support/project";

applyTest.onEach("client", "delivery")("two applies at once on one host take turns", async (lab) => {
  const scene = await Scene.start(lab, lab.delivery);
  scene.box.write("hold-validate", "");
  const first = await scene.project.start("apply", "-auto-approve");
  await first.printed(/reached validate/);
  const other = new Project(lab).synth((stack) => {
    new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", scene.box.props),
      delivery: lab.delivery,
      files: { [scene.box.path("second")]: Content.text("x") },
    });
  });
  const second = await other.start("apply", "-auto-approve");
  await second.printed(/waiting for another run/);
  expect(scene.box.has("second")).toBe(false);
  rmSync(scene.box.path("hold-validate"));
  expect([(await first.done).ok, (await second.done).ok, scene.box.read("second")]).toEqual([true, true, "x"]);
  await scene.expectConverged();
});
