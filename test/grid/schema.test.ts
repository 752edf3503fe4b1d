import { TerraformOutput } from "cdktf";
import { GridDeployment, GridNetwork, GridProvider, GridScheduler } from "cdktf-provision/grid";
import { attributePaths, departuresFromSchema, referencedPaths, SCHEMA } from "../support/grid";
import { labTest } from "../support/needs";
import { Project } from "../support/project";
import { jsonOf, newStack } from "../support/synth";

for (const name of ["grid-hello", "grid-hello-provisioner", "grid-fleet", "grid-and-aws"]) {
  labTest(`${name} follows the provider's schema`, async (lab) => {
    const { json } = await new Project(lab, "terraform").synthExample(name);
    expect(departuresFromSchema(json)).toEqual([]);
    expect(json.terraform.required_providers.grid).toEqual({ source: "threefoldtech/grid", version: ">= 1.11.2" });
  });
}

function everything() {
  const { stack } = newStack();
  const key = "ab".repeat(32);
  const backends = [{ address: "[::1]:9900", namespace: "n", password: "p" }];
  const urls = { substrateUrl: "wss://a", relayUrl: "wss://b", proxyUrl: "https://c" };
  new GridProvider(stack, "grid", { mnemonic: key, network: "test", keyType: "ed25519", rmbTimeout: 5, ...urls });
  const flags = { publicConfig: true, certified: true, dedicated: true, distinct: true };
  const scheduler = new GridScheduler(stack, "scheduler", {
    requests: [{ name: "a", cru: 1, mru: 1, sru: 1, hru: 1, farmId: 1, publicIpsCount: 1, nodeExclude: [9], ...flags }],
  });
  const network = new GridNetwork(stack, "net", {
    ...{ name: "net", ipRange: "10.1.0.0/16", nodes: [1], description: "d", addWgAccess: true, solutionType: "s" },
    ...{ myceliumKeys: { 1: key }, nodesIpRange: { 1: "10.1.2.0/24" } },
  });
  const deployment = new GridDeployment(stack, "all", {
    ...{ name: "all", node: 1, network, solutionProvider: 1, timeouts: { create: "10m" } },
    disks: [{ name: "disk", size: 1, description: "d" }],
    zdbs: [{ name: "zdb", size: 1, mode: "user", password: "p", public: true, description: "d" }],
    qsfs: [
      {
        ...{
          name: "qsfs",
          cache: 1,
          minimalShards: 1,
          expectedShards: 2,
          redundantGroups: 0,
          redundantNodes: 0,
          maxZdbDataDirSize: 1,
        },
        ...{
          encryptionKey: key,
          encryptionAlgorithm: "AES",
          compressionAlgorithm: "snappy",
          description: "d",
          groups: [{ backends }],
        },
        metadata: { encryptionKey: key, prefix: "p", type: "zdb", encryptionAlgorithm: "AES", backends },
      },
    ],
    vms: [
      {
        ...{
          name: "vm",
          memory: 256,
          rootfsSize: 1024,
          flistChecksum: "c",
          envVars: { myKey: "${x}" },
          myceliumIpSeed: "ABCDEF012345",
        },
        ...{
          ip: "10.1.2.2",
          gpus: ["0000:0e:00.0/1002/744c"],
          description: "d",
          mounts: [{ name: "disk", mountPoint: "/data" }],
        },
      },
    ],
  });
  const { accessWgConfig, externalIp, externalSk, publicNodeId, nodeDeploymentId, nodesIpRange } = network;
  const value = [
    [
      scheduler.id,
      scheduler.nodes,
      scheduler.nodesByName,
      deployment.id,
      deployment.ipRange,
      deployment.vm(),
      deployment.zdb("zdb"),
      deployment.qsfs(),
    ],
    [network.id, accessWgConfig, externalIp, externalSk, publicNodeId, nodeDeploymentId, nodesIpRange],
  ];
  new TerraformOutput(stack, "outputs", { value });
  return jsonOf(stack);
}

test("every attribute but zlogs can be set or read through the typed API", () => {
  const json = everything();
  expect(departuresFromSchema(json)).toEqual([]);
  const pathsIn = (value, path: string): string[] =>
    typeof value === "object"
      ? [
          path,
          ...Object.entries(value).flatMap(([key, each]) =>
            pathsIn(each, Array.isArray(value) ? path : `${path}.${key}`),
          ),
        ]
      : [path];

  const types = ["grid_network", "grid_deployment", "grid_scheduler"];
  const set = [
    ...pathsIn(json.provider.grid, "provider"),
    ...types.flatMap((type) => pathsIn(Object.values(json.resource[type]), type)),
  ];
  const all = (wanted) => [
    ...attributePaths(SCHEMA.provider.block, "provider", wanted),
    ...types.flatMap((type) => attributePaths(SCHEMA.resource_schemas[type].block, type, wanted)),
  ];
  const settable = all((each) => each.optional || each.required).filter((path) => !path.endsWith(".id"));
  expect(settable.filter((path) => !set.includes(path))).toEqual(["grid_deployment.vms.zlogs"]);
  const read = referencedPaths(json.output);
  expect(all((each) => each.computed).filter((path) => !read.includes(path))).toEqual(
    ["grid_deployment.zdbs.mode"].filter((path) => set.includes(path)),
  );
});

test("writes the values that keep a plan empty, and leaves users' keys alone", () => {
  const { all } = everything().resource.grid_deployment;
  expect(all).toMatchObject({ solution_type: "vm/all", vms: [{ node: 1, mycelium_ip_seed: "abcdef012345" }] });
  expect(Object.keys(all.vms[0].env_vars)).toEqual(["myKey"]);
});

test("the schema check notices a mistake", () => {
  const json = everything();
  Object.assign(json.resource.grid_deployment.all, { node: "one", ygg_ip: "", ip_range: "x", disks: [{}] });
  expect(departuresFromSchema(json)).toHaveLength(5);
});
