import { TerraformCount, TerraformVariable } from "cdktf";
import { GridDeployment, GridNetwork, GridProvider, GridScheduler, GridVm } from "cdktf-provision/grid";
import { attributePaths, SCHEMA, withStandIns } from "../support/grid";
import { testWith } from "../support/needs";
import { Project } from "../support/project";

// What a plan shows for an edit of each attribute, on stand-ins. "refused" is a replacement that would destroy data.

const planTest = testWith("terraform");
const KEY = "ab".repeat(32);
const backend = () => ({ address: "[300::1]:9900", namespace: "a", password: "a" });
const original = () => ({
  grid_network: { name: "net", ipRange: "10.1.0.0/16" },
  grid_scheduler: { requests: [{ name: "a" }] },
  grid_deployment: {
    node: 1,
    vms: [{ name: "vm", memory: 1024, mounts: [{ name: "mounted", mountPoint: "/data" }] }],
    disks: [
      { name: "spare", size: 10 },
      { name: "mounted", size: 10 },
      { name: "other", size: 10 },
    ],
    zdbs: [{ name: "zdb", size: 10, mode: "user", password: "a" }],
    qsfs: [
      {
        ...{
          name: "fs",
          cache: 1,
          minimalShards: 1,
          expectedShards: 2,
          redundantGroups: 0,
          redundantNodes: 0,
          maxZdbDataDirSize: 1,
        },
        encryptionKey: KEY,
        metadata: { encryptionKey: KEY, prefix: "a", backends: [backend()] },
        groups: [{ backends: [backend()] }],
      },
    ],
  },
});

const under = (prefix: string, values: object) =>
  Object.entries(values).map(([key, value]) => [`${prefix}.${key}`, value] as const);
const BACKEND = { address: "[300::2]:9900", namespace: "b", password: "b" };

const IN_PLACE = [
  ...under("grid_network", {
    description: "b",
    add_wg_access: true,
    nodes: [2],
    solution_type: "b",
    mycelium_keys: { 1: KEY },
    nodes_ip_range: { 1: "10.1.9.0/24" },
  }),
  ...under("grid_scheduler.requests", {
    ...{ name: "b", cru: 1, mru: 1, sru: 1, hru: 1, farm_id: 1, public_ips_count: 1, node_exclude: [1] },
    ...{ public_config: true, certified: true, dedicated: true, distinct: true, yggdrasil: false, wireguard: false },
  }),
  ...under("grid_deployment", {
    name: "b",
    solution_type: "b",
    solution_provider: 1,
    "timeouts.create": "1h",
    "vms.flist_checksum": "b",
  }),
  ...under("grid_deployment.disks", { name: "b", size: 11, description: "b" }),
  ...under("grid_deployment.zdbs", { name: "b", size: 16, password: "b", public: true, description: "b" }),
  ...under("grid_deployment.qsfs", {
    ...{
      name: "b",
      cache: 2,
      minimal_shards: 2,
      expected_shards: 3,
      redundant_groups: 1,
      redundant_nodes: 1,
      max_zdb_data_dir_size: 2,
    },
    ...{ encryption_key: "cd".repeat(32), encryption_algorithm: "b", compression_algorithm: "b", description: "b" },
  }),
  ...under("grid_deployment.qsfs.metadata", {
    encryption_key: "cd".repeat(32),
    encryption_algorithm: "b",
    prefix: "b",
    type: "b",
  }),
  ...under("grid_deployment.qsfs.metadata.backends", BACKEND),
  ...under("grid_deployment.qsfs.groups.backends", BACKEND),
];

const REPLACING = [
  ...under("grid_network", { name: "b", ip_range: "10.2.0.0/16" }),
  ...under("grid_deployment", { node: 2, "disks.size": 9, "zdbs.size": 7, "zdbs.mode": "seq" }),
  ...under("grid_deployment.vms", {
    ...{
      name: "b",
      cpu: 2,
      memory: 2048,
      rootfs_size: 1024,
      flist: "https://hub.grid.tf/b.flist",
      entrypoint: "/b",
      description: "b",
    },
    ...{ env_vars: { A: "b" }, planetary: true, publicip: true, publicip6: true, corex: true, ip: "10.1.2.9" },
    ...{
      mycelium_ip_seed: "0123456789ab",
      gpus: ["0000:0e:00.0/1002/744c"],
      "mounts.name": "other",
      "mounts.mount_point": "/b",
    },
  }),
];

/** These follow from others, or cannot be given. */
const NOT_PROPS = /\.(id|network_name|vms\.node|vms\.zlogs)$/;

