import type { GuardedStep } from "../hosts/guarded-step";
import { whereAndWhen } from "../steps/circumstances";
import type { Member } from "../steps/member";
import { text } from "../terraform/text";
import { isGiver } from "./departures";
import { type Run, RunStep } from "./run";

/** Adds the step of a member that is in no sequence: a run of one, which is due whenever Terraform runs it. */
export function addLoneRun(member: Member): GuardedStep {
  const { scope, kind, target, record, machines, work, terms, props } = member;
  // Not every kind can say that it changes the way in.
  const confirm = terms.confirmation?.isOnlyForWayIn && !kind.knowsWayIn ? undefined : terms.confirmation;
  const run = (): Run => ({
    name: scope.node.path,
    // The step is only on its own machines.
    jobs: [{ ...member.job, isHere: undefined }],
    digests: '"${receipt##*/}"',
    opening: work.lateInputs && whereAndWhen(target, machines),
    // See `is_back_from_hold` in `runtime/engine/record.sh`.
    whileHeld: member.version && text`echo ${member.version} >>.cdktf-provision/held-${record.tag}`,
    policy: {
      label: props.label,
      keeper: member.isRemovable ? target.keeper!.name : undefined,
      givers: isGiver(member) ? record.tag : undefined,
      ...(confirm && { confirm, confirm_record: text`steps/run-${record.nameInScript}` }),
    },
  });
  const sending = new RunStep(target, scope, kind.resource?.id ?? "run", {
    type: kind.resource?.type ?? "terraform_data",
    repetition: machines,
    // A retry has another id, and must wait for the run that was interrupted.
    lock: `step-${record.tag}`,
    onFailure: work.onFailure,
    batchSize: props.batchSize,
    startTogether: props.startTogether,
    triggers: () => member.triggers,
    comment: () => member.comment,
    dependsOn: () => member.dependencies,
    run,
  });
  if (terms.reasonForTurns) sending.takeTurns(terms.reasonForTurns);
  sending.add(member);
  return sending.step;
}
