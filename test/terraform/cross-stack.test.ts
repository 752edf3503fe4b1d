import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import {
  App,
  DataResource,
  LocalBackend,
  Op,
  TerraformCount,
  TerraformIterator,
  TerraformLocal,
  TerraformOutput,
  TerraformStack,
  TerraformVariable,
  Testing,
} from "cdktf";
import {
  type BaseHost,
  CloudInit,
  Content,
  LocalCommand,
  RemoteCommand,
  RemoteFacts,
  RemoteFiles,
  RemoteGroup,
  RemoteRelease,
  RemoteSequence,
  RemoteService,
  RemoteUser,
  RemoteValue,
  sshConfig,
  SshHost,
} from "cdktf-provision";
import { AwsAddress, AwsHost } from "cdktf-provision/aws";
import { GridDeployment, GridScheduler, GridVm } from "cdktf-provision/grid";
import { tarOf } from "../support/archives";
import { startFleet } from "../support/fleet";
import { networkIn, standIn } from "../support/grid-stack";
import { AMI, AWS_NEEDS, Moto } from "../support/moto";
import { opensshTest, rootTest, testWith } from "../support/needs";
import { Project } from "../support/project";
import { Sshd } from "../support/sshd";
import { newStack } from "../support/synth";
import { ThrowawayHost } from "../support/throwaway-host";
import { ROOT } from "../support/tools";

/** Each text or number that an object of the public API hands out, and each host, by the reports that lint keeps fresh. */
function handedOut() {
  const reports = readdirSync(join(ROOT, "api"))
    .map((name) => readFileSync(join(ROOT, "api", name), "utf8"))
    .join("\n");
  const classes = [...reports.matchAll(/^export (?:abstract )?class (\w+)([^]*?)^}/gm)];
  const VALUE = /^ {4}(?:abstract |readonly |get )*(\w+)\??(?:\(.*\))?: (?:string|number|Record<|Grid\w+Outputs)/gm;
  return new Set([
    ...classes.flatMap(([, name, body]) => [...body.matchAll(VALUE)].map(([, member]) => `${name}.${member}`)),
    ...[...reports.matchAll(/^export function (\w+).*: string;/gm)].map(([, name]) => name),
    ...classes.filter(([, , body]) => /^ extends (Base|Grid)Host/.test(body)).map(([, name]) => `${name} as a host`),
  ]);
}

const NEVER_TOKENS = ["AwsHost.emptyAddressHint", "BaseHost.count", "GridHost.emptyAddressHint", "GridProvider.alias"];

/** A `fqn` is waited for, a host gets a step, and any other is read. On a fleet it is read for each machine. */
type Uses<World> = Record<string, (world: World) => unknown>;

const members = <World>(name: string, of: (world: World) => object, names: string): Uses<World> =>
  Object.fromEntries(names.split(" ").map((member) => [`${name}.${member}`, (world: World) => of(world)[member]]));

function sshWorld(stack: TerraformStack, login, word: string) {
  const secret = new TerraformVariable(stack, "secret", { sensitive: true, default: `hunter2-${word}` }).stringValue;
  const identity = new DataResource(stack, "vm").id;
  const box = new SshHost(stack, "box", { ...login, identity });
  const keys = TerraformIterator.fromList(new TerraformVariable(stack, "keys", { default: [word] }).listValue);
  const fleet = new SshHost(stack, "fleet", { ...login, forEach: keys, identity: `${identity}-${keys.key}` });
  const sequence = new RemoteSequence(stack, "all", { host: box, sudo: true });
  const value = new RemoteValue(stack, "value", { host: fleet, inline: [`echo ${word} ${fleet.key}`] });
  return {
    ...{ stack, box, fleet, sequence, value },
    user: new RemoteUser(stack, "user", { host: sequence, name: `user-${word}` }),
    group: new RemoteGroup(stack, "group", { host: box, sudo: true, name: `group-${word}` }),
    files: new RemoteFiles(stack, "files", { host: fleet, files: { [`/tmp/${word}`]: Content.text(secret) } }),
    release: new RemoteRelease(stack, "release", {
      ...{ host: sequence, root: `/srv/${identity}`, version: identity },
      archive: Content.bytes(tarOf({ name: word })),
    }),
    command: new RemoteCommand(stack, "command", { host: box, inline: ["true"] }),
    local: new LocalCommand(stack, "local", { inline: ["true"] }),
    facts: new RemoteFacts(stack, "facts", { host: box }),
    init: new CloudInit({ files: { "/id": Content.text(identity) } }),
  };
}

