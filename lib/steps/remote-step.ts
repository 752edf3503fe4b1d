import { type ITerraformDependable, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { refuse, show } from "../errors";
import { type Host, realHost } from "../hosts/host";
import type { Shape, ShapeName } from "../props/check";
import { beginConstruct } from "../props/construct";
import type { Member } from "./member";

/** A step that changes a host: a set, a command, packages, a user, a service, a release, or a kind of your own. */
export abstract class RemoteStep extends Construct implements ITerraformDependable {
  /** @internal */
  public abstract readonly member: Member;

  /** @internal */
  protected constructor(scope: Construct, id: string, shape: ShapeName | Shape, props: unknown) {
    super(scope, id);
    beginConstruct(this, shape, props);
  }

  /** Lets any resource name the step in `dependsOn`. */
  public get fqn(): string {
    return this.member.fqn;
  }
}

/** The members of the steps that a prop of `scope` names, which must be on this host. */
export function membersOf(
  scope: Construct,
  steps: readonly RemoteStep[] | undefined,
  prop: string,
  host: Host,
): Member[] {
  return (steps ?? []).map((step, i) => {
    if (step?.member?.target.host !== realHost(host)) {
      refuse(`${prop}[${i}] is ${show(step)} that is not a step on this host. Give one, such as a RemoteFiles.`);
    }
    if (TerraformStack.of(step) !== TerraformStack.of(scope)) {
      refuse(
        `${prop}[${i}] is ${step.node.path}, which is in another stack, so no apply runs both. Put them in one stack.`,
      );
    }
    return step.member;
  });
}
