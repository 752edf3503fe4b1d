import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { refuse, show, within } from "../errors";
import type { StepOptions } from "../hosts/step-options";
import { beginConstruct } from "../props/construct";
import type { Resource } from "../terraform/resource";
import { type Claim, knownOf } from "./claims";
import { checkNames } from "./names";
import { addSystemStep } from "./system-step";

/** Packages that a host should have, and should not. */
export interface RemotePackagesProps extends StepOptions {
  /**
   * Packages to install, each as `name` or `name=version`. One that leaves the list stays on the host.
   *
   * @default - none
   */
  readonly install?: readonly string[];

  /**
   * Packages to remove. Their configuration files stay.
   *
   * @default - none
   */
  readonly remove?: readonly string[];
}

/**
 * Packages, through apt or dnf. It asks nothing, keeps edited configuration files, and does nothing if all is there.
 *
 * @example
 * ```ts
 * new RemotePackages(stack, "web", { host, sudo: true, install: ["nginx"], remove: ["apache2"] });
 * ```
 */
export class RemotePackages extends Construct implements ITerraformDependable {
  private readonly last: Resource;

  public constructor(scope: Construct, id: string, props: RemotePackagesProps) {
    super(scope, id);
    beginConstruct(this, "RemotePackagesProps", props);
    const { install, remove } = props;
    this.last = within(this, () => {
      if (install == null && remove == null) refuse("there are no packages. Give install or remove.");
      checkNames("install", install, /^[a-z\d][\w+.:-]*(?<!-)(=[\w+.:~^-]+)?$/i, '"nginx" or "nginx=1.22.1-9"');
      checkNames("remove", remove, /^[a-z\d][\w+.:-]*(?<!-)$/i, '"apache2"');
      const both = [install ?? []].flat().find((name) => [remove].flat().includes(String(name).split("=")[0]));
      if (both) refuse(`${show(both)} is in both install and remove. Keep one.`);
      return addSystemStep(this, props, {
        script: "packages.sh",
        lock: "packages",
        settings: { install, remove },
        claims: claimsOf(props),
      });
    });
  }

  /** Lets any resource name the packages in `dependsOn`. */
  public get fqn(): string {
    return this.last.fqn;
  }
}

function claimsOf({ install, remove }: RemotePackagesProps): Claim[] {
  const installed = knownOf(install).flatMap((spec): Claim[] => {
    const [name, version] = spec?.split("=") ?? [];
    return [["package", name, "installed"], ...(version ? [["version", name, version] as const] : [])];
  });
  return [...installed, ...knownOf(remove).map((name): Claim => ["package", name, "removed"])];
}
