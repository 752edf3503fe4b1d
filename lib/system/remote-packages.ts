import type { Construct } from "constructs";
import { refuse, show, within } from "../errors";
import type { StepOptions } from "../steps/step-options";
import type { Member } from "../steps/member";
import { RemoteStep } from "../steps/remote-step";
import { type Claim, knownOf } from "./claims";
import { checkNames } from "./names";
import { systemMember } from "./system-step";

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
export class RemotePackages extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(scope: Construct, id: string, props: RemotePackagesProps) {
    super(scope, id, "RemotePackagesProps", props);
    const { install, remove } = props;
    this.member = within(this, () => {
      if (install == null && remove == null) refuse("there are no packages. Give install or remove.");
      checkNames("install", install, /^[a-z\d][\w+.:-]*(?<!-)(=[\w+.:~^-]+)?$/i, '"nginx" or "nginx=1.22.1-9"');
      checkNames("remove", remove, /^[a-z\d][\w+.:-]*(?<!-)$/i, '"apache2"');
      const both = [install ?? []].flat().find((name) => [remove].flat().includes(String(name).split("=")[0]));
      if (both) refuse(`${show(both)} is in both install and remove. Keep one.`);
      return systemMember(this, props, {
        script: "packages.sh",
        lock: "packages",
        settings: { install, remove },
        claims: claimsOf(props),
      });
    });
  }
}

function claimsOf({ install, remove }: RemotePackagesProps): Claim[] {
  const installed = knownOf(install).flatMap((spec): Claim[] => {
    const [name, version] = spec?.split("=") ?? [];
    return [["package", name, "installed"], ...(version ? [["version", name, version] as const] : [])];
  });
  return [...installed, ...knownOf(remove).map((name): Claim => ["package", name, "removed"])];
}
