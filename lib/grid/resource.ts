import { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { within } from "../errors";
import { propsOf } from "../props/check";
import { beginConstruct } from "../props/construct";
import { awaitable } from "../terraform/cross-stack";
import { type Expression, isPlainObject, wholeToken } from "../terraform/expression";
import { call, conditional, element, operator } from "../terraform/functions";
import { validlyNamed } from "../terraform/ids";
import { applyMetaArguments, attributeOf, literally, type MetaArguments, snakeCase } from "../terraform/meta-arguments";
import { Repetition } from "../terraform/repetition";
import { type Body, Resource } from "../terraform/resource";

/** @internal */
export const PROVIDER = { providerName: "grid", providerVersionConstraint: ">= 1.11.2" };

/** @internal */
export const RENAMES = { publicIp: "publicip", publicIp6: "publicip6" };

const MAPS = ["env_vars", "mycelium_keys", "nodes_ip_range"];

/** What the grid's resources have in common. With `count` or `forEach`, their getters mean "this instance". */
export abstract class GridResource extends TerraformResource {
  /** @internal */
  public readonly repetition: Repetition;
  private secretResource?: Resource;
  private keysResource?: Resource;

  protected constructor(scope: Construct, id: string, type: string, props: MetaArguments) {
    super(scope, id, { terraformResourceType: type, terraformGeneratorMetadata: PROVIDER });
    validlyNamed(this);
    beginConstruct(this, "MetaArguments", propsOf("MetaArguments", props));
    this.repetition = within(this, () => Repetition.of(props));
    within(this, () => applyMetaArguments(this, props, { renames: RENAMES, maps: MAPS }));
  }

  /** Lets any resource name it in `dependsOn`, in another stack too. */
  public override get fqn(): string {
    return awaitable(this, super.fqn);
  }

  /** The resource's id. For a deployment, the number of its contract. */
  public get id(): string {
    return this.get("id").toString();
  }

  /** @internal */
  protected get(path: string): Expression {
    return attributeOf(this, this.repetition, path);
  }

  /**
   * 64 secret hex digits for each purpose, which outlive a replacement of this resource.
   *
   * @internal
   */
  protected secret(purpose: unknown): Expression {
    // Not the id, which Terraform prints; and not an input, which is copied to an output that is not sensitive.
    const random = call("sensitive", call("join", "", [call("uuid"), call("uuid")]));
    this.secretResource ??= new Resource(this, "secret", {
      type: "terraform_data",
      repetition: this.repetition,
      body: () => ({ triggers_replace: random, lifecycle: { ignore_changes: ["triggers_replace"] } }),
    });
    return call("sensitive", call("sha256", call("join", ":", [this.secretResource.get("triggers_replace"), purpose])));
  }

  /**
   * An element of a computed map. When an update adds a key, the provider still plans the old map; so until the apply, a
   * missing key is made unknown. That takes the time of day: after a failed update, the resource that follows the keys has
   * been replaced already.
   *
   * @internal
   */
  protected lookUp(map: string, key: unknown, keys: () => unknown): Expression {
    this.keysResource ??= new Resource(this, "keys", {
      type: "terraform_data",
      repetition: this.repetition,
      body: () => ({ triggers_replace: keys() }),
    });
    const laterKey = conditional(operator(this.keysResource.get("id"), "==", call("timestamp")), "", key);
    return call("try", element(this.get(map), key), element(this.get(map), laterKey));
  }
}

/**
 * Props as the provider's arguments: its names, literal text, and nothing undefined.
 *
 * @internal
 */
export function gridArguments(props: object): Body {
  const convert = (value: unknown, key: string): unknown => {
    if (wholeToken(value) || key === "envVars") return literally(value);
    if (Array.isArray(value)) return value.map((item) => convert(item, key));
    return isPlainObject(value) ? gridArguments(value) : literally(value);
  };
  const given = Object.entries(props).filter(([, value]) => value != null);
  return Object.fromEntries(given.map(([key, value]) => [snakeCase(key, RENAMES), convert(value, key)]));
}
