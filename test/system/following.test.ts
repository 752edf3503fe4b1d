import {
  Content,
  RemoteCommand,
  RemoteFiles,
  RemoteResource,
  RemoteSequence,
  RemoteService,
  SshHost,
} from "cdktf-provision";
import { rootTest } from "../support/needs";
import { Project } from "../support/project";
import { zinitHost } from "../support/zinit";

const program = { command: ["sh", "-c", "ls /srv | xargs >/run/loaded; exec sleep 600"] };

for (const isMember of [true, false]) {
  (isMember ? rootTest : rootTest.soak).on({ client: "openssh" })(
    `a ${isMember ? "member" : "lone"} service restarts when a set that it followed is removed`,
    async (lab) => {
      const machine = await zinitHost(lab);
      const login = (await machine.startSshd())("deploy");
      const project = new Project(lab);
      const build = (names: string[]) => (stack) => {
        const box = new SshHost(stack, "box", { ...login, removeOrphans: true });
        const host = isMember ? new RemoteSequence(stack, "all", { host: box }) : box;
        const restartOn = names.map(
          (name) => new RemoteFiles(stack, name, { host, sudo: true, files: { [`/srv/${name}`]: Content.text("") } }),
        );
        new RemoteService(stack, "app", { host, sudo: true, name: "app", program, restartOn });
      };
      await project.apply(build(["a", "b"]));
      expect(machine.read("/run/loaded")).toBe("a b\n");
      const { output } = await project.apply(build(["a"]));
      expect([machine.read("/run/loaded"), output.match(/restarting app/g)!.length]).toEqual(["a\n", 1]);
    },
  );
}

rootTest("a service restarts for the triggers of a command that it follows, and not for its own", async (lab) => {
  const machine = await zinitHost(lab);
  const login = (await machine.startSshd())("deploy");
  const project = new Project(lab);
  const startsAfter = async (restart: string, own: string) => {
    await project.apply((stack) => {
      const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", login), sudo: true });
      const asked = new RemoteCommand(stack, "asked", {
        host,
        inline: ["true"],
        undo: ["true"],
        triggers: { restart },
      });
      const counting = { command: ["sh", "-c", "echo >>/run/starts; exec sleep 600"] };
      new RemoteService(stack, "app", { host, name: "app", program: counting, restartOn: [asked], triggers: { own } });
    });
    return machine.read("/run/starts").length;
  };
  expect([await startsAfter("", ""), await startsAfter("", "1"), await startsAfter("1", "1")]).toEqual([1, 1, 2]);
});

rootTest.on({ client: "openssh" })("a first apply whose service came with an undone member ends well", async (lab) => {
  const machine = await zinitHost(lab);
  const login = (await machine.startSshd())("deploy");
  const failure = await new Project(lab).failToApply((stack) => {
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", login), sudo: true });
    // As a package does, this starts its service.
    new RemoteResource(stack, "package", {
      host,
      check: ["test -e /etc/zinit/app.yaml"],
      apply: ["echo 'exec: sleep 600' >/etc/zinit/app.yaml", "zinit monitor app", "sleep 0.5"],
      undo: ["zinit stop app", "sleep 0.5", "zinit forget app", "rm /etc/zinit/app.yaml"],
    });
    const config = new RemoteFiles(stack, "config", { host, files: { "/srv/conf": Content.text("") } });
    new RemoteService(stack, "service", { host, name: "app", restartOn: [config] });
    new RemoteCommand(stack, "last", { host, inline: ["false"] });
  });
  expect(failure).toMatch(/restarting app.*test\/service: The change is undone/);
  expect([failure.includes("counts as broken"), await machine.sh("zinit list")]).toEqual([false, ""]);
});
