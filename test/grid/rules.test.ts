import { App, TerraformCount, TerraformStack, TerraformVariable, Testing } from "cdktf";
import { RemoteCommand } from "cdktf-provision";
import {
  GridAddress,
  GridDeployment,
  GridImage,
  GridNetwork,
  GridProvider,
  GridScheduler,
  GridVm,
} from "cdktf-provision/grid";
import { labTest } from "../support/needs";
import { assetsOf, jsonOf, newStack, warningsOf } from "../support/synth";

const KEY = "ssh-ed25519 AAAAC3Nza user@laptop";

function setting(networkProps = {}) {
  const { stack } = newStack();
  new GridProvider(stack, "grid");
  const network = new GridNetwork(stack, "net", { name: "net", ipRange: "10.1.0.0/16", ...networkProps });
  const vm = (props = {}, id = "vm") =>
    new GridVm(stack, id, { network, node: 1, name: "vm1", memory: 1024, ...props });
  return { stack, network, vm };
}

test.each([
  [{ name: "my-vm" }, 'web/vm: VM name "my-vm" can have only letters, digits and _. Write "my_vm".'],
  [{ name: `vm-${TerraformCount.of(2).index}` }, "can have only letters"],
  [{ name: "n".repeat(37) }, "at most 36"],
  [{ name: "n".repeat(35), publicIp6: true }, "at most 34"],
  [{ name: "ygg" }, "reserved"],
  [{ publicIp: true, disks: [{ name: "vm1ip", size: 1, mountPoint: "/d" }] }, 'name "vm1ip" is used twice'],
  [{ node: 0 }, "node is 0"],
  [{ network: undefined }, "VMs need one"],
  [{ cpu: 33 }, "cpu is 33. Give a whole number from 1 to 32."],
  [{ memory: undefined }, "memory is undefined"],
  [{ memory: 2 }, "of MB from 256 to 262144"],
  [{ rootfsSize: 0 }, "from 1024"],
  [{ cpu: 8, rootfsSize: 1024 }, "with this cpu and memory, is 1024. Give a whole number of MB from 2048"],
  [{ disks: [{ size: 0, mountPoint: "/d" }] }, "of GB from 1 to 10240"],
  [{ disks: [{ size: 1, mountPoint: "/" }] }, 'mountPoint "/"'],
  [{ image: GridImage.UBUNTU_22_04_FULL }, "a full VM boots from a disk"],
  [{ flist: "https://hub.grid.tf/a.tar" }, "ends in .flist or .fl"],
  [{ entrypoint: "/bin/sh -c 'x" }, "unclosed quote"],
  [{ gpus: ["nvidia"] }, "slot/vendor/device"],
  [{ ip: "10.1.2.1" }, "from 2 to 254"],
  [{ ip: "10.2.2.2" }, 'in "10.1.0.0/16"'],
  [{ ip: "10.1.2.2", count: 2 }, "the same for every machine"],
  [{ myceliumIpSeed: "abc" }, "not 12 hex digits"],
  [{ myceliumIpSeed: "FFFFFFFFFFFF" }, "all 0 or all f"],
  [{ envVars: { "A-B": "c" } }, 'envVars has the name "A-B"'],
  [{ envVars: { A: "x".repeat(3e6) } }, "must fit 2 MB"],
  [{ sshPublicKey: "~/.ssh/id.pub" }, "use sshPublicKeyPath"],
  [{ sshPublicKey: "-----BEGIN OPENSSH PRIVATE KEY-----" }, "holds a private key"],
  [{ sshPublicKey: `${KEY}, work` }, "has a comma"],
  [{ sshPublicKeyPath: "no/such.pub" }, "does not exist"],
  [{ mycelium: true, address: GridAddress.PLANETARY }, "not enabled. Set planetary: true."],
  [{ address: GridAddress.WIREGUARD }, "addWgAccess"],
])("refuses VM %#", (props, message) => {
  expect(() => setting().vm(props)).toThrow(message);
});

