import { readFileSync } from "node:fs";
import { Op, TerraformCount } from "cdktf";
import { Content, RemoteCommand, RemoteFiles, RemoteSequence, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { opensshTest } from "../support/needs";
import { Project } from "../support/project";

const beforeChange = ["true"];

for (const [title, props, expected] of [
  ["take turns with no option", {}, "()()"],
  ["take turns with a batchSize", { batchSize: 1 }, "()()"],
  ["start together if they are to, though drained", { beforeChange, startTogether: true }, "(())"],
  ["take turns at a lone step that is not to start together", { startTogether: false }, "()()"],
] as const) {
  opensshTest(`machines that are reached for the first time ${title}`, async (lab) => {
    const boxes = await startFleet(lab, 2);
    const log = lab.write("log", "");
    // Each waits a while for the other to come in.
    const meet = `for i in $(seq ${expected === "(())" ? 200 : 10}); do [ "$(wc -c <${log})" = 1 ] || break; sleep 0.1; done`;
    await new Project(lab).apply((stack) => {
      const count = TerraformCount.of(2);
      const address = `127.0.0.${Op.add(count.index, 1)}`;
      const fleet = new SshHost(stack, "fleet", { count, address, ssh: boxes[0].ssh });
      const step = title.includes("lone")
        ? { host: fleet, ...props }
        : { host: new RemoteSequence(stack, "all", { host: fleet, ...props }) };
      new RemoteCommand(stack, "work", { ...step, inline: [`printf '(' >>${log}`, meet, `printf ')' >>${log}`] });
    });
    expect(readFileSync(log, "utf8")).toBe(expected);
  });
}

opensshTest(
  "with no batchSize, a bad change reaches one machine, and a command loads the old file again",
  async (lab) => {
    const boxes = await startFleet(lab, 3);
    const project = new Project(lab);
    const program = (text: string) => (stack) => {
      const count = TerraformCount.of(3);
      const fleet = new SshHost(stack, "fleet", {
        count,
        address: `127.0.0.${Op.add(count.index, 1)}`,
        ssh: boxes[0].ssh,
      });
      const host = new RemoteSequence(stack, "all", { host: fleet });
      const files = { [`${fleet.pick(boxes.map(({ home }) => home))}/conf`]: Content.text(`${text}\n`) };
      const set = new RemoteFiles(stack, "set", { host, files });
      new RemoteCommand(stack, "load", { host, runOn: [set], inline: ["cat conf >>log"] });
      new RemoteCommand(stack, "try", { host, inline: [`test ${text} = good`] });
    };
    await project.apply(program("good"));
    expect(await project.failToApply(program("bad"))).toContain("failed: 0 waiting, and untouched: 1, 2");
    expect(boxes.map((box) => box.takeLog())).toEqual([["good", "bad", "good"], ["good"], ["good"]]);
  },
);
