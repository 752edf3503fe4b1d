// The scenes of sequences. Each gives seconds.
import { Fn, TerraformCount } from "cdktf";
import * as library from "cdktf-provision";
import {
  Content,
  RemoteCommand,
  RemoteFiles,
  RemoteResource,
  RemoteSequence,
  SshClient,
  SshHost,
} from "cdktf-provision";
import { startFleet } from "../test/support/fleet";
import { Lab } from "../test/support/lab";
import { Project } from "../test/support/project";
import { earlierRelease } from "./earlier-release";
import { measure } from "./measure";
import { onHost, timed } from "./scenes";
import { changeServer } from "./server";

/** What the plans of fleets have shown beside their times. */
export const fleetPeaks = { megabytes: 0, resourcesPerMachine: 0 };

const twentyCommands = (release: "0.2" | "today") =>
  onHost(SshClient.OPENSSH, async (box, project, _, lab, props) => {
    const { RemoteCommand, SshHost } = release === "today" ? library : await earlierRelease(lab);
    const seconds = await timed(project, "apply", (stack) => {
      const machine = new SshHost(stack, "box", props);
      const host = release === "today" ? new RemoteSequence(stack, "all", { host: machine }) : machine;
      let dependsOn: library.RemoteCommand[] = [];
      for (let i = 0; i < 20; i++) {
        dependsOn = [new RemoteCommand(stack, `c${i}`, { host, dependsOn, inline: [`echo ${i} >>log`] })];
      }
    });
    if (box.takeLog().length !== 20) throw new Error("The commands did not run");
    return seconds;
  });

/** Sets, users' own kinds and commands, in turn. Without root, a loopback machine takes no packages or users. */
function addMembers(stack, host: RemoteSequence, count: number, home: string) {
  for (let i = 0; i < count; i++) {
    const id = `m${i}`;
    if (i % 3 === 0) new RemoteFiles(stack, id, { host, files: { [`${home}/${id}`]: Content.text(id) } });
    else if (i % 3 === 1) new RemoteResource(stack, id, { host, check: [`test -e ${id}`], apply: [`touch ${id}`] });
    else new RemoteCommand(stack, id, { host, inline: [`touch ${id}`] });
  }
}

/** A first plan connects to nothing. */
const fleetPlan = (count: number, release: "0.2" | "today") =>
  onHost(SshClient.OPENSSH, async (_box, project, _hostIn, lab, props) => {
    const { RemoteCommand, SshHost } = release === "today" ? library : await earlierRelease(lab);
    project.synth((stack) => {
      const host = new SshHost(stack, "fleet", { ...props, count });
      if (release === "today") addMembers(stack, new RemoteSequence(stack, "all", { host }), 20, "/srv");
      else new RemoteCommand(stack, "one", { host, inline: ["true"] });
    });
    await project.init();
    const plan = await project.start("plan");
    const { seconds, megabytes } = await measure(() => plan);
    if (release === "today") {
      fleetPeaks.megabytes = Math.max(fleetPeaks.megabytes, megabytes);
      // The host has one more, for the whole fleet.
      fleetPeaks.resourcesPerMachine = (Number(/Plan: (\d+) to add/.exec(plan.output)![1]) - 1) / count;
    }
    return seconds;
  });

async function fleetApply(size: number) {
  const lab = new Lab();
  try {
    const boxes = await startFleet(lab, size);
    const seconds = await timed(new Project(lab), "apply", (stack) => {
      const count = TerraformCount.of(size);
      const address = Fn.element(
        boxes.map((box) => box.address),
        count.index,
      );
      const host = new RemoteSequence(stack, "all", {
        host: new SshHost(stack, "fleet", {
          ...boxes[0].props,
          count,
          address,
          ssh: { ...boxes[0].ssh, client: SshClient.OPENSSH },
        }),
      });
      addMembers(stack, host, 3, host.pick(boxes.map((box) => box.home)));
    });
    if (!boxes.every((box) => ["m0", "m1", "m2"].every((name) => box.has(name)))) {
      throw new Error("A machine was missed");
    }
    return seconds;
  } finally {
    await lab.end();
  }
}

export const SEQUENCE_SCENES = {
  "A server of 20 members, one changed": () => changeServer("sequence"),
  "The same with `detectDrift`": () => changeServer("sequence", true),
  "The same with pyinfra": () => changeServer("pyinfra"),
  "The same with Ansible": () => changeServer("ansible"),
  "20 commands as members": () => twentyCommands("today"),
  "20 commands in a chain, on release 0.2": () => twentyCommands("0.2"),
  "First plan of 20 members on 200 machines": () => fleetPlan(200, "today"),
  "First plan of one command on 200 machines, on release 0.2": () => fleetPlan(200, "0.2"),
  "First plan of 20 members on 1,000 machines": () => fleetPlan(1000, "today"),
  "First plan of one command on 1,000 machines, on release 0.2": () => fleetPlan(1000, "0.2"),
  "First apply of three members on 10 machines": () => fleetApply(10),
  "First apply of three members on 100 machines": () => fleetApply(100),
};