test.each([
  [
    { ipRange: "10.1.0.0/24" },
    'web/net: ipRange "10.1.0.0/24" is not a /16, from which each node gets a /24. Write "10.1.0.0/16".',
  ],
  [{ ipRange: "10.7.2.0/16" }, 'Write "10.7.0.0/16"'],
  [{ name: "my-net" }, "only letters"],
  [{ name: "pub" }, 'no VM can join a network named "pub"'],
  [{ myceliumKeys: { 1: "abc" } }, "not 64 hex digits"],
  [{ myceliumKeys: { 7: "ab".repeat(32) } }, 'a key for "7", which is not one of the nodes 1'],
  [{ nodes: Array.from({ length: 254 }, (_, i) => i + 1) }, "subnets for only 253"],
  [{ count: 2 }, "is repeated"],
])("refuses network %#", (props, message) => {
  expect(() => jsonOf(TerraformStack.of(setting(props).vm()))).toThrow(message);
});

const vms = [{ name: "vm", memory: 256, mounts: [{ name: "nothing", mountPoint: "/d" }] }];
const qsfs = [{ name: "q", minimalShards: 3, expectedShards: 2 }];

test.each([
  [({ stack }) => jsonOf(stack), "the network has no nodes"],
  [
    ({ stack, network }) => new GridDeployment(stack, "d", { node: 1, network, vms }),
    'mount "nothing" is not a disk or QSFS',
  ],
  [({ stack }) => new GridDeployment(stack, "d", { node: 1 }), "the deployment is empty"],
  [
    ({ stack }) => new GridDeployment(stack, "d", { node: 1, zdbs: [{ name: "z", size: 1, password: "p" } as never] }),
    'Use one of "user", "seq"',
  ],
  [({ stack }) => new GridDeployment(stack, "d", { node: 1, qsfs: qsfs as never }), "minimalShards of QSFS"],
  [({ vm }) => [vm({ ip: "10.1.2.2" }), vm({ ip: "10.1.2.2" }, "other")], "is given to two VMs"],
  [({ vm }) => vm().deployment.vm("other"), 'vms has no "other". It has "vm1".'],
  [
    ({ stack, vm }) => new RemoteCommand(stack, "run", { host: vm({ sshPublicKey: KEY }), inline: ["true"] }),
    "no address that can be reached",
  ],
  [
    ({ stack, vm }) => new RemoteCommand(stack, "run", { host: vm({ mycelium: true }), inline: ["true"] }),
    "has no ssh",
  ],
  [
    ({ stack, network }) =>
      new GridVm(new TerraformStack(App.of(stack), "other"), "vm", { network, node: 1, name: "v", memory: 256 }),
    "is in another stack",
  ],
  [
    ({ stack, vm }) => [
      vm(),
      new GridNetwork(stack, "twin", { name: "net", nodes: [1], ipRange: "10.2.0.0/16" }),
      jsonOf(stack),
    ],
    "is also that of web/twin",
  ],
  [({ network }) => network.accessWgConfig, "Set addWgAccess"],
  [({ stack }) => new GridScheduler(stack, "s", { requests: [{ name: "a" }] }).nodeFor("b"), 'there is no request "b"'],
  [({ stack }) => new GridScheduler(stack, "s", { requests: [{ name: "a" }, { name: "a" }] }), "given twice"],
  [({ stack }) => new GridProvider(stack, "p", { network: "mainnet" }), 'network is "mainnet"'],
  [({ stack }) => new GridProvider(stack, "p", { relayUrl: "https://relay" }), "must start with wss://"],
  [({ stack }) => new GridProvider(stack, "p", { mnemonic: "too short" }), "neither a phrase"],
])("refuses mistake %#", (make, message) => {
  expect(() => make(setting())).toThrow(message);
});

