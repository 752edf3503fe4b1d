import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { within } from "../errors";
import type { GuardedStep } from "../hosts/guarded-step";
import type { Host } from "../hosts/host";
import { Machine, PUBLIC_SCRIPT_PATH, remoteExec, stepScript } from "../hosts/machine";
import type { Commands } from "../provisioners/commands";
import { storedSshBlock } from "../provisioners/ssh-block";
import { warnOfBackgroundJobs } from "../shell/commands";
import { writeDecoded, writeFile } from "../shell/quote";
import { hostScript } from "../shell/scripts";
import { markAsOurs } from "../terraform/dependencies";
import { self } from "../terraform/functions";
import { Resource } from "../terraform/resource";
import { joinStack } from "../terraform/stack";
import { Text, text } from "../terraform/text";
import type { CommandOptions } from "./command-options";
import { type CommandPlan, planCommand } from "./command-plan";
import type { Job } from "./job";

/** Where and how a remote command runs. */
export interface RemoteCommandOptions extends CommandOptions {
  /** Where to run. On a fleet, the command runs on every machine. */
  readonly host: Host;
}

/** A remote command: its options, and exactly one of `inline`, `script` and `scripts`. */
export type RemoteCommandProps = RemoteCommandOptions & Commands;

/** Commands on a host. They run at least once, and again when they, their triggers or the machine change. */
export class RemoteCommand extends Construct implements ITerraformDependable {
  private readonly machine: Machine;
  private readonly plan: CommandPlan;
  private readonly last: Resource;

  public constructor(
    scope: Construct,
    id: string,
    private readonly props: RemoteCommandProps,
  ) {
    super(scope, id);
    joinStack(this);
    markAsOurs(this);
    const machine = (this.machine = within(this, () => Machine.of(this, props.host)));
    const plan = (this.plan = within(this, () => planCommand(props, machine.repetition)));
    warnOfBackgroundJobs(this, props.inline);

    // A failure that the user accepts counts as done. Being cut off does not: the signal ends the script first.
    const tolerance = props.onFailure === "continue" ? " || :" : "";
    const command = machine.addStep(this, "run", {
      type: "null_resource",
      repetition: plan.repetition,
      onFailure: props.onFailure,
      triggers: () => ({ ...plan.triggers, machine: machine.identity }),
      dependsOn: () => plan.dependsOn,
      script: () => text`${writeJob('"$job/job"', plan.job)}${this.runJob()}${tolerance}\nwrite_receipt\n`,
    });
    this.last = plan.destroyJob ? within(this, () => this.addOnDestroy(command, plan.destroyJob!)) : command.last;
  }

  /** Lets any resource name the command in `dependsOn`. */
  public get fqn(): string {
    return this.last.fqn;
  }

  private runJob(): Text {
    const run = `${this.props.sudo ? "as_root " : ""}sh "$job/run.sh" "$job"`;
    return text`${writeFile('"$job/run.sh"', hostScript("common.sh", "run.sh"))}${run}`;
  }

  /** A destroy-time provisioner can read only the state. So that no text or secret goes there, the host keeps the job. */
  private addOnDestroy(command: GuardedStep, job: Job): Resource {
    const { machine } = this;
    const { repetition, onDestroyFailure } = this.plan;
    const { stored, block } = storedSshBlock(machine.host.address, machine.ssh);
    const owner = new Resource(this, "owner", { type: "terraform_data", repetition });
    const name = owner.get("id");

    const store = machine.addStep(this, "store_on_destroy", {
      type: "terraform_data",
      repetition,
      onFailure: this.props.onFailure,
      triggers: () => ({ machine: machine.readyId, owner: name, command: job.digest }),
      dependsOn: () => [],
      script: () =>
        text`${writeJob('"$job/job"', job)}mkdir -p "$work/on-destroy"\nmv -f "$job/job" "$work/on-destroy/${name}"\nwrite_receipt\n`,
    });

    const script = Text.join([
      text`stored=$work/on-destroy/${self("input.owner")}\n`,
      '[ -f "$stored" ] || { say "onDestroy did not run: this machine is new, or its work folder was wiped"; exit 0; }\n',
      text`begin ${self("id")} ${self("id")}\ncp "$stored" "$job/job"\n${this.runJob()}\nrm -f "$stored"\n`,
    ]);
    return new Resource(this, "on_destroy", {
      type: "terraform_data",
      repetition,
      dependsOn: () => [store.last, command.last],
      body: () => ({
        triggers_replace: { machine: machine.identity },
        // An input changes in place, so a new key or address runs nothing.
        input: { owner: name, ssh: stored },
        provisioner: [
          remoteExec(stepScript(script), { ...block, script_path: PUBLIC_SCRIPT_PATH }, onDestroyFailure, "destroy"),
        ],
      }),
    });
  }
}

function writeJob(target: string, job: Job): Text {
  return writeDecoded(target, text`${job.settings()}${job.commands}`.base64);
}
