import { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { warn } from "../errors";
import { addTask, launcher } from "../hosts/task";
import { writeInputs } from "../runs/job-folder";
import { turnsOnDestroy } from "../runs/turns";
import type { Member } from "../steps/member";
import { literal, Text, text } from "../terraform/text";
import { writeScripts } from "../shell/scripts";
import { self } from "../terraform/functions";
import { dependenciesIn } from "../terraform/references";
import { Resource } from "../terraform/resource";
import type { CommandOptions } from "./command-options";
import { type CommandPlan, needsRoot } from "./command-plan";

/** Stores a command's `onDestroy` on the host, and returns the resource that runs it when it is destroyed. */
export function addOnDestroy(scope: Construct, member: Member, plan: CommandPlan, props: CommandOptions): Resource {
  const { destroyJob: job, onDestroyFailure } = plan;
  const { target, machines: repetition, step, record, onlyIf } = member;
  const asRoot = needsRoot(props);
  const isPasswordLiteral = literal(target.ssh.sudoPassword) !== undefined;
  if (asRoot && !isPasswordLiteral) target.refuseSudoPassword("onDestroy");
  const anchor = new Resource(scope, "owner", { type: "terraform_data", repetition });
  const name = anchor.get("id");

  const store = addTask(target, scope, "store_on_destroy", {
    type: "terraform_data",
    repetition,
    onFailure: props.onFailure,
    triggers: () => ({
      machine: target.ready.id,
      owner: name,
      command: job!.digest,
      user: plan.triggers.user,
      run: onlyIf && step.step.get("id"),
    }),
    dependsOn: () => (onlyIf ? [step.last] : []),
    task: () => ({
      uses: ["on-destroy.sh"],
      files: writeInputs([job!.input("job")]),
      commands: text`${onlyIf ? text`[ -d "$work/${record.path}/skipped" ] || ` : ""}store_on_destroy ${name}\n`,
    }),
  });

  const commands = Text.join([
    asRoot ? target.sudoPassword : "",
    text`require_stored ${self("input.owner")}\nbegin ${self("id")} ${self("id")}\n`,
    writeScripts("run.sh"),
    text`run_on_destroy ${self("input.owner")} ${launcher(asRoot)}\n`,
  ]);
  const script = { uses: ["on-destroy.sh"], commands, isPublic: !(asRoot && isPasswordLiteral) } as const;
  const { stored, provisioners } = target.client.onDestroy(
    { ...script, onFailure: onDestroyFailure },
    { turns: turnsOnDestroy(target, scope, member.terms.leavingAtOnce) },
  );
  const resource = new Resource(scope, "on_destroy", {
    type: "terraform_data",
    repetition,
    dependsOn: () => [store.last, step.last],
    body: () => ({
      triggers_replace: { machine: target.identity },
      // An input changes in place, so a new key or address runs nothing.
      input: { owner: name, ssh: stored },
      provisioner: provisioners,
    }),
  });
  warnOfCreateBeforeDestroy(scope, resource);
  return resource;
}

/** Terraform spreads that flag to all that a resource depends on, and then runs no destroy-time provisioner there. */
export function warnOfCreateBeforeDestroy(scope: Construct, onDestroy: Resource): void {
  const validate = (): string[] => {
    const stack = onDestroy.cdktfStack;
    const flagged = stack.node
      .findAll()
      .filter((each) => TerraformResource.isTerraformResource(each))
      .filter((each) => each.lifecycle?.createBeforeDestroy);
    const cause = flagged.find((each) =>
      dependenciesIn(stack, `${each.terraformResourceType}.${each.friendlyUniqueId}`).has(onDestroy.address),
    );
    if (cause) {
      warn(
        scope,
        `${cause.node.path} has createBeforeDestroy and depends on this command, so onDestroy does not run when the machine is replaced. Move onDestroy to a command that it does not depend on.`,
      );
    }
    return [];
  };
  scope.node.addValidation({ validate });
}
