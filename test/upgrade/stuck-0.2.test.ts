import { Content, Delivery, RemoteFiles, SshHost } from "cdktf-provision";
import { rootTest } from "../support/needs";
import { recordedHost, type RecordedScene } from "../support/recorded-host";

const NAMES = Array.from({ length: 210 }, (_, i) => `/home/deploy/disk/${i}`);

const set = (login, text: string) => (stack) =>
  new RemoteFiles(stack, "set", {
    host: new SshHost(stack, "box", login),
    delivery: Delivery.BUNDLE,
    files: Object.fromEntries(NAMES.map((name) => [name, Content.text(text)])),
    validate: [`test ${text} != bad`],
  });

/** Release 0.2 kept only the last batch of copies from another file system, and then could not finish its rollback. */
async function getStuck({ machine, login, project }: RecordedScene) {
  await machine.sh("mkdir /home/deploy/disk; mount -t tmpfs disk /home/deploy/disk");
  await project.apply(set(login, "old"));
  await project.failToApply(set(login, "bad"));
  expect(await project.failToApply(set(login, "old"))).toContain("could not be undone");
}

rootTest("a host that release 0.2 left stuck in a rollback names what was lost, and goes on", async (lab) => {
  const { machine, login, project } = await recordedHost(lab, "stuck", getStuck);
  const { output } = await project.apply(set(login, "old"));
  expect([output.match(/cannot be put back/g)!.length, new Set(NAMES.map((name) => machine.read(name)))]).toEqual([
    200,
    new Set(["old"]),
  ]);
});
