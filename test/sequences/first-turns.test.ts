import { readFileSync } from "node:fs";
import { Op, TerraformCount } from "cdktf";
import { RemoteCommand, RemoteSequence, SshHost } from "cdktf-provision";
import { startFleet } from "../support/fleet";
import { opensshTest } from "../support/needs";
import { Project } from "../support/project";

const beforeChange = ["true"];

for (const [title, props, expected] of [
  ["take turns with no option", {}, "()()"],
  ["take turns with a batchSize", { batchSize: 1 }, "()()"],
  ["start together if they are to, though drained", { beforeChange, startTogether: true }, "(())"],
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
      const host = new RemoteSequence(stack, "all", { host: fleet, ...props });
      new RemoteCommand(stack, "work", { host, inline: [`printf '(' >>${log}`, meet, `printf ')' >>${log}`] });
    });
    expect(readFileSync(log, "utf8")).toBe(expected);
  });
}
