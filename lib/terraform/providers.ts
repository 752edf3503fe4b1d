import { TerraformProvider, type TerraformStack } from "cdktf";

// The library adds a provider only if the stack has none of its own, whether that was declared before or after.

const STANDBY_ID = "cdktf-provision-null";

class StandbyNullProvider extends TerraformProvider {
  public constructor(stack: TerraformStack) {
    super(stack, STANDBY_ID, {
      terraformResourceType: "null",
      terraformProviderSource: "hashicorp/null",
      terraformGeneratorMetadata: { providerName: "null", providerVersionConstraint: "~> 3.2" },
    });
  }

  public override toTerraform(): unknown {
    return hasOwnProvider(this.cdktfStack, "null") ? {} : super.toTerraform();
  }
}

export function ensureNullProvider(stack: TerraformStack): void {
  if (!stack.node.tryFindChild(STANDBY_ID)) new StandbyNullProvider(stack);
}

/** Top-level JSON, to be asked for at synth. The `cdktf` command refuses a requirement without a version. */
export function externalProviderFor(stack: TerraformStack): Record<string, unknown> {
  if (hasOwnProvider(stack, "external")) return {};
  return { terraform: { required_providers: { external: { source: "hashicorp/external", version: "~> 2.0" } } } };
}

function hasOwnProvider(stack: TerraformStack, name: string): boolean {
  return stack.node
    .findAll()
    .filter((each) => !(each instanceof StandbyNullProvider))
    .some((each) => TerraformProvider.isTerraformProvider(each) && each.terraformResourceType === name);
}
