import { rmSync } from "node:fs";
import { Content, Delivery, RemoteCommand, RemoteFiles, SshHost } from "cdktf-provision";
import { savesAsItGoes, Scene } from "../support/faults";
import { applyTest, setUp } from "../support/needs";

describe.each(Object.values(Delivery))("%s delivery", (delivery) => {
  for (const signal of ["SIGKILL", "SIGINT"] as const) {
    for (const gate of ["validate", "onChange", "afterFiles", "command"]) {
      applyTest(`${signal} during ${gate}`, async (lab) => {
        const scene = await Scene.start(lab, delivery);
        scene.box.write(`hold-${gate}`, "");
        const apply = await scene.startWithNeighbour();
        await apply.printed(new RegExp(`reached ${gate}`));
        await scene.kill(apply, signal);
        scene.expectVersion(gate === "validate" ? 1 : 2);

        rmSync(scene.box.path(`hold-${gate}`));
        const { output } = await scene.project.apply();
        // After SIGKILL the step was saved as healthy, and only the guard notices.
        expect(/_repair_\w+\[0\]: Creation complete/.test(output)).toBe(signal === "SIGKILL" && savesAsItGoes(lab));
        await scene.expectConverged();
      });
    }

    applyTest(`${signal} during an upload`, async (lab) => {
      const scene = await Scene.start(lab, delivery);
      const held = scene.proxy.holdAfter(150_000);
      const apply = await scene.startWithNeighbour();
      await held;
      await scene.kill(apply, signal);
      scene.expectVersion(1);

      if (delivery === Delivery.PER_FILE && signal === "SIGKILL" && savesAsItGoes(lab)) {
        const output = await scene.project.failToApply();
        scene.expectVersion(1);
        await scene.runCure(output);
      } else await scene.project.apply();
      await scene.expectConverged();
    });
  }

  applyTest("the state of a first apply is lost, with a command owed", async (lab) => {
    const { box, project } = await setUp(lab);
    project.synth((stack) => {
      const files = { [box.path("file")]: { content: Content.text("x"), onChange: ["echo changed >>log"] } };
      const afterFiles = ["test -e flag", "echo after >>log"];
      new RemoteFiles(stack, "set", { host: new SshHost(stack, "box", box.props), delivery, files, afterFiles });
    });
    await project.failToApply();
    rmSync(project.stateFile);
    box.write("flag", "");
    await project.apply();
    expect(box.takeLog()).toEqual(["changed", "after"]);
  });

  applyTest("the connection is cut in the middle of a transfer", async (lab) => {
    const scene = await Scene.start(lab, delivery);
    void scene.proxy.holdAfter(150_000).then(() => scene.proxy.cut());
    // OpenSSH tries again by itself, as long as it has not heard that the step began.
    const { ok } = await scene.project.terraform("apply", "-auto-approve");
    scene.expectVersion(ok && lab.isOpenSsh ? 2 : 1);
    await scene.project.apply();
    await scene.expectConverged();
  });
});

applyTest("the connection is cut during a command", async (lab) => {
  const scene = await Scene.start(lab, Delivery.BUNDLE);
  scene.box.write("hold-command", "");
  const apply = await scene.project.start("apply", "-auto-approve");
  await apply.printed(/reached command/);
  scene.proxy.cut();
  expect((await apply.done).ok).toBe(false);
  await scene.idle();
  rmSync(scene.box.path("hold-command"));
  await scene.project.apply();
  await scene.expectConverged();
});

applyTest("SIGKILL during the repair as well is not green, and the printed command finishes the step", async (lab) => {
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
});

applyTest("SIGKILL while waiting for a new machine", async (lab) => {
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

applyTest("a retry in the same second as the kill is repaired too", async (lab) => {
  const scene = await Scene.start(lab, Delivery.BUNDLE);
  // Stops the clock, wherever a resource records it.
  scene.project.rewrite = ({ resource, ...json }) => ({
    ...json,
    resource: JSON.parse(JSON.stringify(resource).replaceAll("plantimestamp()", "tostring(0)")),
  });
  scene.box.write("hold-validate", "");
  const apply = await scene.startWithNeighbour();
  await apply.printed(/reached validate/);
  await scene.kill(apply, "SIGKILL");
  rmSync(scene.box.path("hold-validate"));
  await scene.project.apply();
  await scene.expectConverged();
});
