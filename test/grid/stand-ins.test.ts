import { Fn, TerraformCount, TerraformOutput } from "cdktf";
import { RemoteCommand } from "cdktf-provision";
import { GridAddress, GridDeployment, GridNetwork, GridProvider, GridScheduler, GridVm } from "cdktf-provision/grid";
import { parse } from "yaml";
import { copyExample, edit } from "../support/examples";
import { type Answers, withStandIns } from "../support/grid";
import type { Lab } from "../support/lab";
import { AWS_NEEDS } from "../support/moto";
import { testWith } from "../support/needs";
import { run } from "../support/process";
import { Project } from "../support/project";
import { Sshd } from "../support/sshd";
import { ThrowawayHost } from "../support/throwaway-host";
import { tool } from "../support/tools";

// The provider and a live grid cannot run here. Real Terraform evaluates the expressions, with stand-ins for both.

const planTest = testWith("terraform");
const rootTest = testWith("terraform", "sshd", "root", "Debian's packages", "IPv6");

function standIn(lab: Lab, answers?: Answers) {
  const project = new Project(lab);
  project.rewrite = withStandIns(answers);
  return project;
}

function networkIn(stack, props = {}) {
  new GridProvider(stack, "grid");
  return new GridNetwork(stack, "net", { name: "net", ipRange: "10.1.0.0/16", ...props });
}

const oneVm = (props) => (stack) =>
  new GridVm(stack, "vm", { network: networkIn(stack), node: 1, name: "vm1", memory: 1024, ...props });
const inputsOf = (project: Project, name: string) =>
  JSON.parse(project.state)
    .resources.find((each) => each.name === name)
    .instances.map(({ attributes }) => attributes.input.value);
const isReplaced = (plan: string) => /# terraform_data.grid_deployment_\S+ will be replaced/.test(plan);

/** A VM on ::1 that lets root in with the agent, as the grid's do. */
async function gridMachine(lab: Lab, nodes = {}) {
  const machine = await ThrowawayHost.start(lab);
  await machine.sh("usermod -s /bin/sh -p '*' root");
  const { ssh } = (await machine.startSshd([], "::1"))("root");
  const project = standIn(lab, { port: ssh.port, nodes }).setVariables({ public_key: "ssh-ed25519 AAAA" });
  project.env.SSH_AUTH_SOCK = lab.path("agent");
  await lab.start(tool("ssh-agent")!, ["-D", "-a", lab.path("agent")]).printed(/Agent pid/);
  await run(tool("ssh-add")!, [ssh.privateKeyPath], { env: project.env });
  return { machine, project };
}

for (const name of ["grid-hello", "grid-hello-provisioner"]) {
  rootTest(`${name} writes its file over IPv6, and again after an edit that replaces the VM`, async (lab) => {
    const { machine, project } = await gridMachine(lab);
    const app = copyExample(lab, name);
    await (await project.synthExample(name, app)).apply();
    expect(machine.read("/root/readme.txt")).toBe("Hello world!\n");
    expect(await (await project.synthExample(name, app)).plan()).toContain("No changes");

    await machine.sh("rm -rf /root/readme.txt /root/.cdktf-provision");
    edit(`${app}/examples/${name}/main.ts`, "cpu: 2", "cpu: 4");
    expect(isReplaced((await (await project.synthExample(name, app)).apply()).output)).toBe(true);
    expect(machine.read("/root/readme.txt")).toBe("Hello world!\n");
  });
}

rootTest("grid-fleet gives each machine its node, a secret seed and its own file", async (lab) => {
  const { machine, project } = await gridMachine(lab, { alpha: 11, beta: 12, gamma: 12 });
  const { output } = await (await project.synthExample("grid-fleet")).apply();
  const [network] = inputsOf(project, "grid_network_net");
  const vms = inputsOf(project, "grid_deployment_vm").map(({ vms: [vm] }) => vm);
  expect([network.nodes, Object.keys(network.mycelium_keys), vms.map(({ node }) => node)]).toEqual([
    [11, 12],
    ["11", "12"],
    [11, 12, 12],
  ]);
  const [alpha, beta, gamma] = vms.map(({ ip }) => ip);
  expect(parse(machine.read("/etc/fleet/beta.yaml"))).toEqual({ name: "beta", peers: { alpha, beta, gamma } });
  expect([alpha, beta, beta === gamma]).toEqual([
    expect.stringMatching(/^127.0.11./),
    expect.stringMatching(/^127.0.12./),
    false,
  ]);

  const secrets = [...Object.values<string>(network.mycelium_keys), ...vms.map((vm) => vm.mycelium_ip_seed)];
  expect(secrets.map((secret) => /^[0-9a-f]+$/.test(secret) && secret.length)).toEqual([64, 64, 12, 12, 12]);
  expect([new Set(secrets).size, secrets.filter((secret) => output.includes(secret))]).toEqual([5, []]);
  expect(await (await project.synthExample("grid-fleet")).plan()).toContain("No changes");
});

testWith(...AWS_NEEDS)("grid-and-aws is valid with the real AWS provider", async (lab) => {
  const project = await standIn(lab).synthExample("grid-and-aws");
  expect((await project.terraform("validate")).output).toContain("The configuration is valid");
});

planTest("Mycelium secrets outlive a replacement, and differ between states", async (lab) => {
  const secretsOf = (project: Project) => [
    inputsOf(project, "grid_network_net")[0].mycelium_keys[1],
    inputsOf(project, "grid_deployment_vm")[0].vms[0].mycelium_ip_seed,
  ];
  const [project, other] = [standIn(lab), standIn(lab)];
  await project.apply(oneVm({ mycelium: true }));
  await other.apply(oneVm({ mycelium: true }));
  const before = secretsOf(project);
  expect(secretsOf(other).filter((secret) => before.includes(secret))).toEqual([]);
  expect(isReplaced((await project.apply(oneVm({ mycelium: true, cpu: 2 }))).output)).toBe(true);
  expect(secretsOf(project)).toEqual(before);
});

