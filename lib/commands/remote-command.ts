import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { within } from "../errors";
import type { Host } from "../hosts/host";
import { healthJob } from "../hosts/job";
import { addStep, launcher } from "../hosts/step";
import type { RollingOptions } from "../hosts/step-options";
import { Target } from "../hosts/target";
import { beginConstruct } from "../props/construct";
import type { Commands } from "../provisioners/commands";
import { warnOfBackgroundJobs } from "../shell/commands";
import { writeScripts } from "../shell/scripts";
import { sha256 } from "../terraform/ids";
import type { Resource } from "../terraform/resource";
import { text } from "../terraform/text";
import type { CommandOptions } from "./command-options";
import { addCommandDiff, needsRoot, planCommand } from "./command-plan";
import { addOnDestroy } from "./on-destroy";

/** Where and how a remote command runs. */
export interface RemoteCommandOptions extends CommandOptions, RollingOptions {
  /** Where to run. On a fleet, the command runs on every machine. */
  readonly host: Host;
}

/** A remote command: its options, and exactly one of `inline`, `script` and `scripts`. */
export type RemoteCommandProps = RemoteCommandOptions & Commands;

/**
 * Commands on a host. They run at least once, and again when they, their triggers or the machine change.
 *
 * @example
 * ```ts
 * new RemoteCommand(stack, "migrate", {
 *   host,
 *   user: "app",
 *   inline: ["./migrate"],
 *   unless: ["./migrate --check"],
 *   timeout: "10m",
 *   triggers: { site: site.digest },
 * });
 * ```
 */
export class RemoteCommand extends Construct implements ITerraformDependable {
  private readonly last: Resource;

  public constructor(scope: Construct, id: string, props: RemoteCommandProps) {
    super(scope, id);
    beginConstruct(this, "RemoteCommandProps", props);
    warnOfBackgroundJobs(this, props.inline);
    this.last = within(this, () => this.addResources(props));
  }

  /** Lets any resource name the command in `dependsOn`. */
  public get fqn(): string {
    return this.last.fqn;
  }

  private addResources(props: RemoteCommandProps): Resource {
    const { onFailure, batchSize } = props;
    const target = Target.of(this, props.host);
    const plan = planCommand(props, target.repetition);
    const jobs = Object.entries({ job: plan.job, unless: plan.unless, health: healthJob(props.healthCheck, props) });
    // A failure that the user accepts counts as done. Being cut off does not: the signal ends the script first.
    const tolerance = onFailure === "continue" ? " || :" : "";
    const { last } = addStep(target, this, "run", {
      type: "null_resource",
      repetition: plan.repetition,
      onFailure,
      batchSize,
      triggers: () => ({ ...plan.triggers, machine: target.identity }),
      dependsOn: () => plan.dependsOn,
      task: () => ({
        uses: ["command.sh"],
        files: [writeScripts("run.sh"), ...jobs.flatMap(([name, job]) => job?.write(name) ?? [])],
        commands: text`run_command ${launcher(needsRoot(props))} ${sha256(this.node.path).slice(0, 16)}${tolerance}\n`,
      }),
    });
    if (props.showDiff) addCommandDiff(this, plan, last);
    return plan.destroyJob
      ? addOnDestroy(this, target, plan, { asRoot: needsRoot(props), onFailure, batchSize, after: last })
      : last;
  }
}
