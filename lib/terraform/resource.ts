import { TerraformElement, TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { awaitable, inItsStack } from "./cross-stack";
import { type Dependency, dependsOnOf } from "./dependencies";
import { Enclosure } from "./enclosure";
import { asWord, Expression, hcl, isPlainObject, raw, valueOf } from "./expression";
import { refuseForeignSecrets } from "./foreign-secrets";
import { after, attribute, isNotCertain, mapList } from "./functions";
import { validlyNamed } from "./ids";
import { ModuleStack } from "./module-stack";
import { ensureNullProvider } from "./providers";
import type { Repetition } from "./repetition";
import { joinStack } from "./stack";
import { Text } from "./text";

export type ResourceType = "null_resource" | "terraform_data";

/** Arguments and blocks under Terraform's own names. Strings are written as they are; users' text comes as `Text`. */
export type Body = Record<string, unknown>;

export interface ResourceProps {
  readonly type: ResourceType;
  readonly repetition: Repetition;
  /** Called at synth, when all files and siblings are known. */
  readonly body?: () => Body;
  readonly dependsOn?: () => readonly Dependency[];
  /** What it carries, for people who read the JSON. Terraform passes over it. */
  readonly comment?: () => Body;
  /** Asked at synth. Otherwise it is left out. */
  readonly isUsed?: () => boolean;
}

type Json = { resource?: Record<string, Record<string, Body>>; locals?: Body };

/** One of the library's own resources. It writes its JSON itself, because CDKTF would rename the keys in it. */
export class Resource extends TerraformResource {
  public constructor(
    scope: Construct,
    id: string,
    private readonly props: ResourceProps,
  ) {
    super(scope, id, { terraformResourceType: props.type });
    adopt(this);
    const stack = joinStack(scope);
    if (props.type === "null_resource") ensureNullProvider(stack);
  }

  public get address(): string {
    return `${this.terraformResourceType}.${this.friendlyUniqueId}`;
  }

  public override get fqn(): string {
    return awaitable(this, super.fqn);
  }

  /** What `-replace` takes. A module does not know by which name it is called, so the user fills that in. */
  public get fullAddress(): string {
    return `${this.cdktfStack instanceof ModuleStack ? "module.NAME." : ""}${this.address}`;
  }

  /** The same for this machine's instance. */
  public get instanceAddress(): Text {
    return Text.join([this.fullAddress, this.props.repetition.addressSuffix]);
  }

  /** What `replace_triggered_by` takes for this machine's instance, in a resource that is repeated in the same way. */
  public get triggerAddress(): string {
    const { count, for_each: each } = this.props.repetition.metaArguments;
    return this.address + (each !== undefined ? "[each.key]" : count !== undefined ? "[count.index]" : "");
  }

  /** Whether this machine's instance exists, for a resource with `count` or `for_each`. */
  public get exists(): Expression {
    // To terraform import, a resource without instances is unknown.
    return hcl`!${isNotCertain(this.props.repetition.exists(this.reference))}`;
  }

  /** An attribute of this machine's instance. */
  public get(path: string): Expression {
    const { repetition } = this.props;
    const value = inItsStack(this, path, repetition, attribute(repetition.here(this.reference), path));
    return path === "id" ? asWord(value) : value;
  }

  /** For each mention of a repeated resource, Terraform decodes all its instances. Through a local it does so once. */
  private get reference(): Expression {
    return new Expression(() => (this.props.repetition.key ? `local.${this.friendlyUniqueId}` : this.address));
  }

  public override toTerraform(): Json {
    const { repetition, body, dependsOn, comment, isUsed } = this.props;
    if (isUsed?.() === false) return {};
    const json = super.toTerraform() as Json;
    const resources = json.resource?.[this.terraformResourceType];
    if (!resources) return json;
    const ours = bound(body?.() ?? {}, { bind: (value) => enclosed(this, repetition.bind(value)) }) as Body;
    // What aspects and overrides have added is kept.
    const added = resources[this.friendlyUniqueId];
    const waitsFor = [...dependsOnOf(this, dependsOn?.() ?? []), ...((added.depends_on ?? []) as string[])];
    resources[this.friendlyUniqueId] = {
      ...repetition.metaArguments,
      ...ours,
      ...added,
      // The cdktf command shows the path beside the resource. CDKTF's own comment also repeats the name.
      "//": { ...comment?.(), metadata: { path: this.node.path } },
      depends_on: waitsFor.length ? waitsFor : undefined,
      lifecycle: (ours.lifecycle ?? added.lifecycle) && { ...(ours.lifecycle as Body), ...(added.lifecycle as Body) },
    };
    return repetition.key ? { ...json, locals: { [this.friendlyUniqueId]: `\${${this.address}}` } } : json;
  }
}

/** A value that Terraform computes once for each machine, however often it is used. */
export class Local extends TerraformElement {
  public constructor(
    scope: Construct,
    id: string,
    protected readonly repetition: Repetition,
    private readonly value: () => unknown,
    private readonly isUsed = (): boolean => true,
  ) {
    super(scope, id, "local");
    adopt(this);
  }

  public get all(): Expression {
    return raw(`local.${this.friendlyUniqueId}`);
  }

  /** This machine's value. */
  public get here(): Expression {
    return this.repetition.here(this.all);
  }

  public override toTerraform(): unknown {
    return this.isUsed() ? { locals: { [this.friendlyUniqueId]: this.written(this.value()) } } : {};
  }

  protected written(value: unknown): unknown {
    return enclosed(this, this.repetition.collect(valueOf(value)));
  }
}

/** A list of such values, each of which has its own line in the JSON. */
export class LocalList extends Local {
  public override get here(): Expression {
    return this.repetition.key ? mapList(this.all, (each) => this.repetition.here(each)) : this.all;
  }

  protected override written(values: unknown[]): unknown {
    return values.map((value) => super.written(value));
  }
}

/** Top-level JSON for which CDKTF has no class, or would want a provider's bindings. */
export class Block extends TerraformElement {
  public constructor(
    scope: Construct,
    id: string,
    private readonly json: (name: string) => Body,
    private readonly isUsed = (): boolean => true,
  ) {
    super(scope, id);
    adopt(this);
  }

  public override toTerraform(): unknown {
    return this.isUsed() ? this.json(this.friendlyUniqueId) : {};
  }
}

function adopt(element: TerraformElement): void {
  validlyNamed(element);
  refuseForeignSecrets(element);
}

function enclosed(element: Construct, value: Expression): Expression {
  return Enclosure.around(element.node.scope)?.inside(value) ?? value;
}

/** A `precondition` block. */
export function precondition(condition: Expression, message: Text): Body {
  return { condition: alwaysReferring(condition), error_message: message };
}

/** Terraform refuses a condition that refers to nothing, as one made of literals and functions would. */
export function alwaysReferring(condition: Expression): Expression {
  return after(raw("path.module"), condition);
}

/** A body as JSON, with its expressions made valid in a block that is repeated this way. */
export function bound(value: unknown, repetition: Pick<Repetition, "bind">): unknown {
  if (value instanceof Text) return value.known === undefined ? repetition.bind(value.expression) : value.argument;
  if (value instanceof Expression) return repetition.bind(value);
  if (Array.isArray(value)) return value.map((item) => bound(item, repetition));
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, bound(item, repetition)]));
}