const build =
  ([path, value]: readonly [string, unknown] = ["", undefined], allowDataLoss = true) =>
  (stack) => {
    const props = original();
    const [type, ...keys] = path.split(".");
    const names = keys.map((key) =>
      key.replace("publicip", "public_ip").replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
    );
    if (path) {
      names.slice(0, -1).reduce((at, name) => [(at[name] ??= {})].flat()[0], props[type])[names.at(-1)!] = value;
    }
    new GridProvider(stack, "grid");
    new GridScheduler(stack, "scheduler", props.grid_scheduler);
    const network = new GridNetwork(stack, "net", props.grid_network);
    new GridDeployment(stack, "it", { network, allowDataLoss, ...props.grid_deployment } as never);
  };

function standIn(lab, answers = {}) {
  const project = new Project(lab);
  project.rewrite = withStandIns(answers);
  return project;
}

test("the tables have every attribute that the provider takes", () => {
  const inSchema = ["grid_network", "grid_scheduler", "grid_deployment"].flatMap((type) =>
    attributePaths(SCHEMA.resource_schemas[type].block, type, ({ optional, required }) => optional || required),
  );
  expect(new Set([...IN_PLACE, ...REPLACING].map(([path]) => path))).toEqual(
    new Set(inSchema.filter((path) => !NOT_PROPS.test(path))),
  );
});

planTest.soak("each edit is in place, or a replacement that is refused unless data may be lost", async (lab) => {
  const [free, guarded] = [standIn(lab), standIn(lab)];
  await free.apply(build());
  await guarded.apply(build(undefined, false));
  const outcome = async (project: Project) => {
    const { ok, output } = await project.terraform("plan");
    if (!ok) return /set\s+allowDataLoss/.test(output) ? "refused" : output;
    return /grid_\S+ will be replaced/.test(output)
      ? "replaced"
      : /grid_\S+ will be updated in-place/.test(output) && "in place";
  };
  for (const edit of IN_PLACE) {
    expect([edit, await outcome(guarded.synth(build(edit, false)))]).toEqual([edit, "in place"]);
  }
  for (const edit of REPLACING) {
    const outcomes = await Promise.all([free.synth(build(edit)), guarded.synth(build(edit, false))].map(outcome));
    expect([edit, outcomes]).toEqual([edit, ["replaced", "refused"]]);
  }
  expect(await free.plan(build(["grid_deployment.qsfs.encryption_key", KEY.toUpperCase()]))).toContain("No changes");
});

planTest("no update reaches a node that would refuse it, whatever the sizes before", async (lab) => {
  const project = standIn(lab, { strict: true });
  const replaces = async (path: string, value: unknown) =>
    /grid_deployment_it will be replaced/.test((await project.apply(build([`grid_deployment.${path}`, value]))).output);
  const sizes = [10, 16, 15, 1000, 1001, 489, 10];
  const replaced = [];
  for (const size of sizes) replaced.push(await replaces("zdbs.size", size));
  expect(replaced).toEqual(sizes.map((size, i) => size < sizes[i - 1]));
  expect(await replaces("zdbs.mode", "seq")).toBe(true);

  // Without the library's triggers, the stand-in does refuse.
  project.rewrite = (json) => {
    delete json.resource.grid_deployment.it.lifecycle;
    return withStandIns({ strict: true })(json);
  };
  expect(await project.failToApply(build())).toContain("The stand-in for the node refuses this update");
});

planTest("after a scale-up that fails half-way, the next plan tries again and destroy works", async (lab) => {
  const fleet = (names: string[]) => (stack) => {
    new GridProvider(stack, "grid");
    const network = new GridNetwork(stack, "net", { name: "net", ipRange: "10.1.0.0/16" });
    const scheduler = new GridScheduler(stack, "scheduler", { requests: names.map((name) => ({ name })) });
    const count = TerraformCount.of(names.length);
    new GridVm(stack, "vm", {
      network,
      count,
      node: scheduler.nodeAt(count.index),
      name: `vm${count.index}`,
      memory: 256,
    });
  };
  const project = standIn(lab, { nodes: { a: 11 } });
  await project.apply(fleet(["a"]));
  project.rewrite = withStandIns({ nodes: { a: 11 }, failing: "grid_scheduler" });
  expect(await project.failToApply(fleet(["a", "b"]))).toContain("failed half-way");
  expect(await project.plan()).toContain("grid_deployment_vm[1] will be created");
  expect(await project.destroy()).toContain("Destroy complete");
});

planTest(
  "a name that only Terraform knows is refused at plan, before it can collide in the provider's file",
  async (lab) => {
    const twins = (stack) => {
      new GridProvider(stack, "grid");
      const names = ["net", new TerraformVariable(stack, "name", { default: "net" }).stringValue];
      names.forEach((name, i) => new GridNetwork(stack, `net${i}`, { name, nodes: [i + 1], ipRange: "10.1.0.0/16" }));
    };
    const project = standIn(lab, { strict: true });
    expect(await project.failToApply(twins)).toContain("two networks have the same name");
    project.rewrite = (json) => {
      delete json.resource.grid_network.net1.lifecycle;
      return withStandIns({ strict: true })(json);
    };
    expect(await project.failToApply(twins)).toContain("state.json has that name already");
  },
);
