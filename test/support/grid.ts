import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./tools";

const schemas = JSON.parse(readFileSync(join(ROOT, "test/fixtures/grid-schema.json"), "utf8"));
export const SCHEMA = schemas.provider_schemas["registry.terraform.io/threefoldtech/grid"];
const META = ["//", "alias", "connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner"];

/** Where a stack's grid blocks, and its references to them, depart from the provider's schema. */
export function departuresFromSchema(json): string[] {
  const found = (json.provider.grid as object[]).flatMap((body) =>
    departures({ mnemonic: "from MNEMONIC", ...body }, SCHEMA.provider.block, "provider"),
  );
  for (const [type, named] of Object.entries(json.resource).filter(([type]) => type.startsWith("grid_"))) {
    for (const [name, body] of Object.entries(named!)) {
      found.push(...departures(body, SCHEMA.resource_schemas[type].block, `${type}.${name}`));
    }
  }
  const known = Object.keys(SCHEMA.resource_schemas).flatMap((type) =>
    attributePaths(SCHEMA.resource_schemas[type].block, type),
  );
  return [
    ...found,
    ...referencedPaths(json)
      .filter((path) => !known.includes(path))
      .map((path) => `${path} is referred to, but unknown`),
  ];
}

function departures(body, block, path: string): string[] {
  const { attributes = {}, block_types: blocks = {} } = block;
  const missing = [
    ...Object.keys(attributes).filter((key) => attributes[key].required),
    ...Object.keys(blocks).filter((key) => blocks[key].min_items),
  ];
  const wrong = Object.entries(body).flatMap(([key, value]) => {
    if (key in blocks) {
      const isList = blocks[key].nesting_mode === "list";
      if (Array.isArray(value) !== isList || typeof value !== "object") return [`${path}.${key} is nested wrongly`];
      return [value].flat().flatMap((each) => departures(each, blocks[key].block, `${path}.${key}`));
    }
    if (!(key in attributes)) return META.includes(key) ? [] : [`${path}.${key} is unknown`];
    if (!attributes[key].required && !attributes[key].optional) return [`${path}.${key} is computed`];
    return hasType(value, attributes[key].type) ? [] : [`${path}.${key} has the wrong type`];
  });
  return [...wrong, ...missing.filter((key) => !(key in body)).map((key) => `${path}.${key} is missing`)];
}

function hasType(value, type): boolean {
  if (typeof value === "string" && value.startsWith("${")) return true;
  if (!Array.isArray(type)) return typeof value === (type === "bool" ? "boolean" : type);
  return (
    typeof value === "object" &&
    Array.isArray(value) === (type[0] === "list") &&
    Object.values(value).every((each) => hasType(each, type[1]))
  );
}

/** Like "grid_deployment.vms.cpu". */
export function attributePaths(block, path: string, wanted = (attribute) => Boolean(attribute)): string[] {
  return [
    ...Object.keys(block.attributes ?? {})
      .filter((key) => wanted(block.attributes[key]))
      .map((key) => `${path}.${key}`),
    ...Object.keys(block.block_types ?? {}).flatMap((key) =>
      attributePaths(block.block_types[key].block, `${path}.${key}`, wanted),
    ),
  ];
}

export function referencedPaths(json): string[] {
  const references = JSON.stringify(json).matchAll(/\b(grid_[a-z]+)\.[\w-]+(?:\[[\w.]+\])?\.(\w+(?:\[\d+\]\.\w+)?)/g);
  return [...references].map(([, type, path]) => `${type}.${path.replace(/\[\d+\]/, "")}`);
}

export interface Answers {
  /** What a VM's enabled addresses come back as, in the provider's forms. */
  addresses?: Record<string, string>;
  nodes?: Record<string, number>;
  /** Where connections to port 22 go. */
  port?: number;
  /** A type of resource whose update fails, after what it depends on has been applied. */
  failing?: string;
  /** Whether what is not a fleet refuses the updates that a node would, and the names that would collide. */
  strict?: boolean;
  /** Whether it also answers with the attributes that no step needs. */
  isWhole?: boolean;
}

