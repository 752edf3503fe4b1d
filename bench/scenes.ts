// What is not a race to deliver files: each scene gives seconds by name.
import { readlinkSync } from "node:fs";
import {
  Content,
  Delivery,
  RemoteCommand,
  RemoteFiles,
  RemotePackages,
  RemoteResource,
  RemoteUser,
  SshClient,
  SshHost,
  type SshHostProps,
} from "cdktf-provision";
import { Lab } from "../test/support/lab";
import { type Build, Project } from "../test/support/project";
import { Proxy } from "../test/support/proxy";
import { Sshd } from "../test/support/sshd";
import { ThrowawayHost } from "../test/support/throwaway-host";
import { measure } from "./measure";

export type Seconds = Record<string, number>;

export async function timed(project: Project, command: "apply" | "plan", build?: Build) {
  if (build) project.synth(build);
  await project.init();
  return (await measure(() => project.start(command, ...(command === "apply" ? ["-auto-approve"] : [])))).seconds;
}

/** A new host, 50 ms away. */
export async function onHost<T>(
  client: SshClient,
  work: (box: Sshd, project: Project, hostIn: (stack) => SshHost, lab: Lab, props: SshHostProps) => Promise<T>,
) {
  const lab = new Lab();
  try {
    const box = await Sshd.start(lab);
    const { port } = await Proxy.start(lab, box.port, 50);
    const props = { ...box.props, ssh: { ...box.ssh, port, client } };
    return await work(box, new Project(lab), (stack) => new SshHost(stack, "box", props), lab, props);
  } finally {
    await lab.end();
  }
}

const numbered = <T>(count: number, entry: (i: number) => [string, T]) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => entry(i)));

const chain = (client: SshClient) =>
  onHost(client, async (box, project, hostIn) => {
    const seconds = await timed(project, "apply", (stack) => {
      const host = hostIn(stack);
      let dependsOn: RemoteCommand[] = [];
      for (let i = 0; i < 20; i++) {
        dependsOn = [new RemoteCommand(stack, `c${i}`, { host, dependsOn, inline: [`echo ${i} >>log`] })];
      }
    });
    if (box.takeLog().length !== 20) throw new Error("The chain did not run");
    return seconds;
  });

const thousand = (kind: "files" | "links") =>
  onHost(SshClient.OPENSSH, async (box, project, hostIn) => {
    const entries = numbered(1000, (i) => [
      box.path(`www/${i}`),
      kind === "files" ? Content.text(`../target-${i}`) : `../target-${i}`,
    ]);
    const seconds = await timed(
      project,
      "apply",
      (stack) => new RemoteFiles(stack, "set", { host: hostIn(stack), delivery: Delivery.BUNDLE, [kind]: entries }),
    );
    if ((kind === "files" ? box.read("www/999") : readlinkSync(box.path("www/999"))) !== "../target-999") {
      throw new Error(`The ${kind} did not arrive`);
    }
    return seconds;
  });

const driftPlan = () =>
  onHost(SshClient.OPENSSH, async (box, project, hostIn) => {
    const files = numbered(500, (i) => [box.path(`www/${i}`), Content.text(`${i}`.repeat(300))]);
    await project.apply(
      (stack) =>
        new RemoteFiles(stack, "set", { host: hostIn(stack), delivery: Delivery.BUNDLE, detectDrift: true, files }),
    );
    return cleanPlan(project);
  });

/** Sets, users, packages and users' own kinds, as root through sudo. A service would need a virtual machine. */
async function mixedPlan() {
  const lab = new Lab();
  try {
    const machine = await ThrowawayHost.start(lab);
    const { address, ssh } = (await machine.startSshd())("deploy");
    const { port } = await Proxy.start(lab, ssh.port, 50);
    const project = new Project(lab);
    await project.apply((stack) => {
      const host = new SshHost(stack, "box", {
        address,
        ssh: { ...ssh, port, client: SshClient.OPENSSH },
        preview: true,
      });
      const watched = { host, sudo: true, detectDrift: true };
      ["dash", "tar", "gzip", "sed", "grep"].forEach((name, i) => {
        const files = numbered(20, (n) => [`/srv/${i}/${n}`, Content.text(`${n}`.repeat(300))]);
        new RemoteFiles(stack, `set${i}`, { ...watched, delivery: Delivery.BUNDLE, files });
        new RemotePackages(stack, `packages${i}`, { ...watched, install: [name] });
        new RemoteUser(stack, `user${i}`, { ...watched, name: `user${i}`, shell: "/bin/sh" });
        new RemoteResource(stack, `own${i}`, {
          ...watched,
          check: [`test -e /srv/own${i}`],
          apply: [`touch /srv/own${i}`],
        });
      });
    });
    return await cleanPlan(project);
  } finally {
    await lab.end();
  }
}

async function cleanPlan(project: Project) {
  const seconds = await timed(project, "plan");
  if (!/No changes(?![^]*Warning)/.test(await project.plan())) throw new Error("The plan is not clean");
  return seconds;
}

/** A first plan connects to nothing. */
const fleetPlan = (count: number) =>
  onHost(SshClient.BUILT_IN, (box, project) =>
    timed(project, "plan", (stack) => {
      const host = new SshHost(stack, "fleet", { ...box.props, count });
      for (let i = 0; i < 5; i++) new RemoteCommand(stack, `c${i}`, { host, inline: ["true"] });
    }),
  );

const synthOfSets = (sets: number) =>
  onHost(SshClient.BUILT_IN, async (_, project, hostIn) => {
    const began = performance.now();
    project.synth((stack) => {
      const host = hostIn(stack);
      for (let set = 0; set < sets; set++) {
        const files = numbered(100, (i) => [`/srv/${set}/${i}`, Content.text(`${set} ${i}`)]);
        new RemoteFiles(stack, `set${set}`, { host, delivery: Delivery.BUNDLE, files });
      }
    });
    return (performance.now() - began) / 1000;
  });

export const SCENES = {
  "20 commands in a chain, built-in": () => chain(SshClient.BUILT_IN),
  "20 commands in a chain, OpenSSH": () => chain(SshClient.OPENSSH),
  "First apply of 1,000 small files, OpenSSH": () => thousand("files"),
  "First apply of 1,000 links, OpenSSH": () => thousand("links"),
  "Clean plan of 500 files with `detectDrift`": driftPlan,
  "Clean plan of 20 mixed steps with `detectDrift` and `preview`": mixedPlan,
  "Synth of 5 bundles of 100 files": () => synthOfSets(5),
  "Synth of 50 bundles of 100 files": () => synthOfSets(50),
  "First plan of five steps on 10 machines": () => fleetPlan(10),
  "First plan of five steps on 50 machines": () => fleetPlan(50),
  "First plan of five steps on 100 machines": () => fleetPlan(100),
  "First plan of five steps on 200 machines": () => fleetPlan(200),
};