test("tokens pass every rule", () => {
  const { stack, vm } = setting();
  const [text, number] = [
    new TerraformVariable(stack, "text", {}).stringValue,
    new TerraformVariable(stack, "number", {}).numberValue,
  ];
  const network = new GridNetwork(stack, "other", {
    name: text,
    ipRange: text,
    nodes: [number],
    myceliumKeys: { [text]: text },
  });
  const texts = {
    name: text,
    flist: text,
    entrypoint: text,
    ip: text,
    myceliumIpSeed: text,
    sshPublicKey: text,
    gpus: [text],
  };
  vm({
    network,
    ...texts,
    node: number,
    cpu: number,
    memory: number,
    rootfsSize: number,
    disks: [{ size: number, mountPoint: text }],
  });
  vm({}, "plain");
  expect(jsonOf(stack).resource.grid_deployment.vm.vms[0]).toMatchObject({
    cpu: "${var.number}",
    flist: expect.stringContaining("var.text"),
  });
});

test("nodes join once, and only deployments that may share a node wait for each other", () => {
  const { stack, vm } = setting({ nodes: [1] });
  [1, 2, 1].forEach((node, i) => vm({ node }, `vm${i}`));
  const { grid_network, grid_deployment } = jsonOf(stack).resource;
  expect(grid_network.net.nodes).toEqual([1, 2]);
  expect(["vm0", "vm1", "vm2"].map((id) => grid_deployment[id].depends_on)).toEqual([
    undefined,
    undefined,
    ["grid_deployment.vm0"],
  ]);
});

labTest("a public key is the same however its file was saved", async (lab) => {
  const { stack, vm } = setting();
  vm({ sshPublicKeyPath: lab.write("my clé.pub", `\ufeff${KEY}\r\n\r\n${KEY}2\r\n`) });
  expect(jsonOf(stack).resource.grid_deployment.vm.vms[0].env_vars).toEqual({ SSH_KEY: `${KEY}\n${KEY}2` });
});

test("a literal mnemonic gets a warning", () => {
  const { stack } = newStack();
  new GridProvider(stack, "grid", { mnemonic: Array(12).fill("word").join(" ") });
  expect(warningsOf(stack)).toEqual([expect.stringContaining("A literal mnemonic")]);
});

test("a network's name is its own, whatever its nodes, provider or instance", () => {
  const network = { name: "twin", ipRange: "10.2.0.0/16" };
  const { stack } = setting();
  const provider = new GridProvider(stack, "other", { alias: "other" });
  new GridNetwork(stack, "one", { ...network, nodes: [1] });
  new GridNetwork(stack, "two", { ...network, nodes: [2], provider });
  new GridNetwork(stack, "many", { ...network, name: "many", nodes: [3], count: 2 });
  expect(() => jsonOf(stack)).toThrow(/is also that of web\/two[^]*is the same for every instance/);
});

test("the provider's version can be a pre-release, and a grid that needs one says so", () => {
  const stackWith = (props) => new GridProvider(new TerraformStack(Testing.app(), "web"), "grid", props).cdktfStack;
  const { terraform, provider } = jsonOf(stackWith({ network: "dev", version: "1.11.2-dev" }));
  expect([terraform.required_providers.grid.version, provider.grid]).toEqual(["1.11.2-dev", [{ network: "dev" }]]);
  expect(warningsOf(stackWith({ network: "dev" }))).toEqual([expect.stringContaining("pre-release")]);
});

test.each([true, false])("a VM with waitForCloudInit %s says so to its steps", (waitForCloudInit) => {
  const { stack, network } = setting();
  const host = new GridVm(stack, "vm", {
    network,
    node: 1,
    name: "vm",
    memory: 256,
    mycelium: true,
    ssh: {},
    waitForCloudInit,
  });
  new RemoteCommand(stack, "hello", { host, inline: ["true"] });
  expect(assetsOf(stack).some((text) => /^wait_for_cloud_init$/m.test(text))).toBe(waitForCloudInit);
});
