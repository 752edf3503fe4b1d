import { rmSync } from "node:fs";
import {
  Content,
  RemoteCommand,
  RemoteFiles,
  RemoteResource,
  RemoteSequence,
  RemovalPolicy,
  SshHost,
} from "cdktf-provision";
import { applyTest, opensshTest, rootTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { fileKind, wayOn } from "../support/sequences";
import { ThrowawayHost } from "../support/throwaway-host";

const filesOf = (box, names: string[]) => Object.fromEntries(names.map((name) => [box.path(name), Content.text(name)]));

applyTest.onEach("client")(
  "runs no command again unasked after a wipe, and all of them on a new machine",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const program =
      (version: string, identity = "first") =>
      (stack) => {
        const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", { ...box.props, identity }) });
        new RemoteFiles(stack, "site", { host, files: filesOf(box, ["a"]), afterFiles: ["echo hook >>log"] });
        new RemoteCommand(stack, "init", { host, inline: ["echo init >>log"] });
        new RemoteCommand(stack, "deploy", { host, inline: [`echo ${version} >>log`] });
      };
    await project.apply(program("1"));
    box.takeLog();

    rmSync(box.workFolder, { recursive: true });
    const [ready] = /terraform_data\.box_ready_[0-9A-F]{8}/.exec(JSON.stringify(project.json))!;
    const refusal = await project.failToApply(program("2"), `-replace=${ready}`);
    expect(refusal).toContain("this machine has no record of what the sequence has run on it");
    expect(box.takeLog()).toEqual([]);
    await project.applyWith(...wayOn(refusal));
    expect(box.takeLog()).toEqual(["hook", "init", "2"]);

    // As a machine would be that was made from an image of this one.
    await project.apply(program("2", "second"));
    expect(box.takeLog()).toEqual(["hook", "init", "2"]);
  },
);

opensshTest(
  "a lone set joins, is renamed and moved up, and keeps its files apart from another state's",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const site = (stack, id, host, names, more = {}) =>
      new RemoteFiles(stack, id, { host, files: filesOf(box, names), afterFiles: ["echo hook >>log"], ...more });
    const inSequence = (build) => (stack) =>
      build(stack, new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", box.props) }));
    const present = () => ["a", "b", "c", "theirs"].filter((name) => box.has(name));
    const warm = (stack, id, host, set, more = {}) =>
      new RemoteCommand(stack, id, { host, inline: ["echo warm >>log"], runOn: [set], ...more });
    const init = (stack, host) => new RemoteCommand(stack, "init", { host, inline: ["echo init >>log"] });

    await new Project(lab).apply(inSequence((stack, host) => site(stack, "site", host, ["theirs"])));
    await project.apply((stack) => {
      const host = new SshHost(stack, "box", box.props);
      warm(stack, "warm", host, site(stack, "site", host, ["a", "b", "c"]));
    });
    box.takeLog();

    await project.apply(
      inSequence((stack, host) => {
        init(stack, host);
        warm(stack, "warm", host, site(stack, "site", host, ["a", "b", "c"], { movedFrom: "site" }));
      }),
    );
    expect(box.takeLog()).toEqual(["init"]);

    await project.apply(
      inSequence((stack, host) => {
        warm(stack, "cache", host, site(stack, "pages", host, ["a", "b", "c"], { movedFrom: "site" }), {
          movedFrom: "warm",
        });
        init(stack, host);
      }),
    );
    expect(box.takeLog()).toEqual([]);

    await project.apply(inSequence((stack, host) => site(stack, "pages", host, ["a"])));
    expect([present(), box.takeLog()]).toEqual([["a", "theirs"], ["hook"]]);
  },
);

opensshTest(
  "with removeOrphans, a set joins and leaves with its files, and a dropped member follows its policy",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const program =
      ({ names = ["a", "b", "c"], isMember = true, kinds = ["goes", "stays"], identity = "first" }) =>
      (stack) => {
        const machine = new SshHost(stack, "box", { ...box.props, identity, removeOrphans: true });
        const host = new RemoteSequence(stack, "all", { host: machine });
        new RemoteFiles(stack, "site", { host: isMember ? host : machine, files: filesOf(box, names) });
        for (const name of kinds) {
          const removalPolicy = name === "stays" ? RemovalPolicy.RETAIN : RemovalPolicy.DESTROY;
          new RemoteResource(stack, name, { host, ...fileKind(name, name), removalPolicy });
        }
      };
    const present = () => ["a", "b", "c", "goes", "stays"].filter((name) => box.has(name)).join(" ");

    await project.apply(program({ isMember: false }));
    await project.apply(program({}));
    box.takeLog();
    await project.apply(program({ names: ["a", "b"], identity: "second" }));
    expect([present(), box.takeLog()]).toEqual(["a b goes stays", []]);
    await project.apply(program({ names: ["a", "b"], identity: "second", isMember: false, kinds: [] }));
    expect([present(), box.takeLog()]).toEqual(["a b stays", ["remove goes"]]);
    await project.apply(program({ names: ["a"], identity: "second" }));
    await project.destroy();
    expect(present()).toBe("stays");
  },
);

rootTest("runs no command again under another login, and goes on under the first", async (lab) => {
  const machine = await ThrowawayHost.start(lab);
  const as = await machine.startSshd();
  const project = new Project(lab);
  const program = (user: string) => (stack) => {
    const host = new RemoteSequence(stack, "all", { host: new SshHost(stack, "box", as(user)) });
    new RemoteCommand(stack, "init", { host, inline: ["echo init >>log"] });
  };
  await project.apply(program("deploy"));
  expect(await project.failToApply(program("guest"))).toContain(
    "To keep the records of an earlier login, go back to it",
  );
  await project.apply(program("deploy"));
  expect(await machine.sh("cat /home/*/log")).toBe("init\n");
});
