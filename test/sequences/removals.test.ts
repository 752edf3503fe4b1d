import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { Op, TerraformCount } from "cdktf";
import { Content, RemoteFiles, RemoteResource, RemoteSequence, RemovalPolicy, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { applyTest, opensshTest, setUp, testWith } from "../support/needs";
import { Project } from "../support/project";
import { fileKind, previewOf } from "../support/sequences";

// test/promises has a fleet's removal under every fault.

const own = {
  beforeChange: ["echo drain >>log"],
  healthCheck: { stableFor: "0s", inline: ["echo check >>log", "test -e needed"], timeout: "1ms" },
  afterChange: ["echo enable >>log"],
};

function program(box, names: string[], { id = "all", value = "1", lone = false, preview = false } = {}) {
  return (stack) => {
    const machine = new SshHost(stack, "box", { ...box.props, removeOrphans: true, preview });
    if (lone) new RemoteFiles(stack, "lone", { host: machine, files: { [box.path("lone")]: Content.text("") } });
    if (!id) return;
    const host = new RemoteSequence(stack, id, { host: machine, ...own });
    for (const name of names) {
      if (name === "cache") {
        new RemoteResource(host, name, { host, ...fileKind(name, "warm"), removalPolicy: RemovalPolicy.DESTROY });
      } else new RemoteFiles(host, name, { host, files: { [box.path(name)]: Content.text(value) } });
    }
  };
}

testWith("terraform", "sshd", "the external provider").on({ client: "openssh" })(
  "a removal is previewed, drained, checked and undone together with the other members",
  async (lab) => {
    const { box, project } = await setUp(lab);
    await project.apply(program(box, ["needed", "page", "cache"]));
    box.takeLog();

    expect(await project.failToApply(program(box, ["page", "cache"], { value: "2" }))).toMatch(
      /healthCheck failed.*test\/all\/needed: The old files are in place.*healthy again/,
    );
    expect([box.read("needed"), box.read("page"), box.takeLog()]).toEqual([
      "1",
      "1",
      ["drain", "check", "check", "enable"],
    ]);

    expect(await project.failToApply(program(box, ["page"]))).toContain(
      "cache: It is made again. Not undone: the loss",
    );
    expect([box.read("needed"), box.read("cache")]).toEqual(["1", "warm"]);
    box.takeLog();

    expect(previewOf(await project.plan(program(box, ["needed"], { preview: true })))).toEqual([
      "test/all: run beforeChange",
      "test/all/cache, which has left the code: remove what it made (cannot be undone)",
      `test/all/page, which has left the code: remove ${box.path("page")}`,
      "test/all: run healthCheck",
      "test/all: run afterChange",
    ]);
    await project.apply();
    expect([box.has("page"), box.takeLog().filter((line) => line !== "check")]).toEqual([
      false,
      ["drain", "remove cache", "enable"],
    ]);
    expect(previewOf(await project.plan(program(box, [], { id: "", preview: true })))[0]).toBe(
      "test/all: run beforeChange",
    );
  },
);

applyTest
  .onEach("client")
  .soak("beside a lone set, a member's removal has its sequence's commands too", async (lab) => {
    const { box, project } = await setUp(lab);
    await project.apply(program(box, ["needed", "page"], { lone: true }));
    box.takeLog();
    expect(await project.failToApply(program(box, ["page"], { lone: true }))).toContain("The machine is healthy again");
    expect([box.read("needed"), box.takeLog()]).toEqual(["1", ["drain", "check", "check", "enable"]]);
    await project.apply(program(box, ["needed"], { lone: true }));
    expect([box.has("page"), box.takeLog().slice(-3)]).toEqual([false, ["drain", "check", "enable"]]);
  });

applyTest("a sequence that leaves or is destroyed is drained, and one that is only renamed comes back", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply(program(box, ["needed", "page", "cache"]));
  box.takeLog();
  await project.apply(program(box, ["needed", "cache"], { id: "renamed" }));
  expect([box.has("page"), box.takeLog().filter((line) => line !== "check")]).toEqual([false, ["drain", "enable"]]);

  for (const leave of [() => project.apply(program(box, [], { id: "" })), () => project.destroy()]) {
    await project.apply(program(box, ["needed", "cache"], { id: "renamed" }));
    box.takeLog();
    await leave();
    expect([box.has("needed"), box.takeLog()]).toEqual([false, ["drain", "remove cache"]]);
  }
});

