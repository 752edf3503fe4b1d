import { readdirSync, rmSync } from "node:fs";
import {
  Content,
  Edit,
  RemoteCommand,
  RemoteFiles,
  RemoteResource,
  RemoteSequence,
  RemoteUser,
  RemovalPolicy,
  SshHost,
} from "cdktf-provision";
import { applyTest, opensshTest, rootTest, setUp } from "../support/needs";
import { until } from "../support/process";
import { Project } from "../support/project";
import { ThrowawayHost } from "../support/throwaway-host";

rootTest.on({ client: "openssh" })("the revert of a failed rename or join keeps what the steps own", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const login = (await machine.startSshd())("deploy");
  const project = new Project(lab);
  const program =
    (isBad: boolean, names = ["a", "b"]) =>
    (stack) => {
      const box = new SshHost(stack, "box", { ...login, removeOrphans: true });
      const host = new RemoteSequence(stack, "all", { host: box, sudo: true });
      const addUser = (name: string, props) =>
        new RemoteUser(stack, isBad ? `new-${name}` : name, {
          ...{ name, sudo: true, comment: `${isBad}`, removalPolicy: RemovalPolicy.DESTROY, ...props },
          movedFrom: isBad ? name : undefined,
        });
      addUser("member", { host });
      addUser("lone", { host: box, healthCheck: { stableFor: "0s", inline: [`${!isBad}`], timeout: "1ms" } });
      const files = Object.fromEntries(names.map((name) => [`/srv/${name}`, Content.text(`${isBad}`)]));
      new RemoteFiles(stack, "site", { sudo: true, files, ...(isBad ? { host, movedFrom: "site" } : { host: box }) });
      if (!isBad) return;
      const { name: user } = new RemoteUser(stack, "passing", { host, name: "passing" });
      new RemoteResource(stack, "own", {
        host,
        user,
        check: ["test -e /tmp/own"],
        apply: ["touch /tmp/own"],
        undo: ["rm /tmp/own"],
      });
      new RemoteCommand(stack, "last", { host, inline: ["false"] });
    };
  await project.apply(program(false));
  const failure = await project.failToApply(program(true));
  expect(failure).toMatch(/test\/own: The change is undone.*test\/all has failed on 127\.0\.0\.1/);
  expect([failure.includes("test/new-lone has failed"), failure.includes("counts as broken")]).toEqual([true, false]);

  const { output } = await project.apply(program(false, ["a"]));
  expect(await machine.sh("id -un member lone; ls /srv")).toBe("member\nlone\na\n");
  expect(output).not.toContain("is on record for");
});

applyTest.across("client")(
  "a run that is interrupted in a set's hook runs the hook again on the old files",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const program = (version: string) => (stack) => {
      const host = new RemoteSequence(stack, "all", {
        host: new SshHost(stack, "box", box.props),
        afterChange: ["echo enable >>log"],
      });
      const afterFiles = ["cat conf >>log", "grep -q 1 conf || { echo holding; sleep 60; }"];
      new RemoteFiles(stack, "set", { host, files: { [box.path("conf")]: Content.text(`${version}\n`) }, afterFiles });
    };
    await project.apply(program("1"));
    box.takeLog();
    const apply = await project.synth(program("2")).start("apply", "-auto-approve");
    await apply.printed(/\): holding/);
    apply.signal("SIGINT");
    expect((await apply.done).ok).toBe(false);
    await until(() => !readdirSync(`${box.workFolder}/locks`).length, "the undo");
    expect(box.takeLog()).toEqual(["2", "1", "enable"]);
  },
);

opensshTest(
  "a member's own check holds afterChange back, and a revert runs an undone runOn command on the old files",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const program = (version: string) => (stack) => {
      const host = new RemoteSequence(stack, "all", {
        host: new SshHost(stack, "box", box.props),
        afterChange: ["echo enable >>log"],
      });
      const set = new RemoteFiles(stack, "set", { host, files: { [box.path("conf")]: Content.text(version) } });
      const healthCheck = { stableFor: "0s", inline: ["grep -q 1 live"], timeout: "1ms" };
      new RemoteCommand(stack, "restart", {
        host,
        runOn: [set],
        inline: ["cp conf live"],
        undo: ["cp conf live"],
        healthCheck,
      });
      new RemoteCommand(stack, "plain", {
        host,
        inline: [`: ${version}`],
        healthCheck: { ...healthCheck, inline: ["test ! -e ill"] },
      });
    };
    await project.apply(program("1"));
    box.takeLog();
    expect(await project.failToApply(program("2"))).toContain("afterChange stays owed");
    await project.apply(program("1"));
    expect([box.read("live"), box.takeLog()]).toEqual(["1", ["enable"]]);

    box.write("ill", "");
    expect(await project.failToApply(program("11"))).toMatch(
      /test\/plain: Even so, healthCheck failed.*afterChange stays owed/,
    );
    rmSync(box.path("ill"));
    await project.apply();
    expect(box.takeLog()).toEqual(["enable"]);
  },
);

opensshTest("an undo that fails is tried again once the members before it are back", async (lab) => {
  const { box, project } = await setUp(lab);
  const failure = await project.failToApply((stack) => {
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", box.props) });
    new RemoteFiles(stack, "source", { host, files: { [box.path("new-source")]: Content.text("") } });
    new RemoteCommand(stack, "package", { host, inline: ["false"], undo: ["echo try >>log", "test ! -e new-source"] });
  });
  expect([box.takeLog(), failure.includes("counts as broken")]).toEqual([["try", "try"], false]);
  expect(failure).toContain("test/package: The change is undone.");
});

rootTest("a run that takes sudo away says so, and lists the members that stay changed", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const login = (await machine.startSshd())("deploy");
  const project = new Project(lab);
  const program = (line: string) => (stack) => {
    const box = new SshHost(stack, "box", login);
    const host = new RemoteSequence(stack, "all", {
      host: box,
      sudo: true,
      confirmLogin: false,
      healthCheck: { stableFor: "0s", inline: ["true"] },
    });
    new RemoteFiles(stack, "motd", { host, files: { "/etc/greeting": Content.text(line) } });
    new RemoteFiles(stack, "sudoers", { host, edits: { "/etc/sudoers": [Edit.line(line)] } });
  };
  const failure = await project.failToApply(program("deploy ALL=(ALL) ALL"));
  expect(failure).toContain("error: test/all: deploy has lost sudo during this change");
  for (const id of ["motd", "sudoers"]) expect(failure).toContain(`test/${id}: The change could not be undone`);

  await machine.sh("echo 'deploy ALL=(ALL) NOPASSWD: ALL' >>/etc/sudoers");
  expect((await project.apply(program("# Harmless"))).output).toContain("undoing an interrupted run");
  expect(machine.read("/etc/greeting")).toBe("# Harmless");
});

applyTest("a set that is renamed under removeOrphans keeps its files, with no advice to release them", async (lab) => {
  const { box, project } = await setUp(lab);
  const program = (id: string) => (stack) => {
    const host = new RemoteSequence(stack, "all", {
      host: new SshHost(stack, "box", { ...box.props, removeOrphans: true }),
    });
    new RemoteFiles(stack, id, { host, files: { [box.path("conf")]: Content.text("1") } });
  };
  await project.apply(program("old"));
  const { output } = await project.apply(program("new"));
  expect(output).toContain("another set has it (test/new)");
  expect([output.includes("is on record for"), box.read("conf")]).toEqual([false, "1"]);
});
