import type { Construct } from "constructs";
import { within } from "../errors";
import type { Member } from "../steps/member";
import { RemoteStep } from "../steps/remote-step";
import type { StepOptions } from "../steps/step-options";
import { nameAfter } from "../terraform/functions";
import { type Claim, known } from "./claims";
import { ACCOUNT, checkId, checkName } from "./names";
import { systemMember } from "./system-step";

/** A group of a host. */
export interface RemoteGroupProps extends StepOptions {
  /** The group's name. */
  readonly name: string;

  /**
   * The group's id. After a change, files keep the old one. An id that another group has is refused.
   *
   * @default - the system's choice
   */
  readonly gid?: number;

  /**
   * Whether the system chooses a low id for a new group.
   *
   * @default false
   */
  readonly system?: boolean;
}

/**
 * A group, made or updated. It is deleted only by `RemovalPolicy.DESTROY`, if this step made it and it has no members.
 *
 * @example
 * ```ts
 * const ops = new RemoteGroup(stack, "ops", { host, sudo: true, name: "ops", gid: 2000 });
 * new RemoteUser(stack, "ada", { host, sudo: true, name: "ada", groups: [ops.name] });
 * ```
 */
export class RemoteGroup extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(
    scope: Construct,
    id: string,
    private readonly props: RemoteGroupProps,
  ) {
    super(scope, id, "RemoteGroupProps", props);
    const { name, gid, system } = props;
    this.member = within(this, () => {
      checkName("name", name, ACCOUNT, '"ops"');
      checkId("gid", gid);
      const ofId: Claim[] = gid == null ? [] : [["gid", known(name), known(gid)]];
      return systemMember(this, props, {
        script: "group.sh",
        needs: ["useradd and groupadd"],
        sort: "user.sh",
        lock: "packages",
        touches: ["group", name],
        settings: { name, gid, system: Boolean(system) },
        claims: [["has-group", known(name), "yes"], ...ofId],
        disputes: { gid: "the id of the group" },
      });
    });
  }

  /** The group's name. Whatever uses it also waits until the group exists. */
  public get name(): string {
    return nameAfter(this, this.props.name);
  }
}
