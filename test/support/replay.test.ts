import { rmSync } from "node:fs";
import { Fn, TerraformCount } from "cdktf";
import { RemoteCommand, RemoteSequence, SshHost } from "cdktf-provision";
import { startFleet } from "./fleet";
import { opensshTest } from "./needs";
import { Project } from "./project";
import { Recorder } from "./recorder";
import { Replay } from "./replay";

const instancesIn = (state: string) =>
  JSON.parse(state)
    .resources.flatMap(({ name, instances }) => instances.map((it) => `${name} ${it.index_key} ${it.status}`))
    .sort();

opensshTest("a replay does to the hosts and to the state what Terraform does", async (lab) => {
  const boxes = await startFleet(lab, 2);
  const program = (lone: string, member: string) => (stack) => {
    const count = TerraformCount.of(2);
    const address = Fn.element(["127.0.0.1", "127.0.0.2"], count.index);
    const fleet = new SshHost(stack, "fleet", { ...boxes[0].props, count, address });
    const first = new RemoteCommand(stack, "first", {
      host: fleet,
      inline: [`echo ${lone} >>log`, `test ! -e ${lone}`],
    });
    const host = new RemoteSequence(stack, "all", { host: fleet, batchSize: 1, dependsOn: [first] });
    new RemoteCommand(stack, "second", { host, inline: [`echo ${member} >>log`, `test ! -e ${member}`] });
  };
  boxes[0].write("bad", "");
  const history = [program("a", "b"), program("bad", "c"), program("d", "bad"), program("d", "e")];
  const follow = async (apply: (build) => Promise<{ ok: boolean }>, state: () => string) => {
    const seen = [];
    for (const each of history) {
      seen.push({ ok: (await apply(each)).ok, logs: boxes.map((box) => box.takeLog()), state: instancesIn(state()) });
    }
    return seen;
  };

  const project = new Project(lab);
  const real = await follow(
    (build) => project.synth(build).terraform("apply", "-auto-approve"),
    () => project.state,
  );
  expect(real.map(({ ok }) => ok)).toEqual([true, false, false, true]);
  for (const box of boxes) rmSync(box.workFolder, { recursive: true });
  const replay = new Replay(lab, new Recorder(lab));
  expect(
    await follow(
      (build) => replay.apply(build),
      () => replay.state,
    ),
  ).toEqual(real);
});
