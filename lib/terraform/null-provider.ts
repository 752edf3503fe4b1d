import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { TerraformProvider, type TerraformStack } from "cdktf";

const ID = "cdktf-provision-null";

/** Writes nothing if the stack has a null provider of its own, whether that was declared before or after. */
class StandbyNullProvider extends NullProvider {
  public override toTerraform(): unknown {
    const usersOwn = this.cdktfStack.node
      .findAll()
      .some(
        (other) =>
          other !== this && TerraformProvider.isTerraformProvider(other) && other.terraformResourceType === "null",
      );
    return usersOwn ? {} : super.toTerraform();
  }
}

export function ensureNullProvider(stack: TerraformStack): void {
  if (!stack.node.tryFindChild(ID)) new StandbyNullProvider(stack, ID);
}
