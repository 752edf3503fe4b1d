import type { Construct } from "constructs";
import { Content } from "../content/content";
import { refuse, within } from "../errors";
import type { Commands } from "../provisioners/commands";
import { addMember } from "../runs/add-member";
import { withSequenceDefaults } from "../runs/sequence";
import { assignments, shellText } from "../shell/quote";
import { CommandList, type CommandRole } from "../steps/command-list";
import { flag, input, unlessLeftOut } from "../steps/input";
import type { Kind, Work } from "../steps/kind";
import type { Member } from "../steps/member";
import { triggersDigest } from "../steps/membership";
import { RemoteStep } from "../steps/remote-step";
import { RemovalPolicy, type StepOptions } from "../steps/step-options";
import { Text, text } from "../terraform/text";
import { needsRoot } from "./command-plan";
import { checkLock, filesOf } from "./own-kinds";

/** Something on a host, by the commands that look at it and change it. Each is a list of commands, or a script. */
export interface RemoteResourceProps extends StepOptions {
  /**
   * Only reads. It exits 1 if the host differs, and the first line that it prints names the difference. A status of 126 or
   * more is an error.
   */
  readonly check: readonly string[] | Content;

  /** Makes the host as wanted. It runs only if `check` says so, and `check` must pass afterwards. It may be a `Content.url`. */
  readonly apply: readonly string[] | Content;

  /**
   * Takes back what `apply` did, even half way, from what that has saved in `$UNDO`.
   *
   * @default - a failed change stays as it is
   */
  readonly undo?: readonly string[] | Content;

  /**
   * Takes away what `apply` has made, under `RemovalPolicy.DESTROY`.
   *
   * @default - it cannot be removed
   */
  readonly remove?: readonly string[] | Content;

  /**
   * Variables for all its commands, beside `UNDO`, `MEMORY` and `FILES`.
   *
   * @default - none
   */
  readonly environment?: Readonly<Record<string, string>>;

  /**
   * Files of up to 8 MiB each, by name, which its commands find in the folder `$FILES`.
   *
   * @default - none
   */
  readonly files?: Readonly<Record<string, Content>>;

  /**
   * The user to run as, in that user's home. The login user gets there by way of root, through `sudo`.
   *
   * @default - the login user, or root with `sudo`
   */
  readonly user?: string;

  /**
   * How long each of the four may take, such as `10m`.
   *
   * @default - no limit
   */
  readonly timeout?: string;

  /**
   * Steps that name the same lock never overlap on a machine. Sets hold `files`; packages and users hold `packages`.
   *
   * @default - it runs beside any other step
   */
  readonly lock?: string;
}

/**
 * Something on a host that can say how the host differs, make it so, go back, and leave. Use it as it is, or extend it to
 * make a kind of your own.
 *
 * @example
 * ```ts
 * new RemoteResource(stack, "zone", {
 *   host,
 *   sudo: true,
 *   environment: { ZONE: "/usr/share/zoneinfo/Europe/Brussels" },
 *   check: ['test "$(readlink /etc/localtime)" = "$ZONE" || { echo "the zone is not $ZONE"; false; }'],
 *   apply: ['cp -P /etc/localtime "$UNDO"', 'ln -sf "$ZONE" /etc/localtime'],
 *   undo: ['cp -P --remove-destination "$UNDO/localtime" /etc'],
 * });
 * ```
 */
export class RemoteResource extends RemoteStep {
  /** @internal */
  public readonly member: Member;

  public constructor(scope: Construct, id: string, props: RemoteResourceProps) {
    super(scope, id, "RemoteResourceProps", props);
    props = withSequenceDefaults(this, props);
    this.member = within(this, () => addMember(this, props, kindOf(props), (member) => workOf(member, props)));
  }
}

function kindOf(props: RemoteResourceProps): Kind {
  const { lock, environment, user, timeout } = props;
  const taken = ["UNDO", "MEMORY", "FILES"].find((name) => environment && name in environment);
  if (taken) refuse(`environment has ${taken}, which the library sets. Choose another name.`);
  if (props.removalPolicy === RemovalPolicy.DESTROY && props.remove == null) {
    refuse("removalPolicy is DESTROY, but nothing says how to remove it. Give remove.");
  }
  return {
    scripts: ["kinds/commands/resource.sh", "run.sh"],
    records: "steps by owner",
    asRoot: needsRoot(props),
    lock: checkLock(lock),
    removalPolicy: RemovalPolicy.RETAIN,
    commandSettings: { environment, user, timeout },
  };
}

function workOf({ target, record, health }: Member, props: RemoteResourceProps): Work<Member> {
  const jobOf = (name: "check" | "apply" | "undo" | "remove", role: CommandRole = {}): [string, CommandList][] => {
    const given = props[name];
    if (given == null) {
      return name === "check" || name === "apply" ? refuse(`${name} is missing. Give a list of commands.`) : [];
    }
    const commands: Commands = Content.isContent(given) ? { script: given } : { inline: given };
    const { environment, user, timeout } = props;
    return [[name, new CommandList({ ...commands, environment, user, timeout }, { name, ...role }, name === "apply")]];
  };
  const jobs = [...jobOf("check", { output: "said" }), ...jobOf("apply"), ...jobOf("undo"), ...jobOf("remove")];
  const files = filesOf(props.files);
  const data = [input("files", "folder"), ...files.map(([name, base64]) => input(`files/${name}`, "base64", base64))];
  if (props.user != null) data.push(input("user", "base64", shellText(props.user, "user").base64));
  const environment = assignments(props.environment ?? {}, "environment").base64.digest;
  const forCheck = [jobs[0][1].inputInParts("check"), ...data, ...flag("undo", props.undo)];
  return {
    triggers: () => ({
      machine: target.identity,
      owner: record.name,
      ...Object.fromEntries(jobs.map(([name, job]) => [name, job.digest])),
      files: Text.join(files.map(([name, base64]) => text`${name} ${base64}\n`)).fromAsset.digest,
      sudo: String(Boolean(props.sudo)),
      user: props.user == null ? undefined : Text.of(props.user, "user"),
      triggers: triggersDigest(props.triggers),
      health: health?.digest,
    }),
    inputs: () => [
      ...jobs.map(([name, job]) => job.input(name)),
      ...data,
      input("environment", "lines", text`${environment}\n`),
    ],
    preview: (isLeftOut) => unlessLeftOut(isLeftOut, forCheck),
    mayBeUndoneByRemovals: true,
  };
}
