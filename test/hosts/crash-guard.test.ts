import { rmSync } from "node:fs";
import { Delivery, RemoteCommand, SshHost } from "cdktf-provision";
import { savesAsItGoes, Scene } from "../support/faults";
import { applyTest } from "../support/needs";

for (const signal of ["SIGKILL", "SIGINT"] as const) {
  for (const gate of ["validate", "onChange", "afterFiles", "command"]) {
    const engines = signal === "SIGKILL" && gate === "afterFiles" ? (["engine"] as const) : [];
    applyTest.onEach(
      ...engines,
      "client",
      "delivery",
    )(`${signal} during ${gate}`, async (lab) => {
      const scene = await Scene.start(lab, lab.delivery);
      scene.box.write(`hold-${gate}`, "");
      const apply = await scene.startWithNeighbour();
      await apply.printed(new RegExp(`reached ${gate}`));
      await scene.kill(apply, signal);
      scene.expectVersion(gate === "command" ? 2 : 1);

      rmSync(scene.box.path(`hold-${gate}`));
      const { output } = await scene.project.apply();
      // After SIGKILL the step was saved as healthy, and only the guard notices.
      expect(/_repair_\w+\[0\]: Creation complete/.test(output)).toBe(signal === "SIGKILL" && savesAsItGoes(lab));
      await scene.expectConverged();
    });
  }

  applyTest.across("client", "delivery")(`${signal} during an upload`, async (lab) => {
    const scene = await Scene.start(lab, lab.delivery);
    const held = scene.proxy.holdAfter(150_000);
    const apply = await scene.startWithNeighbour();
    await held;
    await scene.kill(apply, signal);
    scene.expectVersion(1);

    if (lab.delivery === Delivery.PER_FILE && signal === "SIGKILL" && savesAsItGoes(lab)) {
      const output = await scene.project.failToApply();
      scene.expectVersion(1);
      await scene.runCure(output);
    } else await scene.project.apply();
    await scene.expectConverged();
  });
}

applyTest.onEach("client")(
  "SIGKILL during the repair as well is not green, and the printed command finishes the step",
  async (lab) => {
    const scene = await Scene.start(lab, Delivery.BUNDLE);
    scene.box.write("hold-command", "");
    for (const step of ["run_[0-9A-F]", savesAsItGoes(lab) ? "run_repair" : "run_[0-9A-F]"]) {
      const apply = await scene.startWithNeighbour();
      await apply.printed(new RegExp(`${step}.*reached command`));
      await scene.kill(apply, "SIGKILL");
    }
    rmSync(scene.box.path("hold-command"));
    if (savesAsItGoes(lab)) await scene.runCure(await scene.project.failToApply());
    else await scene.project.apply();
    await scene.expectConverged();
  },
);

applyTest.onEach("client")("SIGKILL while waiting for a new machine", async (lab) => {
  const scene = await Scene.start(lab, Delivery.BUNDLE);
  await scene.box.stop();
  rmSync(scene.box.workFolder, { recursive: true });
  const apply = await scene.startWithNeighbour((stack) => {
    const host = new SshHost(stack, "box", { ...scene.box.props, identity: "new" });
    new RemoteCommand(stack, "first", { host, inline: ["echo first >>log"] });
  });
  await apply.printed(/ready.*(Connecting to remote host|waiting for 127)/);
  await scene.kill(apply, "SIGKILL");
  await scene.box.listen();
  expect((await scene.project.apply()).output).toMatch(
    savesAsItGoes(lab) ? /ready_repair.*Creation complete/ : /ready.*Creation complete/,
  );
  expect(scene.box.takeLog()).toEqual(["first"]);
});

applyTest.onEach("client")("a retry in the same second as the kill is repaired too", async (lab) => {
  const scene = await Scene.start(lab, Delivery.BUNDLE);
  // Stops the clock, wherever anything reads it.
  scene.project.rewrite = (json) => JSON.parse(JSON.stringify(json).replace(/(plan)?timestamp\(\)/g, "tostring(0)"));
  scene.box.write("hold-validate", "");
  const apply = await scene.startWithNeighbour();
  await apply.printed(/reached validate/);
  await scene.kill(apply, "SIGKILL");
  rmSync(scene.box.path("hold-validate"));
  expect((await scene.project.apply()).output).toMatch(/_repair_\w+\[0\]: Creation complete/);
  await scene.expectConverged();
});
