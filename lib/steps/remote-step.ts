import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { refuse, show } from "../errors";
import { type Host, realHost } from "../hosts/host";
import type { ShapeName } from "../props/check";
import { beginConstruct } from "../props/construct";
import type { Member } from "./member";

/** A step that changes a host: a set, a command, packages, a user, a service, a reboot, or a `RemoteResource`. */
export abstract class RemoteStep extends Construct implements ITerraformDependable {
  /** @internal */
  public abstract readonly member: Member;

  /** @internal */
  protected constructor(scope: Construct, id: string, shape: ShapeName, props: unknown) {
    super(scope, id);
    beginConstruct(this, shape, props);
  }

  /** Lets any resource name the step in `dependsOn`. */
  public get fqn(): string {
    return this.member.fqn;
  }
}

/** The members of the steps that a prop names, which must be on this host. */
export function membersOf(steps: readonly RemoteStep[] | undefined, prop: string, host: Host): Member[] {
  return (steps ?? []).map((step, i) =>
    step?.member?.target.host === realHost(host)
      ? step.member
      : refuse(`${prop}[${i}] is ${show(step)} that is not a step on this host. Give one, such as a RemoteFiles.`),
  );
}
