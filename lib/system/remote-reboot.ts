import type { Construct } from "constructs";
import { triggersDigest } from "../steps/membership";
import { refuse, within } from "../errors";
import { checkDuration } from "../provisioners/ssh-checks";
import { addMember } from "../runs/add-member";
import { withSequenceDefaults } from "../runs/sequence";
import { shellText, word } from "../shell/quote";
import { companionCommands, CommandList } from "../steps/command-list";
import { input } from "../steps/input";
import type { Kind, Work } from "../steps/kind";
import type { Member } from "../steps/member";
import { RemoteStep } from "../steps/remote-step";
import type { StepOptions } from "../steps/step-options";
import { text } from "../terraform/text";
import { checkNeeds } from "./needs";

/** When a host reboots. Its client must not be `SshClient.BUILT_IN`. */
export interface RemoteRebootProps extends Omit<StepOptions, "detectDrift" | "removalPolicy"> {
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
export class RemoteReboot extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(scope: Construct, id: string, props: RemoteRebootProps) {
    super(scope, id, "RemoteRebootProps", props);
    props = withSequenceDefaults(this, props);
    const kind: Kind = {
      scripts: ["kinds/system/reboot.sh", "run.sh"],
      records: "steps by owner",
      asRoot: Boolean(props.sudo),
      runsOnce: true,
    };
    this.member = within(this, () => addMember(this, props, kind, (member) => workOf(member, props)));
    checkNeeds(this, this.member, ["a reboot program"]);
  }
}

function workOf({ target, record, onlyIf }: Member, props: RemoteRebootProps): Work<Member> {
  target.openSshFor("RemoteReboot");
  checkDuration("timeout", props.timeout);
  const jobs = Object.entries({
    job: new CommandList({ inline: ["PATH=$PATH:/usr/sbin:/sbin reboot"] }, { name: "reboot" }),
    unless: companionCommands(props.unless, {}, { name: "unless" }),
  });
  if (onlyIf && props.unless) refuse("onlyIf and unless are both given. Keep one.");
  const triggers = triggersDigest(props.triggers);
  // A step that is tried again gets a new id, so the host knows the reboot by its owner and this.
  const reason = text`${triggers} ${target.identity.base64}`.digest;
  const settings = text`reason=${reason} timeout=${word(shellText(props.timeout ?? "10m", "timeout"))}\n`;
  return {
    triggers: () => ({ machine: target.identity, owner: record.name, triggers }),
    inputs: () => [
      input("settings", "base64", settings.base64),
      ...jobs.flatMap(([name, job]) => job?.input(name) ?? []),
    ],
  };
}
