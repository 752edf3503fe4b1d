import type { Construct } from "constructs";
import { refuse, show, within } from "../errors";
import type { Host } from "../hosts/host";
import type { Commands } from "../provisioners/commands";
import { addMember } from "../runs/add-member";
import { withSequenceDefaults } from "../runs/sequence";
import { warnOfBackgroundJobs } from "../shell/commands";
import { companionCommands } from "../steps/command-list";
import { flag, input, unlessLeftOut } from "../steps/input";
import type { Kind, Work } from "../steps/kind";
import { Member } from "../steps/member";
import { triggersDigest } from "../steps/membership";
import { membersOf, RemoteStep } from "../steps/remote-step";
import type { ActionOptions } from "../steps/step-options";
import type { Resource } from "../terraform/resource";
import { Text, text } from "../terraform/text";
import type { CommandOptions } from "./command-options";
import { addCommandDiff, type CommandPlan, needsRoot, planCommand } from "./command-plan";
import { addOnDestroy } from "./on-destroy";

/** Where and how a remote command runs. */
export interface RemoteCommandOptions extends CommandOptions, ActionOptions {
  /** Where to run. On a fleet, the command runs on every machine. */
  readonly host: Host;

  /**
   * Commands that take it back, if it or its health check fails or it is interrupted. They run in `sh`, with the user,
   * environment and folder of the run that they undo.
   *
   * In a sequence they also run if a later member fails, and the command then counts as not having run. All `retries`
   * come first. They must cope with a command that stopped half way. A command that leaves the code is not undone.
   *
   * @default - what it has done stays, and it runs again if a member that its `runOn` names is undone
   */
  readonly undo?: readonly string[];

  /**
   * Steps on the same host. The command waits for them, and runs on a machine where one has really changed something
   * since the command last succeeded there. Besides that, only its `triggers` run it.
   *
   * It then stays owed on that machine until it has succeeded. A new text does not run it. When you first add it, a
   * set's earlier changes count, and those of other kinds do not.
   *
   * @default - it runs whenever its triggers change
   */
  readonly runOn?: readonly RemoteStep[];

  /**
   * A key under which it runs once for the whole fleet, as a migration does: on the machine that has the first turn, before
   * any other passes it. A key that has succeeded never runs again, not with another text, after a revert, or on a new machine.
   *
   * It needs OpenSSH, and works on a single host and as a lone step too. That first machine takes its turn alone.
   * Machines that start together all go as far as the command, and wait there. If `unless` succeeds, so has the key. A
   * key may be used once in a stack, and each state has its own. It cannot go with `undo`, `onlyOn`, `onlyIf`, `runOn`,
   * `triggers`, `onDestroy` or `onFailure: "continue"`.
   *
   * Each machine knows the keys that were in the code while it was in the fleet,
   * and the state knows those that are there now. So **a
   * key that has left the code is forgotten once all the machines that knew it are gone.** If it then comes back, it
   * runs.
   *
   * Without `unless`, the apply stops and asks where nobody can say whether it has run. Find out, and then delete the
   * command or give it another key. That happens when:
   *
   * - The command was interrupted, or its machine stopped answering before it had told the others.
   * - All the machines that knew the key are gone, and no apply with the key has succeeded.
   * - The apply that replaced them all has failed, and the next runs on another computer. The state hands its knowledge
   *   over in a note in `~/.local/state/cdktf-provision`.
   *
   * @default - it runs on every machine, and again when it changes
   */
  readonly once?: string;

  /**
   * Values that make the command run again when they change. Only their digest is stored.
   *
   * @default - it runs again when its text, what it runs with or as, or the machine changes
   */
  readonly triggers?: Readonly<Record<string, unknown>>;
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
 *   runOn: [site],
 * });
 * ```
 */
export class RemoteCommand extends RemoteStep {
  /** @internal */
  public readonly member: Member;
  private readonly onDestroy?: Resource;

  public constructor(scope: Construct, id: string, props: RemoteCommandProps) {
    super(scope, id, "RemoteCommandProps", props);
    props = withSequenceDefaults(this, props);
    warnOfBackgroundJobs(this, props.inline);
    within(this, () => checkOnce(props));
    const plan = within(this, () => planCommand(props, {}, true));
    const kind: Kind = {
      scripts: ["kinds/commands/command.sh", "run.sh"],
      records: "steps by path",
      asRoot: needsRoot(props),
      runsOnce: true,
      commandSettings: props,
      resource: { id: "run", type: "null_resource" },
    };
    const member = (this.member = within(this, () => addMember(this, props, kind, (it) => workOf(it, props, plan))));
    if (props.showDiff) addCommandDiff(this, plan, member.machines, member.step.last);
    if (plan.destroyJob) this.onDestroy = within(this, () => addOnDestroy(this, member, plan, props));
  }

  /** Lets any resource name the command in `dependsOn`. */
  public override get fqn(): string {
    return this.onDestroy?.fqn ?? super.fqn;
  }
}

/** Each prop that cannot go with `once`, and why. */
const NOT_WITH_ONCE = {
  onlyOn: "it runs on whichever machine has the first turn",
  runOn: "its key alone says whether it runs",
  triggers: "its key alone says whether it runs",
  undo: "what has succeeded under a key is never taken back",
  onlyIf: "no machine passes it until it has succeeded. To skip what is done already, write unless",
  onDestroy: "that would run on every machine",
} as const;

function checkOnce(props: RemoteCommandProps): void {
  if (props.once == null) return;
  if (typeof props.once !== "string") refuse(`once is ${show(props.once)}. Give a key, such as "2027-01-add-orders".`);
  for (const [key, reason] of Object.entries(NOT_WITH_ONCE)) {
    if (props[key as keyof typeof NOT_WITH_ONCE] != null) refuse(`once cannot go with ${key}: ${reason}. Remove one.`);
  }
  if (props.onFailure === "continue") {
    refuse('once cannot go with onFailure: "continue": no machine passes it until it has succeeded. Remove one.');
  }
}

function workOf(
  { scope, target, onlyIf, sequence }: Member,
  props: RemoteCommandProps,
  { job, unless, triggers }: CommandPlan,
): Work<Member> {
  if (onlyIf && unless) refuse("onlyIf and unless are both given. Keep one.");
  if (props.runOn?.length === 0) {
    refuse("runOn is empty, so the command would never run. Give a step, or leave it out.");
  }
  const follows = membersOf(scope, props.runOn, "runOn", props.host);
  const jobs = Object.entries({ job, unless, undo: companionCommands(props.undo, props, { name: "undo" }) });
  const repeats = sequence && !props.undo?.length && follows.some((other) => other.sequence === sequence);
  const once = props.once == null ? undefined : { key: Text.of(props.once, "once"), canTell: Boolean(unless) };
  const reasons = props.runOn
    ? [input("triggers", "lines", text`${props.triggers == null ? "-" : triggersDigest(props.triggers)}\n`)]
    : [];
  const flags = flag("repeats", repeats);
  return {
    triggers: () => ({
      ...(once ? { once: once.key.base64.digest } : triggers),
      machine: target.identity,
      run_on: props.runOn ? Member.runsOf(follows) : undefined,
    }),
    inputs: () => [...jobs.flatMap(([name, each]) => each?.input(name) ?? []), ...flags, ...reasons],
    preview: (isLeftOut) => [
      ...flag("unless", unless),
      ...flag("undo", props.undo?.length),
      ...flags,
      ...(unlessLeftOut(isLeftOut, reasons) ?? []),
    ],
    follows,
    once,
    onFailure: props.onFailure,
  };
}
