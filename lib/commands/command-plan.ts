import { TerraformCount, Token } from "cdktf";
import { checkFlags, refuse, show } from "../errors";
import type { Host } from "../hosts/host";
import { checkOnFailure, type Commands, type OnFailure } from "../provisioners/commands";
import { commandWords } from "../shell/commands";
import { checkDependencies, type Dependency } from "../terraform/dependencies";
import { valueOf } from "../terraform/expression";
import { call } from "../terraform/functions";
import type { Repetition } from "../terraform/repetition";
import type { Body } from "../terraform/resource";
import { text } from "../terraform/text";
import type { CommandOptions } from "./command-options";
import { Job } from "./job";

/** A command's props, checked. */
export interface CommandPlan {
  readonly job: Job;
  readonly destroyJob?: Job;
  readonly onDestroyFailure?: OnFailure;
  readonly repetition: Repetition;
  readonly dependsOn: readonly Dependency[];
  /** All but the machine. */
  readonly triggers: Body;
}

export function planCommand(props: CommandOptions & Commands & { host?: Host }, fleet: Repetition): CommandPlan {
  const { environment, workingDirectory, onDestroy, triggers = {} } = props;
  checkFlags(props, ["sudo"]);
  checkOnFailure("onFailure", props.onFailure);
  checkOnFailure("onDestroyFailure", props.onDestroyFailure);
  const job = new Job(props);
  return {
    job,
    destroyJob:
      commandWords(onDestroy, "onDestroy") &&
      new Job({ inline: onDestroy!, environment, workingDirectory }, "onDestroy"),
    onDestroyFailure: props.onDestroyFailure ?? props.onFailure,
    repetition: machinesFor(props, fleet),
    dependsOn: checkDependencies(props.dependsOn),
    triggers: {
      command: job.digest,
      sudo: String(Boolean(props.sudo)),
      // One key, because the crash guard needs the keys at plan and a user's map may not be known by then.
      triggers: text`${call("jsonencode", valueOf(triggers, "triggers"))}`.digest,
    },
  };
}

function machinesFor({ onlyOn, host }: CommandOptions & { host?: Host }, fleet: Repetition): Repetition {
  if (onlyOn === undefined) return fleet;
  if (!fleet.variable) refuse(`onlyOn is ${show(onlyOn)}, but the host is not a fleet. Remove it.`);
  if (!Token.isUnresolved(onlyOn)) {
    const size = TerraformCount.isTerraformCount(host?.count) ? host.count.toTerraform() : host?.count;
    if (size === undefined && typeof onlyOn !== "string") {
      refuse(`onlyOn is ${show(onlyOn)}, but the fleet uses forEach. Give a key.`);
    }
    const limit = size && !Token.isUnresolved(size) ? size : Infinity;
    if (size !== undefined && !(Number.isInteger(onlyOn) && Number(onlyOn) >= 0 && Number(onlyOn) < limit)) {
      refuse(
        `onlyOn is ${show(onlyOn)}, which is not an index of the fleet. Give a whole number from 0, below the count.`,
      );
    }
  }
  return fleet.only(onlyOn);
}
