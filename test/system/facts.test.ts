import { availableParallelism, hostname, totalmem } from "node:os";
import { Op, TerraformCount, TerraformOutput, Token } from "cdktf";
import { Content, RemoteFacts, RemoteFiles, SshClient, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { opensshTest, setUp } from "../support/needs";
import { Project } from "../support/project";
import { newStack } from "../support/synth";

const architecture = process.arch === "x64" ? "amd64" : process.arch;

opensshTest.quick.onEach("engine")("facts are tokens that choose, and are fetched once", async (lab) => {
  const { box, project } = await setUp(lab);
  const program =
    (id: string, props = {}, choices: Record<string, string> = { other: "no", [architecture]: 'a "${b}' }) =>
    (stack) => {
      const facts = new RemoteFacts(stack, id, { host: new SshHost(stack, "box", box.props), ...props });
      const chosen = [
        facts.choose("architecture", choices),
        facts.choose("hostname", { [hostname()]: ["x", facts.architecture], "": [] }),
      ];
      new TerraformOutput(stack, "all", { value: [facts.hostname, facts.processors, facts.memoryMb, ...chosen] });
    };
  await project.apply(program("facts"));
  expect(project.outputs.all).toEqual([
    hostname(),
    expect.any(Number),
    Math.floor(totalmem() / 2 ** 20),
    'a "${b}',
    ["x", architecture],
  ]);
  expect(project.outputs.all[1]).toBeGreaterThanOrEqual(availableParallelism());

  // The script is no trigger, so a later release's does not fetch them again.
  const fetch = JSON.parse(project.state).resources.find(({ name }) => name.includes("_fetch_"));
  expect(Object.keys(fetch.instances[0].attributes.triggers_replace.value)).toEqual(["machine", "triggers"]);
  expect(await project.plan(program("renamed", { movedFrom: "facts" }))).toContain(
    "0 to add, 0 to change, 0 to destroy",
  );
  expect(await project.plan(program("facts", { triggers: { disk: 2 } }))).toContain("2 to add");
  expect(await project.failToApply(program("facts", {}, { mips: "a", vax: "b" }))).toContain(
    `test/facts: the architecture of ${hostname()} is '${architecture}', and choose has only mips, vax`,
  );
});

opensshTest("each machine of a fleet uses its own facts", async (lab) => {
  const boxes = await startFleet(lab, 2);
  await new Project(lab).apply((stack) => {
    const count = TerraformCount.of(2);
    const address = `127.0.0.${Token.asNumber(Op.add(count.index, 1))}`;
    const host = new SshHost(stack, "fleet", { count, address, ssh: boxes[0].ssh });
    const second = new RemoteFacts(stack, "second", { host, onlyOn: 1 });
    const facts = new RemoteFacts(stack, "facts", { host });
    const choice = facts.choose("architecture", { [architecture]: host.pick(["first", "second"]) });
    const path = `${host.pick(boxes.map(({ home }) => home))}/facts`;
    new RemoteFiles(stack, "set", { host, files: { [path]: Content.text(`${choice} ${second.memoryMb}`) } });
  });
  const memory = Math.floor(totalmem() / 2 ** 20);
  expect(boxes.map((box) => box.read("facts"))).toEqual([`first ${memory}`, `second ${memory}`]);
});

test.each([
  ["memoryMb", { 1: "a" }, 'the fact to choose by is "memoryMb". Use one of "family"'],
  ["family", {}, "choose has no choices"],
  ["family", { debian: "a", rhel: ["b"] }, 'the choice for "rhel" is a list. Give only strings, or only lists.'],
  ["architecture", { x86_64: "a" }, 'no machine has the architecture "x86_64". Write "amd64".'],
])("choose by %s refuses %j", (fact, choices, message) => {
  const { stack, host } = newStack({ ssh: { client: SshClient.OPENSSH } });
  expect(() => new RemoteFacts(stack, "facts", { host }).choose(fact as never, choices as never)).toThrow(
    `web/facts: ${message}`,
  );
});

test("facts need OpenSSH", () => {
  const { stack, host } = newStack({ ssh: { client: SshClient.BUILT_IN } });
  expect(() => new RemoteFacts(stack, "facts", { host })).toThrow("web/facts: RemoteFacts needs your own ssh");
});
