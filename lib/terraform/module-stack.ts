import { LocalBackend, TerraformBackend, TerraformProvider, type TerraformRemoteState, TerraformStack } from "cdktf";
import type { Construct } from "constructs";

interface Json {
  provider?: unknown;
  terraform?: { backend?: unknown; required_providers?: Record<string, Record<string, unknown>> };
}

/**
 * A stack whose folder plain HCL calls as a module, also with `count` or `for_each`. Its variables and outputs are the
 * module's. It has no backend and no provider blocks: those are the caller's.
 *
 * - A command that it prints has `module.NAME` in place of its address, which Terraform gives in the same error, after
 *   "with".
 * - A step that uses a variable is in the preview's second warning, since the caller may pass a value that the plan
 *   does not know.
 * - A machine that comes in by a variable is never taken as just made. If your `known_hosts` has an old key for its
 *   address, remove that line.
 * - `depends_on` on the call puts off the preview and the look for drift, whenever what it names changes. Pass an
 *   attribute instead.
 * - A relative `privateKeyPath` starts where synth ran. For a folder that is copied elsewhere, take the path as a
 *   variable.
 *
 * @example
 * ```ts
 * const web = new ModuleStack(app, "web");
 * const address = new TerraformVariable(web, "address", { type: "string" }).stringValue;
 * new RemoteCommand(web, "hello", { host: new SshHost(web, "box", { address }), inline: ["echo hello"] });
 * ```
 */
export class ModuleStack extends TerraformStack {
  public constructor(scope: Construct, id: string) {
    super(scope, id);
    this.node.addValidation({ validate: () => this.mistakes() });
  }

  /** @internal */
  public override ensureBackendExists(): TerraformBackend {
    return this.node.findAll().find((each) => TerraformBackend.isBackend(each)) ?? new NoBackend(this);
  }

  /** @internal */
  public override toTerraform(): unknown {
    const json = super.toTerraform() as Json;
    delete json.provider;
    delete json.terraform?.backend;
    for (const { terraformResourceType: name, alias } of this.allProviders().filter((each) => each.alias)) {
      const requirement = json.terraform!.required_providers![name];
      requirement.configuration_aliases = [
        ...((requirement.configuration_aliases ?? []) as string[]),
        `${name}.${alias}`,
      ];
    }
    return json;
  }

  private mistakes(): string[] {
    return this.node.findAll().flatMap((each) => {
      if (TerraformBackend.isBackend(each) && !(each instanceof NoBackend)) {
        return `${each.node.path} is a backend, and a module has none. Move it to the HCL that calls the module.`;
      }
      const settings = TerraformProvider.isTerraformProvider(each) ? settingsOf(each) : [];
      if (!settings.length) return [];
      return `${each.node.path} has ${settings.join(", ")}, and a module has no provider blocks. Declare it without settings, and give those in the HCL that calls the module.`;
    });
  }
}

/** CDKTF gives each stack a backend, and asks that how other stacks can read its state. */
class NoBackend extends LocalBackend {
  public constructor(stack: ModuleStack) {
    super(stack, { path: "-" });
  }

  public override getRemoteStateDataSource(reader: Construct): TerraformRemoteState {
    throw new Error(
      `${reader.node.path}: it uses a value of ${this.cdktfStack.node.path}, which is a module and has no state of its own. Give the module a TerraformOutput, and pass that on in the HCL that calls it.`,
    );
  }
}

function settingsOf(provider: TerraformProvider): string[] {
  const { provider: blocks = {} } = provider.toTerraform() as { provider?: Record<string, object[]> };
  const given = Object.values(blocks).flatMap(([block]) => Object.entries(block));
  return given.filter(([key, value]) => key !== "alias" && value != null).map(([key]) => key);
}