type SshWorld = ReturnType<typeof sshWorld>;
const ON_SSH: Uses<SshWorld> = {
  ...members<SshWorld>("RemoteRelease", ({ release }) => release, "current path"),
  "SshHost as a host": ({ fleet }) => fleet,
  "RemoteSequence as a host": ({ sequence }) => sequence,
  ...members<SshWorld>("SshHost", ({ box }) => box, "address identity"),
  ...members<SshWorld>("BaseHost", ({ box }) => box, "address identity sshCommand"),
  ...members<SshWorld>("BaseHost", ({ fleet }) => fleet, "addresses addressesByKey ids idsByKey sshCommands"),
  "BaseHost.index": ({ fleet }) => fleet.listOf(`${fleet.index}`),
  "BaseHost.key": ({ fleet }) => fleet.listOf(fleet.key),
  "BaseHost.listOf": ({ fleet, value }) => fleet.listOf(value.value),
  "BaseHost.mapOf": ({ fleet, value }) => fleet.mapOf(value.value),
  "BaseHost.pick": ({ fleet }) => fleet.listOf(fleet.pick(fleet.ids)),
  ...members<SshWorld>("RemoteSequence", ({ sequence }) => sequence, "address identity fqn"),
  ...members<SshWorld>("RemoteValue", ({ value }) => value, "values valuesByKey fqn"),
  "RemoteValue.value": ({ fleet, value }) => fleet.listOf(value.value),
  "RemoteFiles.digest": ({ fleet, files }) => fleet.listOf(files.digest),
  "RemoteFiles.digests": ({ files }) => files.digests,
  ...members<SshWorld>(
    "RemoteFacts",
    ({ facts }) => facts,
    "architecture codename distribution family hostname init memoryMb processors version fqn",
  ),
  "RemoteFacts.choose": ({ facts }) => facts.choose("family", { debian: ["apt"], rhel: ["dnf"] }),
  "RemoteUser.name": ({ user }) => user.name,
  "RemoteGroup.name": ({ group }) => group.name,
  "RemoteStep.fqn": ({ user }) => user.fqn,
  "RemoteCommand.fqn": ({ command }) => command.fqn,
  "LocalCommand.fqn": ({ local }) => local.fqn,
  "CloudInit.userData": ({ init }) => init.userData,
  "CloudInit.userDataBase64": ({ init }) => init.userDataBase64(),
  sshConfig: ({ stack }) => sshConfig(stack),
};

function gridWorld(stack: TerraformStack, ssh) {
  const network = networkIn(stack, { addWgAccess: true });
  const scheduler = new GridScheduler(stack, "scheduler", { requests: [{ name: "a" }] });
  const machine = { memory: 512, publicIp: true, mycelium: true, ssh };
  const key = "0".repeat(64);
  const backends = [{ address: "[::1]:1", namespace: "n", password: "p" }];
  const sizes = {
    cache: 1,
    minimalShards: 1,
    expectedShards: 2,
    redundantGroups: 0,
    redundantNodes: 0,
    maxZdbDataDirSize: 1,
  };
  const deployment = new GridDeployment(stack, "pair", {
    ...{ network, node: scheduler.nodeFor("a"), vms: [{ name: "a", ...machine }] },
    zdbs: [{ name: "zdb", size: 1, mode: "user", password: "p" }],
    qsfs: [
      {
        name: "qsfs",
        ...sizes,
        encryptionKey: key,
        metadata: { prefix: "p", encryptionKey: key, backends },
        groups: [{ backends }],
      },
    ],
  });
  const count = TerraformCount.of(2);
  const vm = new GridVm(stack, "vm", { network, node: 2, name: `vm${count.index}`, count, ...machine });
  return { network, scheduler, deployment, vm, host: deployment.host() };
}

type GridWorld = ReturnType<typeof gridWorld>;
const ON_THE_GRID: Uses<GridWorld> = {
  "GridVm as a host": ({ vm }) => vm,
  "GridHost as a host": ({ host }) => host,
  ...members<GridWorld>("GridHost", ({ host }) => host, "address identity outputs fqn"),
  ...members<GridWorld>("GridResource", ({ network }) => network, "id fqn"),
  ...members<GridWorld>(
    "GridNetwork",
    ({ network }) => network,
    "accessWgConfig externalIp externalSk name nodeDeploymentId nodesIpRange publicNodeId",
  ),
  ...members<GridWorld>("GridScheduler", ({ scheduler }) => scheduler, "nodes nodesByName"),
  "GridScheduler.nodeAt": ({ scheduler }) => scheduler.nodeAt(0),
  "GridScheduler.nodeFor": ({ scheduler }) => scheduler.nodeFor("a"),
  "GridDeployment.ipRange": ({ deployment }) => deployment.ipRange,
  "GridDeployment.vm": ({ vm }) => vm.listOf(vm.deployment.vm().ip),
  "GridDeployment.zdb": ({ deployment }) => deployment.zdb(),
  "GridDeployment.qsfs": ({ deployment }) => deployment.qsfs(),
};

