import { randomBytes } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { Fn, TerraformCount, TerraformVariable } from "cdktf";
import { RemoteCommand, RemoteResource, RemoteSequence, RemovalPolicy, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { opensshTest, testWith } from "../support/needs";
import { Project } from "../support/project";
import { previewOf } from "../support/sequences";

// A turn runs the code that is being applied, whichever apply first sent the work.

async function fleetOf(lab, size: number) {
  const boxes = await startFleet(lab, size);
  const log = lab.write("log", "");
  const takeLog = () => [readFileSync(log, "utf8").trim().replaceAll("\n", " "), writeFileSync(log, "")][0];
  const hostIn = (stack, props = {}) => {
    const count = TerraformCount.of(size);
    const address = Fn.element(
      boxes.map((box) => box.address),
      count.index,
    );
    return new SshHost(stack, "fleet", { count, address, ssh: { ...boxes[0].ssh, timeout: "1s" }, ...props });
  };
  return { boxes, log, takeLog, hostIn, project: new Project(lab) };
}

testWith("terraform", "sshd", "the external provider").on({ client: "openssh" }).onEach("engine")(
  "a variable that is no trigger reaches the machines that wait, and the preview ends",
  async (lab) => {
    const { log, takeLog, hostIn, project } = await fleetOf(lab, 2);
    const program = (version: number) => (stack) => {
      const word = new TerraformVariable(stack, "word", { sensitive: true }).stringValue;
      const fleet = hostIn(stack, { preview: true });
      const beforeChange = [`echo ${word}-${fleet.key} >>${log}`, `test ${word} != typo`];
      const host = new RemoteSequence(stack, "all", { host: fleet, batchSize: 1, beforeChange });
      new RemoteCommand(stack, "deploy", { host, inline: [`echo ${version} >>${log}`] });
    };
    await project.setVariables({ word: "first" }).apply(program(1));
    takeLog();
    await project.setVariables({ word: "typo" }).failToApply(program(2));
    expect(takeLog()).toBe("typo-0");
    expect(previewOf(await project.setVariables({ word: "fixed" }).plan())).toContain(
      "test/deploy: run the command (cannot be undone)",
    );
    await project.apply();
    expect(takeLog()).toBe("fixed-0 2 fixed-1 2");
    expect(await project.plan()).toMatch(/No changes(?![^]*Warning)/);
  },
);

testWith("terraform", "sshd", "the external provider")
  .on({ client: "openssh" })
  .soak("a lone step that has failed on one machine is previewed only where it has yet to run", async (lab) => {
    const { boxes, hostIn, project } = await fleetOf(lab, 2);
    boxes[1].write("bad", "");
    await project.failToApply(
      (stack) => new RemoteCommand(stack, "job", { host: hostIn(stack, { preview: true }), inline: ["test ! -e bad"] }),
    );
    expect((await project.plan()).match(/Preview of \S+ \[.*\]/g)).toEqual(["Preview of test/fleet [1]"]);
    rmSync(boxes[1].path("bad"));
    await project.apply();
    expect(await project.plan()).toMatch(/No changes(?![^]*Warning)/);
  });

opensshTest.soak(
  "work that is too large for the turns to carry is never run stale, and the advice sends it",
  async (lab) => {
    const { log, takeLog, hostIn, project } = await fleetOf(lab, 1);
    const noise = lab.write("noise", randomBytes(300_000).toString("base64"));
    const program = (word: string) => (stack) => {
      const padding = `: ${Fn.file(noise)}`;
      const beforeChange = [`echo ${word} >>${log}`, `test ${word} != typo`];
      const host = new RemoteSequence(stack, "all", { host: hostIn(stack), batchSize: 1, beforeChange });
      new RemoteCommand(stack, "deploy", { host, inline: [padding, `echo deployed >>${log}`] });
    };
    await project.failToApply(program("typo"));
    expect(takeLog()).toBe("typo");
    const refusal = await project.failToApply(program("fixed"));
    expect([refusal, takeLog()]).toEqual([expect.stringContaining("too large to send from here"), ""]);
    await project.applyWith(`-replace=${/-replace='(\S+)'/.exec(refusal)![1]}`);
    expect(takeLog()).toBe("fixed deployed");
  },
);

opensshTest.soak("a catch-up is a turn: one failure stops the rest, and that machine goes first", async (lab) => {
  const { boxes, log, takeLog, hostIn, project } = await fleetOf(lab, 3);
  const program = (version: number) => (stack) => {
    const host = new RemoteSequence(stack, "all", { host: hostIn(stack), batchSize: 1, maxUnreachable: 2 });
    new RemoteCommand(stack, "deploy", {
      host,
      inline: [`echo ${host.key} >>${log}`, "test ! -e harmed", `: ${version}`],
    });
  };
  await project.apply(program(1));
  await Promise.all(boxes.slice(1).map((box) => box.stop()));
  await project.failToApply(program(2));
  boxes.slice(1).forEach((box) => box.write("harmed", ""));
  await boxes[2].listen();
  takeLog();
  await project.failToApply();
  await boxes[1].listen();
  for (const attempt of [1, 2]) {
    expect([attempt, await project.failToApply()]).toEqual([
      attempt,
      expect.stringContaining("failed: 2 waiting, and untouched: 1"),
    ]);
  }
  expect(takeLog()).toBe("2 2 2");
});

testWith("terraform", "sshd", "unzip").on({ client: "openssh" }).onEach("engine")(
  "a -target that leaves out the turns is red, and its advice changes that machine",
  async (lab) => {
    const { log, takeLog, hostIn, project } = await fleetOf(lab, 2);
    const program = (version: number) => (stack) =>
      new RemoteCommand(stack, "job", { host: hostIn(stack), batchSize: 1, inline: [`echo ${version} >>${log}`] });
    await project.apply(program(1));
    takeLog();
    const target = `-target=null_resource.${Object.keys(project.json.resource.null_resource)[0]}[1]`;
    const refusal = await project.failToApply(program(2), target);
    await project.terraform("plan", "-out=plan", target);
    expect(await project.failToApply(undefined, "plan")).toContain("which -target has left out");
    expect(takeLog()).toBe("");
    await project.applyWith(target, /Add: (-target=\S+)/.exec(refusal)![1]);
    expect(takeLog()).toBe("2");
    await project.terraform("plan", "-out=plan");
    await project.applyWith("plan");
    expect([takeLog(), await project.plan()]).toEqual(["2", expect.stringContaining("No changes")]);
  },
);

const database = (host, id: string, props = {}) =>
  new RemoteResource(host.node.scope, id, {
    host,
    environment: { ID: id },
    check: ["test -d db"],
    apply: ["mkdir db"],
    remove: ["rm -r db"],
    removalPolicy: RemovalPolicy.DESTROY,
    ...props,
  });

opensshTest.soak("RETAIN holds on machines that are done, have failed or still wait", async (lab) => {
  const { boxes, hostIn, project } = await fleetOf(lab, 3);
  const program = (version: number, removalPolicy?: RemovalPolicy) => (stack) => {
    const host = new RemoteSequence(stack, "all", { host: hostIn(stack, { removeOrphans: true }), batchSize: 1 });
    if (removalPolicy) database(host, "db", { removalPolicy });
    new RemoteCommand(stack, "deploy", { host, inline: [`test ! -e bad-${version}`] });
  };
  await project.apply(program(1, RemovalPolicy.DESTROY));
  boxes[1].write("bad-2", "");
  expect(await project.failToApply(program(2, RemovalPolicy.RETAIN))).toContain("failed: 1 waiting, and untouched: 2");
  await project.apply(program(3));
  expect(boxes.map((box) => box.has("db"))).toEqual([true, true, true]);
});

opensshTest.soak("a machine that was waiting or away for one rename follows the next", async (lab) => {
  const { boxes, log, takeLog, hostIn, project } = await fleetOf(lab, 3);
  const program = (round: number) => (stack) => {
    const fleet = hostIn(stack, { removeOrphans: true });
    const host = new RemoteSequence(stack, "all", { host: fleet, batchSize: 1, maxUnreachable: 1 });
    const moved = (id: string) => ({ host, movedFrom: round > 1 ? `${id}${round - 1}` : undefined });
    new RemoteCommand(stack, "deploy", { host, inline: [`test ${round} != 3`] });
    database(host, `db${round}`, moved("db"));
    new RemoteCommand(stack, `init${round}`, { ...moved("init"), inline: [`echo init >>${log}`] });
  };
  await project.apply(program(1));
  boxes.forEach((box) => box.write("db/rows", ""));
  takeLog();
  await boxes[2].stop();
  expect(await project.failToApply(program(2))).toContain("done: 0, 1 not answering: 2");
  expect(await project.failToApply(program(3))).toContain("failed: 0 waiting, and untouched: 1");
  await boxes[2].listen();
  await project.apply(program(4));
  expect([boxes.map((box) => box.has("db/rows")), takeLog()]).toEqual([[true, true, true], ""]);
});