applyTest("a lone step that leaves with a sequence goes only after the one drain", async (lab) => {
  const { box, project } = await setUp(lab);
  const both = (stack) => {
    const machine = new SshHost(stack, "box", { ...box.props, removeOrphans: true });
    const beforeChange = ["echo drain >>log", "test ! -e no-pool"];
    const host = new RemoteSequence(stack, "all", { host: machine, beforeChange });
    const removed = (name: string) => ({ ...fileKind(name, "1"), removalPolicy: RemovalPolicy.DESTROY });
    new RemoteResource(stack, "member", { host, ...removed("member") });
    new RemoteResource(stack, "lone", { host: machine, ...removed("lone") });
  };
  await project.apply(both);
  box.takeLog();
  await project.destroy();
  expect(box.takeLog()).toEqual(["drain", "remove lone", "remove member"]);

  await project.apply(both);
  box.takeLog();
  box.write("no-pool", "");
  expect(await project.failToApply(program(box, [], { id: "" }))).toContain("go on without it");
  expect(box.takeLog()).toEqual(["drain"]);
  await project.apply();
  expect(box.takeLog()).toEqual(["remove lone", "remove member"]);
});

opensshTest.soak(
  "the machines of a fleet that is destroyed are drained in turn, and a drain that fails is given up",
  async (lab) => {
    const boxes = await startFleet(lab, 2);
    const log = lab.write("log", "");
    const project = new Project(lab);
    await project.apply((stack) => {
      const count = TerraformCount.of(2);
      const address = `127.0.0.${Op.add(count.index, 1)}`;
      const fleet = new SshHost(stack, "fleet", { ssh: boxes[0].ssh, count, address, removeOrphans: true });
      const beforeChange = [`printf '(' >>${log}`, "sleep 0.3", "test ! -e no-pool"];
      const host = new RemoteSequence(stack, "all", { host: fleet, batchSize: 1, beforeChange });
      const files = { [`${host.pick(boxes.map(({ home }) => home))}/file`]: Content.text("") };
      new RemoteFiles(stack, "set", { host, files, afterFiles: [`printf ')' >>${log}`] });
    });
    writeFileSync(log, "");
    boxes[0].write("no-pool", "");
    const { ok, output } = await project.terraform("destroy", "-auto-approve");
    expect([ok, boxes[0].has("file"), output.includes("go on without it")]).toEqual([false, true, true]);
    await project.destroy();
    // The first has one drain that fails, and one removal. The second has both, with nothing between them.
    expect(readFileSync(log, "utf8")).toMatch(/^(\(\)\(\)|\(\(\)\))$/);
    expect(boxes.filter((box) => box.has("file"))).toEqual([]);
  },
);

opensshTest.soak("a lone set that leaves the code needs a new login, as its changes did", async (lab) => {
  const { box, project } = await setUp(lab);
  const keys = `${box.folder}/authorized_keys`;
  const build = (names: string[]) => (stack) => {
    const host = new SshHost(stack, "box", { ...box.props, removeOrphans: true });
    for (const name of names) {
      const afterFiles =
        name === "key" ? [`if [ -e key ]; then cp ${box.key}.pub ${keys}; else true >${keys}; fi`] : undefined;
      const files = { [box.path(name)]: Content.text("") };
      new RemoteFiles(stack, name, {
        host,
        files,
        afterFiles,
        confirmLogin: { timeout: name === "key" ? "2s" : "1m" },
      });
    }
  };
  await project.apply(build(["key", "harmless"]));
  expect(await project.failToApply(build([]))).toMatch(/a new login has confirmed.*no new login succeeded within 2 s/);
  expect([box.has("key"), box.has("harmless")]).toEqual([true, false]);
  await project.destroy();
  expect(box.has("key")).toBe(false);
});

opensshTest.soak("an unwell machine keeps what a removal could not bring back", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply(program(box, ["needed", "cache"]));
  rmSync(box.path("needed"));
  box.takeLog();
  await project.failToApply(program(box, ["needed"]));
  expect(box.takeLog()).not.toContain("remove cache");
});