planTest("the edits that the provider cannot make are planned as replacements, and no others", async (lab) => {
  const project = standIn(lab);
  await project.apply(oneVm({}));
  const replacing = [
    { name: "vm2" },
    { node: 2 },
    { memory: 2048 },
    { envVars: { A: "b" } },
    { planetary: true },
    { mycelium: true },
    { entrypoint: "/init" },
  ];
  const inPlace = [
    { cpu: 1, planetary: false },
    { flistChecksum: "abc" },
    { solutionType: "mine" },
    { cpu: 4, lifecycle: { ignoreChanges: ["vms[0].cpu"] } },
  ];
  // The stand-in keeps its arguments one level down, where ignore_changes does not reach.
  project.rewrite = (json) => withStandIns()(JSON.parse(JSON.stringify(json).replace('"vms[0].cpu"', '"input"')));
  for (const props of [...replacing, ...inPlace]) {
    expect([props, isReplaced(await project.plan(oneVm(props)))]).toEqual([props, replacing.includes(props as never)]);
  }
});

planTest("with a disk, a replacement is refused at plan until the user opts in; destroy is not", async (lab) => {
  const project = standIn(lab);
  const disks = [{ size: 10, mountPoint: "/data" }];
  await project.apply(oneVm({ disks }));
  expect(await project.plan()).toContain("No changes");
  const { state } = project;
  for (const props of [{ cpu: 2, disks }, { node: 2, disks }, { disks: [{ size: 20, mountPoint: "/data" }] }]) {
    expect(await project.failToApply(oneVm(props))).toMatch(
      /test\/vm: this change replaces the deployment.*set allowDataLoss: true/,
    );
  }
  expect(JSON.parse(project.state).resources).toEqual(JSON.parse(state).resources);
  expect(isReplaced((await project.apply(oneVm({ cpu: 2, disks, allowDataLoss: true }))).output)).toBe(true);
  await project.apply(oneVm({ cpu: 2, disks }));
  expect(await project.destroy()).toContain("Destroy complete");
});

planTest(
  "the last VM of a deployment comes and goes in place; a fleet replaces only the member that changed",
  async (lab) => {
    const project = standIn(lab);
    const build = (names: string[], cpus: number[]) => (stack) => {
      const network = networkIn(stack);
      new GridDeployment(stack, "many", { network, node: 1, vms: names.map((name) => ({ name, memory: 256 })) });
      const count = TerraformCount.of(cpus.length);
      new GridVm(stack, "fleet", {
        network,
        node: 1,
        count,
        name: `vm${count.index}`,
        memory: 256,
        cpu: Fn.element(cpus, count.index),
      });
    };
    const replacedBy = async (...args: Parameters<typeof build>) =>
      (await project.apply(build(...args))).output.match(/grid_deployment_\S+(?= will be replaced)/g);
    await replacedBy(["a"], [1, 1]);
    expect(await replacedBy(["a", "b"], [1, 1, 1])).toBeNull();
    expect(await replacedBy(["a"], [1, 2, 1])).toEqual(["grid_deployment_fleet[1]"]);
    expect(await replacedBy(["b", "a"], [1, 2, 1])).toEqual(["grid_deployment_many"]);
    expect(new Set(inputsOf(project, "grid_deployment_fleet").map(({ vms }) => vms[0].ip)).size).toBe(3);
    expect(await project.failToApply(build(["b", "a"], Array(224).fill(1)))).toContain("would get the same private IP");
  },
);

planTest("a new request can be planned while the scheduler still shows its old nodes", async (lab) => {
  const project = standIn(lab, { nodes: { a: 11 } });
  const build = (names: string[]) => (stack) => {
    const network = networkIn(stack, { addWgAccess: true });
    const scheduler = new GridScheduler(stack, "scheduler", { requests: names.map((name) => ({ name })) });
    const count = TerraformCount.of(names.length);
    new GridVm(stack, "vm", {
      network,
      count,
      node: scheduler.nodeAt(count.index),
      name: `vm${count.index}`,
      memory: 256,
    });
    new TerraformOutput(stack, "wireguard", { value: network.accessWgConfig, sensitive: true });
  };
  await project.apply(build(["a"]));
  const plan = await project.plan(build(["a", "b"]));
  expect([plan.includes("grid_deployment_vm[1] will be created"), isReplaced(plan)]).toEqual([true, false]);
});

testWith("terraform", "sshd")(
  "each VM of a deployment is a host: masks are stripped, and an empty address names its cause",
  async (lab) => {
    const box = await Sshd.start(lab);
    const build = (address: GridAddress) => (stack) => {
      const vms = [
        { name: "other", memory: 256 },
        { name: "web", memory: 256, planetary: true, publicIp: true, address, ssh: box.ssh },
      ];
      const host = new GridDeployment(stack, "many", { network: networkIn(stack), node: 1, vms }).host("web");
      new RemoteCommand(stack, "hello", { host, inline: [`echo ${host.address} >>log`] });
    };
    const project = standIn(lab, { addresses: { planetary_ip: "" } });
    expect(await project.failToApply(build(GridAddress.PLANETARY))).toContain(
      "the address is empty. The VM got no planetary address. The node is probably a light one",
    );
    await project.apply(build(GridAddress.PUBLIC_IPV4));
    expect(box.takeLog()).toEqual(["127.0.0.1"]);
  },
);