const ON_AWS: Uses<AwsHost> = {
  "AwsHost as a host": (host) => host,
  "AwsHost.fqn": (host) => host.fqn,
  "AwsHost.attribute": (host) => host.listOf(host.attribute("arn")),
  ...Object.fromEntries(
    ["address", "id", "identity", "privateIp"].map((name) => [`AwsHost.${name}`, (host) => host.listOf(host[name])]),
  ),
};

test("these tests have all that the public API hands out", () => {
  expect([...Object.keys({ ...ON_SSH, ...ON_THE_GRID, ...ON_AWS }), ...NEVER_TOKENS].sort()).toEqual(
    [...handedOut()].sort(),
  );
});

/** Applies a stack that makes the world, and then one that uses all of it, and must read the same. */
async function expectToWork<World>(project: Project, uses: Uses<World>, build: (first, second) => World) {
  const app = new App({ outdir: project.outdir });
  const stacks = ["first", "second"].map((id) => new TerraformStack(app, id));
  for (const stack of stacks) {
    new LocalBackend(stack, { path: join(project.outdir, "stacks", stack.node.id, "terraform.tfstate") });
  }
  const [first, second] = stacks;
  const world = build(first, second);
  const hosts: BaseHost[] = [];
  for (const [name, use] of Object.entries(uses)) {
    const id = name.replace(/\W/g, "_");
    const given = use(world);
    if (name.endsWith(".fqn")) new DataResource(second, id, { dependsOn: [{ fqn: given as string }] });
    else if (!name.endsWith("host")) {
      stacks.forEach((stack) => new TerraformOutput(stack, `read_${id}`, { value: given, sensitive: true }));
    } else {
      const host = given as BaseHost;
      const { values } = new RemoteValue(second, id, { host, inline: [`echo ${host.identity}`] });
      [host.ids, values].forEach(
        (value, i) => new TerraformOutput(stacks[i], `read_${id}`, { value, sensitive: true }),
      );
      hosts.push(host);
    }
  }
  app.synth();
  expect([second.dependencies.map(String), hosts.length > 0]).toEqual([["first"], true]);
  const read = async (id: string) => {
    project.folder = join(project.outdir, "stacks", id);
    if (id === "first") project.rewritten();
    await project.apply();
    return Object.entries(project.outputs).filter(([name]) => name.startsWith("read_"));
  };
  const theirs = await read("first");
  expect(theirs).toHaveLength(Object.keys(uses).filter((name) => !name.endsWith(".fqn")).length);
  expect(await read("second")).toEqual(theirs);
  expect(await project.plan()).toContain("No changes");
}

rootTest("another stack gets this one's values, though it has constructs with the same ids", async (lab) => {
  const login = (await (await ThrowawayHost.start(lab)).startSshd())("deploy");
  const project = new Project(lab);
  await expectToWork(project, ON_SSH, (first, second) => {
    sshWorld(second, login, "second");
    return sshWorld(first, login, "first");
  });
  expect(project.outputs.read_RemoteValue_values).toEqual(["first first"]);
  expect(project.state).not.toContain("hunter2");
});

opensshTest("another stack gets the grid's values and hosts, on stand-ins", async (lab) => {
  const box = await Sshd.start(lab);
  const project = standIn(lab, { nodes: { a: 1 }, isWhole: true });
  await expectToWork(project, ON_THE_GRID, (first) => gridWorld(first, box.ssh));
});

testWith(...AWS_NEEDS).soak("another stack gets the values of a fleet on EC2, and steps on it", async (lab) => {
  const moto = await Moto.start(lab);
  const [box] = await moto.sshds(2);
  await expectToWork(moto.project(), ON_AWS, (first) => {
    new AwsProvider(first, "aws", { skipCredentialsValidation: true, skipRequestingAccountId: true });
    const instance = { ami: AMI, instanceType: "t3.micro", subnetId: moto.subnetId };
    return new AwsHost(first, "web", { ...instance, count: 2, address: AwsAddress.PRIVATE_IP, ssh: box.ssh });
  });
});

