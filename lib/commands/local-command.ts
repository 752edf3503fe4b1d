import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { refuse, within } from "../errors";
import type { Host } from "../hosts/host";
import type { CommandList } from "../steps/command-list";
import { machinesFor, repetitionOf } from "../hosts/machines";
import { beginConstruct } from "../props/construct";
import type { Commands, OnFailure } from "../provisioners/commands";
import { applyTimePath } from "../provisioners/ssh-block";
import { word } from "../shell/quote";
import { script as runtime } from "../shell/scripts";
import { moveFrom } from "../steps/moves";
import { commentOn } from "../steps/summary";
import { Sequence } from "../runs/sequence";
import { checkDependencies } from "../terraform/dependencies";
import { assetOf } from "../terraform/assets";
import type { Expression } from "../terraform/expression";
import { call, element, operator, self } from "../terraform/functions";
import { Repetition } from "../terraform/repetition";
import { type Body, precondition, Resource } from "../terraform/resource";
import { Text, text } from "../terraform/text";
import type { CommandOptions } from "./command-options";
import { addCommandDiff, needsRoot, planCommand } from "./command-plan";
import { warnOfCreateBeforeDestroy } from "./on-destroy";

/** Linux allows 128 KiB in one variable, and this part travels in one as base64. */
const LARGEST_JOB_WITH_TOKENS = 90_000;

/** How a local command runs. */
export interface LocalCommandOptions extends CommandOptions {
  /**
   * Runs the command once for each machine of this host, and again when that machine is new. Nothing logs in to it.
   *
   * @default - it runs once
   */
  readonly host?: Host;
}

/** A local command: its options, and exactly one of `inline`, `script` and `scripts`. */
export type LocalCommandProps = LocalCommandOptions & Commands;

/**
 * Commands on the machine that runs Terraform, which needs a POSIX `sh`.
 *
 * It has no terminal if it has a `user` or a `timeout`. If Terraform is killed while it runs, the next apply may not
 * notice: replace its `run` resource.
 *
 * @example
 * ```ts
 * new LocalCommand(stack, "announce", { host, inline: ['echo "$ADDRESS" >>hosts.txt'], environment: { ADDRESS: host.address } });
 * ```
 */
export class LocalCommand extends Construct implements ITerraformDependable {
  private readonly last: Resource;

  public constructor(
    scope: Construct,
    id: string,
    private readonly props: LocalCommandProps,
  ) {
    super(scope, id);
    beginConstruct(this, "LocalCommandProps", props);
    this.last = within(this, () => {
      const { host } = props;
      const plan = planCommand(props, { is_local: "yes" });
      const { destroyJob } = plan;
      const repetition = machinesFor(props, host ? repetitionOf(host) : Repetition.ONCE);
      const dependsOn = [...checkDependencies(props.dependsOn), ...(Sequence.of(host) ? [host!] : [])];
      moveFrom(this, props.movedFrom);
      const machine = Text.of(host?.identity ?? "", "identity");
      const provisioner = this.localExec(this.partsOf(plan.job), props.onFailure, plan.unless);
      const command = new Resource(this, "run", {
        type: "null_resource",
        repetition,
        dependsOn: () => dependsOn,
        comment: () => commentOn(this),
        body: () => ({ triggers: { ...plan.triggers, machine }, provisioner: [provisioner] }),
      });
      if (props.showDiff) addCommandDiff(this, plan, repetition, command);
      if (!destroyJob) return command;
      const body = { triggers_replace: { machine }, ...this.onDestroy(destroyJob, plan.onDestroyFailure) };
      const onDestroy = new Resource(this, "on_destroy", {
        type: "terraform_data",
        repetition,
        dependsOn: () => [command],
        body: () => body,
      });
      warnOfCreateBeforeDestroy(this, onDestroy);
      return onDestroy;
    });
  }

  /** Lets any resource name the command in `dependsOn`. */
  public get fqn(): string {
    return this.last.fqn;
  }

  private partsOf(job: CommandList): [Text, Text] {
    const { workingDirectory } = this.props;
    return [job.settings(workingDirectory == null ? undefined : applyTimePath(workingDirectory)), job.commands];
  }

  /** A destroy-time provisioner can read only the state, so the values of the job's tokens go there. Its text does not. */
  private onDestroy(job: CommandList, onFailure: OnFailure | undefined): Body {
    const values: Expression[] = [];
    const [settings, commands] = this.partsOf(job).map((part) =>
      part.map(
        (literal) => literal,
        (token) => element(self("input"), values.push(token) - 1),
      ),
    );
    const isPublic = operator(call("issensitive", call("join", "", values)), "==", false);
    const message = text`${this.node.path}: onDestroy, or the environment that it shares, has a sensitive value, which would have to be stored in the state. Move onDestroy to a LocalCommand without it.`;
    return {
      input: values,
      lifecycle: { precondition: values.length ? [precondition(isPublic, message)] : undefined },
      provisioner: [this.localExec([settings, commands], onFailure, undefined, "destroy")],
    };
  }

  private localExec(
    [settings, commands]: [Text, Text],
    onFailure: OnFailure | undefined,
    unless?: CommandList,
    when?: "destroy",
  ): Body {
    const inVariable = commands.known === undefined ? text`${settings}${commands}` : settings;
    if (Buffer.byteLength(inVariable.sketch()) > LARGEST_JOB_WITH_TOKENS) {
      refuse(
        `the environment, the arguments and any commands with tokens are over ${LARGEST_JOB_WITH_TOKENS} bytes. Put the bulk in a script without tokens.`,
      );
    }
    const script = (name: "local.sh" | "run.sh"): Text => word(runtime(name).path);
    const environment = {
      CDKTF_PROVISION_JOB: call("nonsensitive", inVariable.base64.expression),
      CDKTF_PROVISION_JOB_FILE: commands.known === undefined ? undefined : assetOf(commands.known),
      CDKTF_PROVISION_UNLESS: unless && call("nonsensitive", Text.join(this.partsOf(unless)).base64.expression),
    };
    const command = text`sh ${script("local.sh")} ${script("run.sh")}${needsRoot(this.props) ? " as_root" : ""}`;
    return { "local-exec": { command, environment, quiet: true, on_failure: onFailure, when } };
  }
}
