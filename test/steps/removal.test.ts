import { readFileSync, writeFileSync } from "node:fs";
import { Op, TerraformCount } from "cdktf";
import { Content, RemoteFiles, RemoteResource, RemovalPolicy, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { applyTest, opensshTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { settingOn } from "../support/resources";

const { DESTROY, RETAIN } = RemovalPolicy;

applyTest.onEach("client")(
  "each step goes or stays as its last removalPolicy says, and only if it made something",
  async (lab) => {
    const { box, project } = await setUp(lab);
    const build = (add: (host, stack) => unknown) => (stack) =>
      add(new SshHost(stack, "box", { ...box.props, removeOrphans: true }), stack);
    const both = (value: string, removalPolicy?: RemovalPolicy, id = "it") =>
      build((host, stack) => {
        new RemoteFiles(stack, "set", { host, removalPolicy, files: { [box.path(value)]: Content.text("") } });
        settingOn(host, value, { removalPolicy }, id);
      });
    const nothing = build(() => undefined);
    box.write("setting", "a");
    await project.apply(both("a", DESTROY));
    expect([(await project.apply(nothing)).output.includes("it stays"), box.has("a")]).toEqual([true, false]);

    await project.apply(both("b", DESTROY));
    await project.apply(both("b", RETAIN));
    await project.apply(nothing);
    expect([box.has("b"), box.takeLog()]).toEqual([true, ["apply b"]]);

    await project.apply(both("c"));
    await project.apply(both("c", DESTROY));
    await project.apply(both("c", DESTROY, "renamed"));
    expect([box.read("setting"), box.takeLog()]).toEqual(["c", ["apply c"]]);
    // Nothing says that this is the same thing, so it is made again.
    await project.apply(
      build((host) => settingOn(host, "c", { removalPolicy: DESTROY, check: ["grep -q c setting"] }, "other")),
    );
    expect([box.read("setting"), box.takeLog()]).toEqual(["c", ["remove c", "apply c"]]);
    await project.destroy();
    expect([box.has("c"), box.takeLog()]).toEqual([false, ["remove c"]]);
  },
);

const onFile = (host, id: string, F: string, props = {}) =>
  new RemoteResource(host.node.scope, id, {
    host,
    environment: { F },
    check: ['test "$(cat "$F")" = made'],
    apply: ['printf made >"$F"'],
    remove: ['rm "$F"'],
    removalPolicy: DESTROY,
    ...props,
  });
const onBox = (box, add: (host, stack) => unknown) => (stack) =>
  add(new SshHost(stack, "box", { ...box.props, removeOrphans: true }), stack);

applyTest("remove takes what apply made, even in a failed step, and not what the step only found", async (lab) => {
  const { box, project } = await setUp(lab);
  box.write("found", "made");
  await project.apply(onBox(box, (host) => onFile(host, "it", "own")));
  await project.failToApply(
    onBox(box, (host) => {
      const it = onFile(host, "it", "found");
      onFile(host, "sick", "half", {
        dependsOn: [it],
        healthCheck: { stableFor: "0s", inline: ["false"], timeout: "1s" },
      });
    }),
  );
  const present = () => ["found", "own", "half"].filter((name) => box.has(name));
  expect(present()).toEqual(["found", "own", "half"]);
  await project.apply(onBox(box, () => undefined));
  expect(present()).toEqual(["found"]);
});

applyTest.onEach("shell")("a remove that undoes a set is never green, and other drift is left alone", async (lab) => {
  const { box, project } = await setUp(lab);
  await project.apply(onBox(box, (host) => [onFile(host, "old", "conf"), onFile(host, "other", "edited")]));
  box.write("edited", "by hand");
  const asSet = onBox(box, (host, stack) => {
    onFile(host, "other", "edited");
    new RemoteFiles(stack, "set", { host, files: { [box.path("conf")]: Content.text("made") } });
  });
  await project.failToApply(asSet);
  expect(box.has("conf")).toBe(false);
  const output = await project.failToApply();
  await project.applyWith(/-replace=\S+/.exec(output)![0].replaceAll("'", ""));
  expect([box.read("conf"), box.read("edited")]).toEqual(["made", "by hand"]);
});

opensshTest("what had a batchSize leaves one machine at a time, from the code and on destroy", async (lab) => {
  const boxes = await startFleet(lab, 3);
  const log = lab.write("log", "");
  const takeLog = () => [readFileSync(log, "utf8").replaceAll("\n", ""), writeFileSync(log, "")][0];
  const project = new Project(lab);
  const build = (hasSet: boolean) => (stack) => {
    const count = TerraformCount.of(3);
    const address = `127.0.0.${Op.add(count.index, 1)}`;
    const host = new SshHost(stack, "fleet", { ...boxes[0].props, count, address, removeOrphans: true });
    const files = { [`${host.pick(boxes.map(({ home }) => home))}/file`]: Content.text("") };
    const afterFiles = [`echo + >>${log}`, "sleep 0.5", `echo - >>${log}`];
    if (hasSet) new RemoteFiles(stack, "set", { host, batchSize: 1, files, afterFiles });
  };
  for (const leave of [() => project.apply(build(false)), () => project.destroy()]) {
    await project.apply(build(true));
    takeLog();
    await leave();
    expect([takeLog(), boxes.filter((box) => box.has("file"))]).toEqual(["+-+-+-", []]);
  }
});

opensshTest.soak("a machine that shuts out a refused address is not taken for one that is gone", async (lab) => {
  const { box, project } = await setUp(lab, { config: ["PerSourcePenalties authfail:5m min:1s"] });
  await project.apply((stack) => {
    const host = new SshHost(stack, "box", { ...box.props, ssh: { ...box.ssh, timeout: "2s" }, removeOrphans: true });
    new RemoteFiles(stack, "set", { host, files: { [box.path("file")]: Content.text("x") } });
  });
  box.authorize(await lab.newKey());
  const destroy = async () => (await project.terraform("destroy", "-auto-approve")).ok;
  expect([await destroy(), await destroy(), box.has("file")]).toEqual([false, false, true]);
  expect(box.output).toMatch(/drop connection.*penalty/);
});
