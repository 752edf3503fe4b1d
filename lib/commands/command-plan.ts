import type { Construct } from "constructs";
import { addDiff, shownAs } from "../steps/diff";
import { companionCommands, CommandList, type CommandRole } from "../steps/command-list";
import { triggersDigest } from "../steps/membership";
import type { Commands, OnFailure } from "../provisioners/commands";
import type { Dependency } from "../terraform/dependencies";
import type { Repetition } from "../terraform/repetition";
import type { Body } from "../terraform/resource";
import { Text } from "../terraform/text";
import type { CommandOptions, RunOptions } from "./command-options";

/** A command's props, checked. */
export interface CommandPlan {
  readonly job: CommandList;
  readonly unless?: CommandList;
  readonly destroyJob?: CommandList;
  readonly onDestroyFailure?: OnFailure;
  /** All but the machine. */
  readonly triggers: Body;
}

export function planCommand(
  props: CommandOptions & Commands,
  role: CommandRole = {},
  mayDownload = false,
): CommandPlan {
  const job = new CommandList(props, role, mayDownload);
  const unless = companionCommands(props.unless, props, { ...role, name: "unless" });
  return {
    job,
    unless,
    destroyJob: companionCommands(props.onDestroy, props, { ...role, name: "onDestroy" }),
    onDestroyFailure: props.onDestroyFailure ?? props.onFailure,
    triggers: {
      command: job.digest,
      sudo: String(Boolean(props.sudo)),
      triggers: triggersDigest(props.triggers),
      user: props.user == null ? undefined : Text.of(props.user, "user"),
      unless: unless?.digest,
    },
  };
}

export function needsRoot({ sudo, user }: Pick<RunOptions, "sudo" | "user">): boolean {
  return Boolean(sudo) || user != null;
}

export function addCommandDiff(scope: Construct, { job }: CommandPlan, repetition: Repetition, step: Dependency): void {
  addDiff(scope, repetition, step, () => job.texts.map(shownAs));
}
