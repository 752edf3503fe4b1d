import { parse } from "yaml";
import { copyExample, edit } from "../support/examples";
import { inputsOf, isReplaced, standIn } from "../support/grid-stack";
import type { Lab } from "../support/lab";
import { appWith, readmeOn, readmeProgram } from "../support/manual";
import { AWS_NEEDS } from "../support/moto";
import { testWith } from "../support/needs";
import { run } from "../support/process";
import { ThrowawayHost } from "../support/throwaway-host";
import { tool } from "../support/tools";

const ipv6Test = testWith("terraform", "sshd", "root", "Debian's packages", "IPv6");

/** A VM that lets root in with the agent, as the grid's do. */
async function gridMachine(lab: Lab, nodes = {}, address = "::1") {
  const machine = await ThrowawayHost.start(lab);
  await machine.sh("usermod -s /bin/sh -p '*' root");
  const { ssh } = (await machine.startSshd([], address))("root");
  const project = standIn(lab, { port: ssh.port, nodes }).setVariables({ public_key: "ssh-ed25519 AAAA" });
  project.env.SSH_AUTH_SOCK = lab.path("agent");
  await lab.start(tool("ssh-agent")!, ["-D", "-a", lab.path("agent")]).printed(/Agent pid/);
  await run(tool("ssh-add")!, [ssh.privateKeyPath], { env: project.env });
  return { machine, project };
}

for (const name of ["grid-hello", "grid-hello-provisioner"]) {
  ipv6Test(`${name} writes its file over IPv6, and again after an edit that replaces the VM`, async (lab) => {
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

ipv6Test("the README's program gives a VM a file for each name", async (lab) => {
  const { machine, project } = await gridMachine(lab, {}, "127.0.0.1");
  const { output } = await (await project.synthExample("hello", appWith(lab, "hello", readmeProgram()))).apply();
  expect(output).toMatch(/: This is api\n.*: This is blog\n/);
  expect(machine.read("/var/tmp/sites/blog")).toBe("This is blog\n");
});

testWith(...AWS_NEEDS)("the README's program for EC2 is valid with the real AWS provider", async (lab) => {
  const program = `import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
    import { AwsHost } from "cdktf-provision/aws";
    ${readmeOn("AwsHost")}`;
  const project = await standIn(lab).synthExample("hello", appWith(lab, "hello", program));
  expect((await project.terraform("validate")).output).toContain("The configuration is valid");
});

ipv6Test("grid-fleet gives each machine its node, a secret seed and its own file", async (lab) => {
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
