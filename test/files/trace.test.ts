import { Content, RemoteFiles, SshHost } from "cdktf-provision";
import { applyTest, setUp } from "../support/needs";

applyTest.onEach("client")("a trace shows each action on the host, and no content or command", async (lab) => {
  const { box, project } = await setUp(lab);
  const build = (stack) =>
    new RemoteFiles(stack, "set", {
      host: new SshHost(stack, "box", box.props),
      files: { [box.path("file")]: Content.text("hunter2") },
      afterFiles: [": hunter2"],
    });
  process.env.CDKTF_PROVISION_TRACE = "1";
  project.synth(build);
  delete process.env.CDKTF_PROVISION_TRACE;
  const { output } = await project.apply();
  expect(output).toMatch(/trace .*planning: install[^]*trace swap: mv -f[^]*trace .*starting afterFiles/);
  expect([output.includes("hunter2"), output.includes(btoa("hunter"))]).toEqual([false, false]);
  expect(await project.plan(build)).toContain("No changes");
});
