import {
  dependable,
  TerraformResource,
  type TerraformMetaArguments,
  type TerraformResourceLifecycle,
  Token,
} from "cdktf";
import { Construct } from "constructs";
import { refuse } from "../errors";
import { inItsStack } from "./cross-stack";
import { checkDependencies, type Dependency, dependsOnOf, isOurs } from "./dependencies";
import { type Expression, isPlainObject, raw, wholeToken } from "./expression";
import { attribute, lazily } from "./functions";
import { ofMachine } from "./items";
import type { Repetition } from "./repetition";
import { alwaysReferring } from "./resource";
import { Text } from "./text";

/** Terraform's meta-arguments. `lifecycle.ignoreChanges` takes the names of props as well as Terraform's own. */
export interface MetaArguments extends Omit<TerraformMetaArguments, "dependsOn"> {
  /**
   * What to wait for: resources and the library's constructs alike.
   *
   * @default - only what the props refer to
   */
  readonly dependsOn?: readonly Dependency[];
}

/** Props whose name in Terraform is not their name in snake case. */
export type Renames = Readonly<Record<string, string>>;

/** How a provider names its attributes. */
export interface Naming {
  readonly renames: Renames;
  /** Below these attributes, keys are the user's own. */
  readonly maps: readonly string[];
}

/** Sets a provider resource's meta-arguments, mending the forms that CDKTF would write as invalid Terraform. */
export function applyMetaArguments(resource: TerraformResource, props: MetaArguments, naming: Naming): void {
  const { lifecycle, provisioners, connection } = props;
  const dependsOn = dependsOnOf(resource, checkDependencies(props.dependsOn));
  resource.count = props.count;
  resource.forEach = props.forEach;
  resource.provider = props.provider;
  resource.dependsOn = dependsOn.length ? dependsOn : undefined;
  resource.provisioners = provisioners?.length ? provisioners : undefined;
  resource.connection = connection && withoutNulls(connection);
  resource.lifecycle = lifecycle && {
    ...lifecycle,
    ignoreChanges: Array.isArray(lifecycle.ignoreChanges)
      ? lifecycle.ignoreChanges.map((path) => terraformPath(path, naming))
      : lifecycle.ignoreChanges,
    replaceTriggeredBy: lifecycle.replaceTriggeredBy?.map(bareReference),
  };
}

export function addPrecondition(resource: TerraformResource, condition: Expression, message: Text): void {
  const added = { condition: alwaysReferring(condition).toString(), errorMessage: message.argument };
  resource.lifecycle = { ...resource.lifecycle, precondition: [...(resource.lifecycle?.precondition ?? []), added] };
}

/** An attribute of this machine's instance of a provider's resource. */
export function attributeOf(resource: TerraformResource, repetition: Repetition, path: string): Expression {
  // Made late, since naming a resource fixes its address.
  const all = lazily(() => raw(`${resource.terraformResourceType}.${resource.friendlyUniqueId}`));
  return ofMachine(inItsStack(resource, path, repetition, attribute(repetition.here(all), path)));
}

/** A user's data for the arguments of a resource, in which every string is literal. */
export function literally<T>(value: T): T {
  if (wholeToken(value)) return value;
  if (typeof value === "string") return Text.of(value, "a prop").argument as T;
  if (Array.isArray(value)) return value.map(literally) as T;
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [literally(key), literally(item)])) as T;
}

export function snakeCase(name: string, renames: Renames = {}): string {
  return Object.hasOwn(renames, name) ? renames[name] : name.replace(/([a-z0-9])([A-Z])/g, "$1_$2").toLowerCase();
}

function terraformPath(path: string, naming: Naming): string {
  const [, name, index, rest] = /^(\w*)((?:\[\d+\])?\.?)(.*)$/s.exec(path)!;
  const converted = snakeCase(name, naming.renames);
  return converted + index + (!name || naming.maps.includes(converted) ? rest : terraformPath(rest, naming));
}

function bareReference(target: NonNullable<TerraformResourceLifecycle["replaceTriggeredBy"]>[number]): string {
  if (typeof target === "string") return Token.isUnresolved(target) ? dependable({ fqn: target }) : target;
  if (
    Construct.isConstruct(target) &&
    isOurs(target) &&
    !TerraformResource.isTerraformResource(target.node.defaultChild ?? target)
  ) {
    refuse(
      `replaceTriggeredBy names ${target.node.path}, which is not one resource. Give a resource or an attribute of one.`,
    );
  }
  return dependable(target);
}

/** A block without nulls is returned itself, so that the helpers still know it. */
function withoutNulls<T extends object>(block: T): T {
  const given = Object.entries(block).filter(([, value]) => value !== null);
  return given.length === Object.keys(block).length ? block : (Object.fromEntries(given) as T);
}
