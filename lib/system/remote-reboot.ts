import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { triggersDigest } from "../commands/command-plan";
import { within } from "../errors";
import { companionJob, healthJob, Job } from "../hosts/job";
import { machinesFor } from "../hosts/machines";
import { addStep, launcher } from "../hosts/step";
import type { RollingOptions, StepOptions } from "../hosts/step-options";
import { Target } from "../hosts/target";
import { beginConstruct } from "../props/construct";
import { checkDuration } from "../provisioners/ssh-checks";
import { shellText, word } from "../shell/quote";
import { writeScripts } from "../shell/scripts";
import { checkDependencies } from "../terraform/dependencies";
import { Resource } from "../terraform/resource";
import { text } from "../terraform/text";

/** When a host reboots. Its client must be `SshClient.OPENSSH`. */
export interface RemoteRebootProps extends StepOptions, RollingOptions {
  /**
   * Values that make the machine reboot again when they change. Only their digest is stored.
   *
   * @default - each machine reboots once
   */
  readonly triggers?: Readonly<Record<string, unknown>>;

  /**
   * Commands that say whether the reboot is needless. If they succeed, it is skipped.
   *
   * @default - none
   */
  readonly unless?: readonly string[];

  /**
   * How long the machine may take to come back.
   *
   * @default "10m"
   */
  readonly timeout?: string;
}

/**
 * A reboot. What depends on it goes on when the machine has a new boot id and has finished starting.
 *
 * @example
 * ```ts
 * new RemoteReboot(stack, "kernel", { host, sudo: true, triggers: { grub: site.digest } });
 * ```
 */
export class RemoteReboot extends Construct implements ITerraformDependable {
  private readonly last: Resource;

  public constructor(scope: Construct, id: string, props: RemoteRebootProps) {
    super(scope, id);
    beginConstruct(this, "RemoteRebootProps", props);
    this.last = within(this, () => this.addResources(props));
  }

  /** Lets any resource name the reboot in `dependsOn`. */
  public get fqn(): string {
    return this.last.fqn;
  }

  private addResources(props: RemoteRebootProps): Resource {
    const target = Target.of(this, props.host);
    target.openSshFor("RemoteReboot");
    checkDuration("timeout", props.timeout);
    const timeout = word(shellText(props.timeout ?? "10m", "timeout"));
    const repetition = machinesFor(props, target.repetition);
    const dependsOn = checkDependencies(props.dependsOn);
    const jobs = Object.entries({
      job: new Job({ inline: ["PATH=$PATH:/usr/sbin:/sbin reboot"] }, { name: "reboot" }),
      unless: companionJob(props.unless, {}, { name: "unless" }),
      health: healthJob(props.healthCheck),
    });
    const triggers = triggersDigest(props.triggers);
    // A step that is tried again gets a new id, so the host knows the reboot by this one.
    const anchor = new Resource(this, "owner", { type: "terraform_data", repetition });
    const reason = text`${triggers} ${target.identity.base64}`.digest;
    return addStep(target, this, "run", {
      type: "terraform_data",
      repetition,
      batchSize: props.batchSize,
      triggers: () => ({ machine: target.identity, owner: anchor.get("id"), triggers }),
      dependsOn: () => dependsOn,
      task: () => ({
        uses: ["system/reboot.sh"],
        files: [writeScripts("run.sh"), ...jobs.flatMap(([name, job]) => job?.write(name) ?? [])],
        commands: text`reboot_once ${launcher(props.sudo)} ${anchor.get("id")} ${reason} ${timeout}\n`,
      }),
    }).last;
  }
}
