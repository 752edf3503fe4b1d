import { TerraformProvider } from "cdktf";
import type { Construct } from "constructs";
import { checkOneOf, refuse, show, warn, within } from "../errors";
import { checkProps, propsOf } from "../props/check";
import { joinStack } from "../terraform/stack";
import { literal } from "../terraform/text";
import { gridArguments, PROVIDER } from "./resource";
import { checkRange } from "./rules";

/** The provider's settings. Each can also come from the environment variable of its name, such as `MNEMONIC`. */
export interface GridProviderProps {
  /**
   * The account's BIP-39 phrase or hex seed. A literal one is written into `cdk.tf.json`.
   *
   * @default - from `MNEMONIC`
   */
  readonly mnemonic?: string;

  /**
   * Which grid to use.
   *
   * @default - from `NETWORK`, or else "dev"
   */
  readonly network?: "dev" | "qa" | "test" | "main" | (string & {});

  /**
   * The provider's version, as a constraint. The grids other than "main" have pre-release builds, which Terraform
   * takes only by their exact version. `GridScheduler` needs one that is newer than `1.11.2-dev`.
   *
   * @default ">= 1.11.2"
   */
  readonly version?: string;

  /**
   * The type of the account's key.
   *
   * @default "sr25519"
   */
  readonly keyType?: "sr25519" | "ed25519" | (string & {});

  /**
   * The chain's `wss` URL.
   *
   * @default - the network's
   */
  readonly substrateUrl?: string;

  /**
   * The relay's `wss` URL.
   *
   * @default - the network's
   */
  readonly relayUrl?: string;

  /**
   * The grid proxy's `https` URL.
   *
   * @default - the network's
   */
  readonly proxyUrl?: string;

  /**
   * Seconds to wait for a node's answer.
   *
   * @default 10
   */
  readonly rmbTimeout?: number;

  /**
   * Tells this provider from another in the stack.
   *
   * @default - none
   */
  readonly alias?: string;
}

/**
 * The `threefoldtech/grid` provider, 1.11.2 or later. From `cdktf-provision/grid`.
 *
 * @example
 * ```ts
 * new GridProvider(stack, "grid", { network: "main" });
 * ```
 */
export class GridProvider extends TerraformProvider {
  public constructor(
    scope: Construct,
    id: string,
    private readonly props: GridProviderProps = {},
  ) {
    super(scope, id, {
      terraformResourceType: "grid",
      terraformGeneratorMetadata: { ...PROVIDER, ...(props.version && { providerVersionConstraint: props.version }) },
      terraformProviderSource: "threefoldtech/grid",
    });
    joinStack(this);
    checkProps(this, "GridProviderProps", props);
    within(this, () => {
      checkOneOf("network", literal(props.network), ["dev", "qa", "test", "main"]);
      checkOneOf("keyType", literal(props.keyType), ["sr25519", "ed25519"]);
      for (const [name, scheme] of [
        ["substrateUrl", "wss"],
        ["relayUrl", "wss"],
        ["proxyUrl", "https"],
      ] as const) {
        if (literal(props[name])?.startsWith(`${scheme}://`) === false) {
          refuse(`${name} ${show(props[name])} must start with ${scheme}://.`);
        }
      }
      checkRange("rmbTimeout", props.rmbTimeout ?? 10, 1, Infinity, "seconds");
      if (!/^\s*([a-z]+(\s+[a-z]+){11,23}|(0x)?[0-9a-f]{64})\s*$/i.test(literal(props.mnemonic) ?? "0".repeat(64))) {
        refuse(
          "mnemonic is neither a phrase of 12 to 24 words nor a seed of 64 hex digits. Leave it out, and set MNEMONIC.",
        );
      }
    });
    if (["dev", "qa", "test"].includes(props.network ?? "") && !props.version) {
      warn(this, `The ${props.network} grid has its own pre-release build of the provider. Give its exact version.`);
    }
    if (literal(props.mnemonic)) {
      warn(
        this,
        "A literal mnemonic is written into cdk.tf.json. Leave it out and set MNEMONIC, or use a sensitive variable.",
      );
    }
  }

  /**
   * Whether it is pinned to the build whose scheduler knows neither `yggdrasil` nor `wireguard`.
   *
   * @internal
   */
  public get hasOldScheduler(): boolean {
    return /^\s*=?\s*v?1\.11\.2-dev\s*$/.test(this.props.version ?? "");
  }

  /** Tells this provider from another in the stack. */
  public override get alias(): string | undefined {
    return this.props.alias;
  }

  /** @internal */
  protected override synthesizeAttributes(): Record<string, unknown> {
    return gridArguments({ ...propsOf("GridProviderProps", this.props), version: undefined });
  }
}
