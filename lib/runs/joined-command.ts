import type { Member, SharedRun } from "../steps/member";
import { MEMBER } from "../steps/record";
import { call, conditional } from "../terraform/functions";
import { Resource } from "../terraform/resource";
import type { Piece } from "../terraform/text";

/**
 * The mode, in `runtime/engine/due.sh`, of a member that may have been a lone command. Only the state knows whether that has
 * run. So the member keeps the lone step's resource, which runs nothing, and is replaced as that would have been.
 */
export function modeOfJoinedCommand(member: Member, { owner }: SharedRun): Piece | undefined {
  const { scope, props, kind, machines, record } = member;
  if (props.movedFrom == null || !kind.runsOnce || kind.resource?.type !== "null_resource") return undefined;
  const former = new Resource(scope, kind.resource.id, {
    type: kind.resource.type,
    repetition: machines,
    body: () => ({
      triggers: { ...member.triggers, planned: `${MEMBER}-${record.formerTag}` },
      lifecycle: { ignore_changes: ['triggers["planned"]'], replace_triggered_by: [owner.address] },
    }),
  });
  const planned = call("nonsensitive", former.get("triggers.planned"));
  record.addFirstName(member.ifHere(planned, ""));
  return member.ifHere(conditional(call("startswith", planned, MEMBER), "once", "ran"), "once");
}