/** Swaps each grid resource for a `terraform_data`, which like the provider plans every edit in place. */
export function withStandIns({ addresses = {}, nodes = {}, port = 22, failing, strict, isWhole }: Answers = {}) {
  const answers = {
    planetary_ip: "::1",
    mycelium_ip: "::1",
    computedip: "127.0.0.1/24",
    computedip6: "::1/64",
    ...addresses,
  };
  const switches = {
    planetary_ip: "planetary",
    mycelium_ip: "mycelium_ip_seed",
    computedip: "publicip",
    computedip6: "publicip6",
  };
  const computed = {
    grid_scheduler: () => ({ nodes }),
    grid_network: ({ nodes_ip_range: given = {} }) => ({
      access_wg_config: "[Interface]",
      nodes_ip_range: {
        ...Object.fromEntries([1, 2, 3, 11, 12, 13].map((node) => [node, `127.0.${node}.0/24`])),
        ...given,
      },
    }),
    grid_deployment: ({ vms = [] }) => ({
      vms: vms.map((vm: object) => ({
        ip: "127.0.0.1",
        ...vm,
        ...Object.fromEntries(Object.entries(switches).map(([key, on]) => [key, vm[on] ? answers[key] : ""])),
      })),
    }),
  };
  return (original) => {
    const json = JSON.parse(
      JSON.stringify(original)
        .replace(/\b(grid_(?:network|deployment|scheduler))\.([\w-]+)/g, "terraform_data.$1_$2")
        .replace(/(terraform_data\.grid_[\w-]+(?:\[[\w.]+\])?)\.(?!id\b)/g, "$1.input.")
        .replaceAll("self.vms", "self.input.vms")
        .replaceAll('"port":22', `"port":${port}`),
    );
    delete json.provider.grid;
    delete json.terraform.required_providers.grid;
    if (!Object.keys(json.provider).length) delete json.provider;
    for (const [type, answer] of Object.entries(computed)) {
      for (const [name, body] of Object.entries<Record<string, never>>(json.resource[type] ?? {})) {
        const part = (isMeta: boolean) =>
          Object.fromEntries(Object.entries(body).filter(([key]) => META.includes(key) === isMeta));
        (json.resource.terraform_data ??= {})[`${type}_${name}`] = {
          ...part(true),
          input: (isWhole ? withOtherAnswers : Object)({ ...part(false), ...answer(body) }),
        };
        const standIn = json.resource.terraform_data[`${type}_${name}`];
        if (type === "grid_network" && strict) refuseANamesake(json.resource, name);
        if (type === failing) failAtApply(standIn, "false", "The stand-in's update failed half-way.");
        if (type === "grid_deployment" && strict) refuseAsANode(json.resource.terraform_data, `${type}_${name}`);
      }
      delete json.resource[type];
    }
    return json;
  };
}

function withOtherAnswers(input) {
  const each = (list: string, more: object) =>
    input[list] && { [list]: input[list].map((item) => ({ ...item, ...more })) };
  return {
    ...{
      ip_range: "",
      external_ip: "10.1.0.0/24",
      external_sk: "sk",
      public_node_id: 7,
      node_deployment_id: { 1: 70 },
    },
    ...input,
    ...each("vms", { console_url: "10.1.0.1:20002" }),
    ...each("zdbs", { ips: ["::1"], port: 9900, namespace: "space" }),
    ...each("qsfs", { metrics_endpoint: "[::1]:9100" }),
  };
}

function failAtApply(resource, condition: string, error_message: string) {
  const added = { condition: `\${timestamp() == path.module ? true : ${condition}}`, error_message };
  resource.lifecycle = { ...resource.lifecycle, precondition: [...(resource.lifecycle?.precondition ?? []), added] };
}

/** A node remembers what it was given, and refuses an update that changes what it cannot. */
function refuseAsANode(resources, name: string) {
  const given = `terraform_data.${name}.input`;
  const fixed = `{
    memory = try(${given}.vms[0].memory, null), mode = try(${given}.zdbs[0].mode, null), size = try(${given}.zdbs[0].size, 0)
  }`.replaceAll("\n", "");
  const input = `\${${fixed}}`;
  resources[`${name}_memory`] = {
    triggers_replace: `\${terraform_data.${name}.id}`,
    input,
    lifecycle: { ignore_changes: ["input"] },
  };
  const [now, was] = [`(${fixed})`, `terraform_data.${name}_memory.input`];
  const accepts = `${now}.memory == ${was}.memory && ${now}.mode == ${was}.mode && ${now}.size >= ${was}.size`;
  failAtApply((resources[`${name}_node`] = { input }), accepts, "The stand-in for the node refuses this update.");
}

/** The provider's state.json has one entry for each name. */
function refuseANamesake(resources, name: string) {
  const nameOf = (network: string) => `terraform_data.grid_network_${network}.input.name`;
  const earlier = Object.keys(resources.grid_network)
    .filter((other) => other < name)
    .map(nameOf);
  const entry = (resources.terraform_data[`grid_network_${name}_entry`] = {});
  failAtApply(entry, `!contains([${earlier}], ${nameOf(name)})`, "The stand-in's state.json has that name already.");
}