opensshTest("a sequence takes turns on another stack's fleet, and a value from there arrives closed", async (lab) => {
  const boxes = await startFleet(lab, 2);
  const project = new Project(lab);
  const app = new App({ outdir: project.outdir });
  const [first, second] = ["first", "second"].map((id) => new TerraformStack(app, id));
  for (const stack of [first, second]) new LocalBackend(stack, { path: lab.path(`${stack.node.id}.tfstate`) });
  const count = TerraformCount.of(new TerraformVariable(first, "size", { default: 2 }).numberValue);
  const fleet = new SshHost(first, "fleet", {
    count,
    address: `127.0.0.${Op.add(count.index, 1)}`,
    ssh: boxes[0].ssh,
    preview: true,
  });
  const token = new RemoteValue(first, "token", { host: fleet, onlyOn: 1, inline: ["pwd"] });
  const host = new RemoteSequence(second, "all", { host: fleet, detectDrift: true });
  new RemoteFiles(second, "set", {
    host,
    files: { [`${fleet.pick(boxes.map(({ home }) => home))}/token`]: Content.text(token.value) },
  });
  app.synth();
  for (const id of ["first", "second"]) {
    project.folder = join(project.outdir, "stacks", id);
    expect(/takes its turn/.test((await project.apply()).output)).toBe(id === "second");
  }
  expect(boxes.map((box) => [box.read("token"), box.mode("token")])).toEqual(Array(2).fill([boxes[1].home, "600"]));
});

test.each(["runOn", "restartOn", "reloadOn"])("%s cannot name a step of another stack", (prop) => {
  const { stack, host } = newStack();
  const given = { host, [prop]: [new RemoteFiles(stack, "set", { host })] };
  const other = new TerraformStack(App.of(stack), "other");
  expect(() =>
    prop === "runOn"
      ? new RemoteCommand(other, "next", { ...given, inline: ["true"] })
      : new RemoteService(other, "next", { ...given, name: "a" }),
  ).toThrow(`other/next: ${prop}[0] is web/set, which is in another stack`);
});

describe("a sensitive variable of another stack", () => {
  const synthWith = (use: (first, second, secret: string) => unknown) => {
    const app = Testing.app();
    const [first, second] = ["first", "second"].map((id) => new TerraformStack(app, id));
    use(first, second, new TerraformVariable(first, "secret", { sensitive: true }).stringValue);
    return () => app.synth();
  };
  const hello = (stack, host, word = "") => new RemoteCommand(stack, "hello", { host, inline: [`echo ${word}`] });
  const box = (stack, ssh = {}) => new SshHost(stack, "box", { address: "box", ssh });

  test.each<[string, Parameters<typeof synthWith>[0]]>([
    ["a sudo password", (first, second, sudoPassword) => hello(second, box(first, { sudoPassword }))],
    ["a key", (first, second, privateKey) => hello(second, box(first, { privateKey }))],
    ["a command", (_, second, secret) => hello(second, box(second), secret)],
    ["a local", (first, second, secret) => hello(second, box(second), new TerraformLocal(first, "a", secret).asString)],
    ["a local command", (_, second, secret) => new LocalCommand(second, "here", { inline: [`echo ${secret}`] })],
  ])("is refused as %s, which both states would hold", (_, use) => {
    expect(synthWith(use)).toThrow(/uses (var.secret|local.a) of the stack first, which is sensitive/);
  });

  test("is the user's own affair elsewhere", () => {
    const use = (first, second, value) => [hello(second, box(first)), new TerraformOutput(second, "out", { value })];
    expect(synthWith(use)).not.toThrow();
  });
});

opensshTest("an empty sequence keeps another stack's host in sight, to remove the last step on it", async (lab) => {
  const box = await Sshd.start(lab);
  const project = new Project(lab);
  const apply = async (step: (second, host) => unknown) => {
    const app = new App({ outdir: project.outdir });
    const [first, second] = ["first", "second"].map((id) => new TerraformStack(app, id));
    new LocalBackend(second, { path: lab.path("second.tfstate") });
    step(second, new SshHost(first, "box", { ...box.props, removeOrphans: true }));
    app.synth();
    project.folder = join(project.outdir, "stacks/second");
    await project.apply();
    return box.has("a");
  };
  const files = { [box.path("a")]: Content.text("a") };
  expect(await apply((second, host) => new RemoteFiles(second, "set", { host, files }))).toBe(true);
  expect(await apply((second, host) => new RemoteSequence(second, "none", { host }))).toBe(false);
});
