import { rmSync } from "node:fs";
import { Content, Delivery, RemoteCommand, SshHost } from "cdktf-provision";
import { hello } from "../support/commands";
import { Scene } from "../support/faults";
import { applyTest, opensshTest, setUp } from "../support/needs";
import { Proxy } from "../support/proxy";

applyTest.across("client", "delivery")("the connection is cut in the middle of a transfer", async (lab) => {
  const scene = await Scene.start(lab, lab.delivery);
  let connectionsAtCut = 0;
  void scene.proxy.holdAfter(150_000).then(() => scene.proxy.cut() && (connectionsAtCut = scene.proxy.connections));
  // OpenSSH tries again by itself, as long as it has not heard that the step began.
  const { ok } = await scene.project.terraform("apply", "-auto-approve");
  expect(connectionsAtCut).toBeGreaterThan(0);
  if (ok) expect(scene.proxy.connections).toBeGreaterThan(connectionsAtCut);
  scene.expectVersion(ok && lab.isOpenSsh ? 2 : 1);
  await scene.project.apply();
  await scene.expectConverged();
});

applyTest.onEach("client")("the connection is cut during a command", async (lab) => {
  const scene = await Scene.start(lab, Delivery.BUNDLE);
  scene.box.write("hold-command", "");
  const apply = await scene.project.start("apply", "-auto-approve");
  await apply.printed(/reached command/);
  expect(scene.proxy.cut()).toBe(true);
  expect((await apply.done).ok).toBe(false);
  await scene.idle();
  rmSync(scene.box.path("hold-command"));
  await scene.project.apply();
  await scene.expectConverged();
});

opensshTest.soak("a connection that hangs is noticed", async (lab) => {
  const { box, project } = await setUp(lab);
  const proxy = await Proxy.start(lab, box.port);
  project.synth(hello(box, { port: proxy.port, options: { ServerAliveCountMax: "1" } }, "echo reached; sleep 200"));
  const apply = await project.start("apply", "-auto-approve");
  await apply.printed(/\): reached/);
  void proxy.holdAfter(0);
  await apply.printed(/error: test\/hello: the connection to 127.0.0.1 was lost/);
  expect((await apply.done).ok).toBe(false);
});

opensshTest("a script that is cut off on its way, with more to send than ssh buffers, is sent again", async (lab) => {
  const { box, project } = await setUp(lab);
  const proxy = await Proxy.start(lab, box.port);
  void proxy.holdAfter(100_000).then(() => proxy.cut());
  await project.apply((stack) => {
    const host = new SshHost(stack, "box", { ...box.props, ssh: { ...box.ssh, port: proxy.port } });
    const script = Content.text(`${"# Padding.\n".repeat(300_000)}echo arrived >>log\n`);
    new RemoteCommand(stack, "long", { host, script });
  });
  expect([box.takeLog(), box.logins]).toEqual([["arrived"], 2]);
});
