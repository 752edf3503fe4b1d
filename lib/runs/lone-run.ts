import type { GuardedStep } from "../hosts/guarded-step";
import { whereAndWhen } from "../steps/circumstances";
import type { Member } from "../steps/member";
import { text } from "../terraform/text";
import { addRun, loginTimeoutOf, type Run } from "./run";

/** Adds the step of a member that is in no sequence: a run of one, which is due whenever Terraform runs it. */
export function addLoneRun(member: Member): GuardedStep {
  const { scope, kind, target, record, machines, work } = member;
  const confirm = loginTimeoutOf(target, member.props.confirmLogin);
  const run = (): Run => ({
    name: scope.node.path,
    // The step is only on its own machines.
    jobs: [{ ...member.job, isHere: undefined }],
    digests: '"${receipt##*/}"',
    opening: work.lateInputs && whereAndWhen(target, machines),
    policy: {
      keeper: member.isRemovable ? target.keeper!.name : undefined,
      // Only a journal can undo it apart from any session.
      ...(confirm && { confirm, record: text`steps/run-${record.name}` }),
    },
    own: confirm && { asRoot: kind.asRoot, commands: {} },
  });
  return addRun(target, scope, kind.resource?.id ?? "run", {
    type: kind.resource?.type ?? "terraform_data",
    repetition: machines,
    // A retry has another id, and must wait for the run that was interrupted.
    lock: `step-${record.tag}`,
    onFailure: work.onFailure,
    batchSize: member.batchSize,
    triggers: () => member.triggers,
    dependsOn: () => member.dependencies,
    run,
  });
}
