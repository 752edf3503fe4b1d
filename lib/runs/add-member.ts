import type { Construct } from "constructs";
import { Target } from "../hosts/target";
import type { Kind, Work } from "../steps/kind";
import { Member } from "../steps/member";
import type { StepOptions } from "../steps/step-options";
import { everyMember } from "./departures";
import { Drift } from "./drift";
import { addLoneRun } from "./lone-run";
import { Preview } from "./preview";
import { Removal } from "./removal";
import { Sequence } from "./sequence";

/**
 * Makes a step of any kind, and has it run by itself or in its sequence.
 *
 * @param define - Gets the member before it has its `step`.
 */
export function addMember(
  scope: Construct,
  props: StepOptions,
  kind: Kind,
  define: (member: Member) => Work<Member>,
): Member {
  const target = Target.of(scope, props.host);
  const sequence = Sequence.of(props.host);
  const removal = Removal.on(target);
  const member = new Member(scope, props, kind, {
    ...{ target, sequence, define },
    watch: (it) => Drift.on(target).watch(it),
    run: (it) => sequence?.add(it) ?? addLoneRun(it),
  });
  everyMember.of(scope).push(member);
  if (member.isRemovable) removal!.add(member);
  Preview.on(target)?.addMember(member, sequence && ((isLeftOut) => sequence.joinInPreview(member, isLeftOut)));
  return member;
}
