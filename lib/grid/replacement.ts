import type { IConstruct } from "constructs";
import { type Expression, valueOf } from "../terraform/expression";
import { call, conditional, operator, self } from "../terraform/functions";
import { idFor, nameAt } from "../terraform/ids";
import { snakeCase } from "../terraform/meta-arguments";
import { isUnknown } from "../terraform/plan-time";
import { type Body, Block, precondition, Resource } from "../terraform/resource";
import { literal, text } from "../terraform/text";
import { type GridResource, RENAMES } from "./resource";
import type { GridDisk, GridMount, GridZdb } from "./workloads";

const SECRET_PROPS = ["envVars", "myceliumIpSeed"];

/** Arguments that cannot be updated, under the path that `ignore_changes` would give them. */
export interface Shape {
  readonly id: string;
  readonly path: string;
  readonly values: Body;
}

/**
 * Every key is always there, so that `ignore_changes` can name it; a key that a later release adds must be left out when
 * unset, or it would replace users' VMs. A mounted disk cannot be resized, so its size counts too.
 */
export function vmShape(position: number, block: Body, networkName: string, disks: readonly GridDisk[]): Shape {
  const mounted = ((block.mounts ?? []) as GridMount[]).map(
    ({ name }) => disks.find((disk) => disk.name === name)?.size ?? null,
  );
  const fixed = Object.entries({ ...block, networkName, mounted })
    .filter(([key]) => key !== "flistChecksum")
    .map(([key, value]) => [
      snakeCase(key, RENAMES),
      SECRET_PROPS.includes(key) ? digest(value) : valueOf(value ?? null),
    ]);
  return { id: `shape_of_vm_${position}`, path: `vms[${position}].`, values: Object.fromEntries(fixed) as Body };
}

/** A node refuses to change a ZDB's mode. By name, since a ZDB may come and go in place. */
export function zdbShape({ name, mode }: GridZdb, position: number): Shape {
  return {
    id: idFor("shape_of_zdb", literal(name) ?? `${position}`),
    path: `zdbs[${position}].`,
    values: { mode: valueOf(mode) },
  };
}

/**
 * The provider plans every edit as an update, and then fails or deletes. So each shape is a resource that is replaced
 * when it changes, and takes the deployment with it. One that is only added or removed does not, which is right: the
 * last VM can come and go in place.
 */
export function replaceOnEdit(deployment: GridResource, shapes: readonly Shape[], others: readonly string[]): void {
  const ignored = deployment.lifecycle?.ignoreChanges ?? [];
  const triggers = shapes.map(({ id, path, values }) => {
    const isIgnored = (key: string): boolean =>
      ignored === "all" || ignored.some((each) => [".", "["].some((next) => `${path}${key}.`.startsWith(each + next)));
    const keys = Object.keys(values).filter(isIgnored);
    const shape = new Resource(deployment, id, {
      type: "terraform_data",
      repetition: deployment.repetition,
      body: () => ({
        triggers_replace: values,
        lifecycle: keys.length ? { ignore_changes: keys.map((key) => `triggers_replace.${key}`) } : undefined,
      }),
    });
    return shape.triggerAddress;
  });
  deployment.lifecycle = {
    ...deployment.lifecycle,
    replaceTriggeredBy: [
      ...(deployment.lifecycle?.replaceTriggeredBy ?? []),
      ...triggers,
      ...(ignored === "all" ? [] : others),
    ],
  };
}

/**
 * Refuses at plan to replace the deployment, for whatever reason, but unlike `prevent_destroy` lets it be destroyed. Two
 * resources record the same thing when they are made. Only one is made again with the deployment, and they must agree.
 */
export function refuseReplacement(deployment: GridResource, shapes: readonly Shape[], place: IConstruct): void {
  const record = {
    input: { planned: call("plantimestamp"), shape: digest(shapes.map(({ values }) => values)) },
  };
  const common = { type: "terraform_data", repetition: deployment.repetition, dependsOn: () => [deployment] } as const;
  const first = new Resource(deployment, "data_since", {
    ...common,
    body: () => ({ ...record, lifecycle: { ignore_changes: ["input"] } }),
  });
  const message = text`${place.node.path}: this change replaces the deployment, which destroys its disks and all else that it stores. Undo the change, or set allowDataLoss: true.`;
  const agrees = (key: string): Body =>
    precondition(operator(self(`input.${key}`), "==", first.get(`input.${key}`)), message);
  // Two plans can begin in the same second.
  const isMadeAlone = conditional(isUnknown(first.get("id")), false, isUnknown(self("id")));
  const together = precondition(operator(isMadeAlone, "==", false), message);
  new Resource(deployment, "data_guard", {
    ...common,
    body: () => ({
      ...record,
      triggers_replace: valueOf(deployment.id),
      lifecycle: { ignore_changes: ["input"], postcondition: [agrees("planned"), agrees("shape"), together] },
    }),
  });
}

/**
 * A deployment that stores nothing has no guard. But to lose its last disk replaces it, and the guard would leave the code with
 * the disk. So one that is still in the state moves to a resource that cannot be destroyed, whose name is all that the error says.
 */
export function refuseLosingGuard(deployment: GridResource): void {
  const { cdktfStack: stack, node } = deployment;
  const ids = node.scopes.slice(stack.node.scopes.length).map((scope) => scope.node.id);
  const guard = nameAt(stack, [...ids, "data_guard"]);
  const name = `${guard}_keep_a_disk_or_set_allowDataLoss`;
  const none = deployment.repetition.variable === "each" ? { for_each: {} } : { count: 0 };
  new Block(deployment, "last_disk", () => ({
    resource: { terraform_data: { [name]: { ...none, lifecycle: { prevent_destroy: true } } } },
    moved: [{ from: `terraform_data.${guard}`, to: `terraform_data.${name}` }],
  }));
}

function digest(value: unknown): Expression {
  return call("nonsensitive", call("sha256", call("jsonencode", value ?? null)));
}
