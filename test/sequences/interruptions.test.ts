import { rmSync } from "node:fs";
import {
  Content,
  RemoteCommand,
  RemoteFiles,
  RemoteResource,
  RemoteSequence,
  RemoteUser,
  SshHost,
} from "cdktf-provision";
import { applyTest, rootTest, setUp } from "../support/needs";
import { until } from "../support/process";
import { fileKind, killRun } from "../support/sequences";
import { setUpSudo } from "../support/sudo";

// test/promises has these faults on every path. Here they meet a real Terraform.

rootTest.across("client")("Ctrl-C stops root's command before its sequence is undone", async (lab) => {
  const { machine, as, project } = await setUpSudo(lab);
  project.synth((stack) => {
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", as("deploy")), sudo: true });
    new RemoteCommand(stack, "first", { host, inline: ["true"], undo: ["echo undone >>/opt/log"] });
    const slowToStop = "trap 'sleep 1; echo stopped >>/opt/log; exit 1' HUP";
    new RemoteCommand(stack, "long", { host, inline: [slowToStop, "echo begun", "sleep 60", "echo ended >>/opt/log"] });
  });
  const apply = await project.start("apply", "-auto-approve");
  await apply.printed(/begun/);
  apply.signal("SIGINT");
  expect((await apply.done).ok).toBe(false);
  await until(async () => !(await machine.sh("ls /home/deploy/.cdktf-provision/locks")), "the undo", 30);
  expect(machine.read("/opt/log")).toBe("stopped\nundone\n");
});

applyTest.onEach("client")("a retry waits until a lone command that was interrupted has stopped", async (lab) => {
  const { box, project } = await setUp(lab);
  const slowToStop = "trap 'until [ -e may-stop ]; do sleep 0.1; done; echo stopped >>log; exit 1' HUP";
  project.synth((stack) => {
    const inline = [slowToStop, "echo begun", "test -e may-stop || sleep 60", "echo ended >>log"];
    new RemoteCommand(stack, "long", {
      host: new SshHost(stack, "box", box.props),
      inline,
      undo: ["echo undone >>log"],
    });
  });
  const first = await project.start("apply", "-auto-approve");
  await first.printed(/begun/);
  first.signal("SIGINT");
  expect((await first.done).ok).toBe(false);

  const retry = await project.start("apply", "-auto-approve");
  await retry.printed(/waiting for another run/);
  box.write("may-stop", "");
  expect([(await retry.done).ok, box.takeLog()]).toEqual([true, ["stopped", "undone", "ended"]]);
});

rootTest.on({ client: "openssh" })("a change that a full disk keeps from being undone stays open", async (lab) => {
  const { machine, as, project } = await setUpSudo(lab);
  await machine.sh("mount -t tmpfs -o size=8m,mode=700 small /root; usermod -p '*' root; printf old >/opt/value");
  const program = (isChanged: boolean) => (stack) => {
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", as("root")) });
    new RemoteUser(stack, "user", { host, name: "guest", groups: isChanged ? ["sudo"] : [] });
    new RemoteFiles(stack, "set", { host, files: { "/opt/conf": Content.text(`${isChanged}`) } });
    if (!isChanged) return;
    new RemoteResource(stack, "own", {
      host,
      check: ["grep -q new /opt/value"],
      apply: ['cp /opt/value "$UNDO"', "printf new >/opt/value"],
      undo: ['cp "$UNDO/value" /opt'],
    });
    new RemoteCommand(stack, "fill", { host, inline: ["cat /dev/zero >/root/filler"] });
  };
  const state = async () => [
    (await machine.sh("id -nG guest")).trim(),
    machine.read("/opt/conf"),
    machine.read("/opt/value"),
  ];
  await project.apply(program(false));

  const output = await project.failToApply(program(true));
  expect(output).toContain("No space left on device");
  expect(output).not.toMatch(/error: \.|No such file/);
  const [groups, , value] = await state();
  expect({
    user: output.includes("test/user: The change is undone"),
    own: output.includes("test/own: The change is undone"),
  }).toEqual({ user: groups === "guest", own: value === "old" });

  await machine.sh("cat /dev/zero >>/root/filler || :");
  expect(await project.failToApply(program(false))).toContain("the disk of /root/.cdktf-provision is full");

  await machine.sh("rm /root/filler");
  await project.apply(program(false));
  expect(await state()).toEqual(["guest", "false", "old"]);
});

applyTest("after a kill, data that was written over a member's seed stays", async (lab) => {
  const { box, project } = await setUp(lab);
  box.write("hold", "");
  project.synth((stack) => {
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", box.props) });
    new RemoteFiles(stack, "seed", {
      host,
      files: { [box.path("db")]: { content: Content.text("seed"), ifMissing: true } },
    });
    new RemoteCommand(stack, "long", { host, inline: ["echo begun", "test ! -e hold || sleep 60"] });
  });
  const apply = await project.start("apply", "-auto-approve");
  await apply.printed(/begun/);
  expect([await killRun(box), (await apply.done).ok]).toEqual([true, false]);
  box.write("db", "real data");
  rmSync(box.path("hold"));
  expect((await project.apply()).output).toContain("undoing an interrupted run");
  expect(box.read("db")).toBe("real data");
});

applyTest(
  "a killed sequence that has left the code is settled by the next step that meets its records",
  async (lab) => {
    const { box, project } = await setUp(lab);
    box.write("hold", "");
    const build = (isMember: boolean) => (stack) => {
      const machine = new SshHost(stack, "box", box.props);
      const host = isMember
        ? new RemoteSequence(stack, "all", { host: machine, afterChange: ["echo enable >>log"] })
        : machine;
      if (isMember) new RemoteResource(stack, "own", { host, ...fileKind("own", "new") });
      new RemoteCommand(stack, "long", {
        host,
        inline: ["echo begun", "test ! -e hold || sleep 60", "echo ran >>log"],
      });
    };
    const apply = await project.synth(build(true)).start("apply", "-auto-approve");
    await apply.printed(/begun/);
    expect([await killRun(box), (await apply.done).ok]).toEqual([true, false]);
    rmSync(box.path("hold"));
    await project.apply(build(false));
    expect(box.takeLog()).toEqual(["set new", "unset new", "enable", "ran"]);
  },
);
