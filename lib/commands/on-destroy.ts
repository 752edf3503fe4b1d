import { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { warn } from "../errors";
import { addStep, launcher } from "../hosts/step";
import type { Target } from "../hosts/target";
import { turnsOnDestroy } from "../hosts/turns";
import type { OnFailure } from "../provisioners/commands";
import { literal, Text, text } from "../terraform/text";
import { writeScripts } from "../shell/scripts";
import type { Dependency } from "../terraform/dependencies";
import { self } from "../terraform/functions";
import { dependenciesIn } from "../terraform/references";
import { Resource } from "../terraform/resource";
import type { CommandPlan } from "./command-plan";

interface OnDestroyProps {
  readonly asRoot: boolean;
  readonly onFailure?: OnFailure;
  readonly batchSize?: number;
  readonly after: Dependency;
}

/** Stores a command's `onDestroy` on the host, and returns the resource that runs it when it is destroyed. */
export function addOnDestroy(scope: Construct, target: Target, plan: CommandPlan, props: OnDestroyProps): Resource {
  const { repetition, destroyJob: job, onDestroyFailure } = plan;
  const isPasswordLiteral = literal(target.ssh.sudoPassword) !== undefined;
  if (props.asRoot && !isPasswordLiteral) target.refuseSudoPassword("onDestroy");
  const anchor = new Resource(scope, "owner", { type: "terraform_data", repetition });
  const name = anchor.get("id");

  const store = addStep(target, scope, "store_on_destroy", {
    type: "terraform_data",
    repetition,
    onFailure: props.onFailure,
    triggers: () => ({ machine: target.ready.id, owner: name, command: job!.digest, user: plan.triggers.user }),
    dependsOn: () => [],
    task: () => ({ uses: ["on-destroy.sh"], files: [job!.write("job")], commands: text`store_on_destroy ${name}\n` }),
  });

  const commands = Text.join([
    props.asRoot ? target.sudoPassword : "",
    text`require_stored ${self("input.owner")}\nbegin ${self("id")} ${self("id")}\n`,
    writeScripts("run.sh"),
    text`run_on_destroy ${self("input.owner")} ${launcher(props.asRoot)}\n`,
  ]);
  const script = { uses: ["on-destroy.sh"], commands, isPublic: !(props.asRoot && isPasswordLiteral) } as const;
  const { stored, provisioners } = target.client.onDestroy(
    { ...script, onFailure: onDestroyFailure },
    { turns: turnsOnDestroy(target, scope, props.batchSize) },
  );
  const resource = new Resource(scope, "on_destroy", {
    type: "terraform_data",
    repetition,
    dependsOn: () => [store.last, props.after],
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
