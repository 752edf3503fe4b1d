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
   *
   * It also runs in a plan, so it should be quick, and print no secret: that line, cut at 200 bytes, is kept in the
   * state. It cannot count on `$UNDO` or `$MEMORY`. Without `undo`, let it look at what `apply` does last, or an
   * `apply` that stopped half way counts as done.
   */
  readonly check: readonly string[] | Content;

  /** Makes the host as wanted. It runs only if `check` says so, and `check` must pass afterwards. It may be a `Content.url`. */
  readonly apply: readonly string[] | Content;

  /**
   * Takes back what `apply` did, even half way, from what that has saved in `$UNDO`.
   *
   * It sees the environment and the files of the change that it undoes. `check` must fail afterwards, unless a line in
   * `$UNDO/not-undone` names each thing that stays. The error lists those lines.
   *
   * If it fails twice, the next `apply` gets the same `$UNDO`, so save only what is not there yet. To survive a power
   * cut, `sync` what you save. The undo of the step's first change empties `$MEMORY`, unless something stays.
   *
   * @default - a failed change stays as it is
   */
  readonly undo?: readonly string[] | Content;

  /**
   * Takes away what `apply` has made, under `RemovalPolicy.DESTROY`.
   *
   * It runs only if `apply` has changed something as the same `user`, and sees the environment of the last such change.
   * So if a new environment names another thing, the first stays, unless the step gets a new id too.
   *
   * It does not run if another step stands for the same thing, which takes over `$MEMORY`. That is one that has had the
   * same construct path, or has the same environment, user and `check`, and also the same `apply` or `remove`. So give
   * `movedFrom` to a step that is renamed and changed at once.
   *
   * The host's other steps are checked before and after. One whose work it has undone is applied again, which starts no
   * `runOn`. For a set, the apply fails instead, and prints the repair.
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
   * Steps that name the same lock never overlap on one login.
   *
   * Sets, mounts, swap and the host name hold `files`. Packages, repositories, users and groups hold `packages`. The
   * other kinds hold `kernel`, `docker` and `firewall`.
   *
   * @default - it runs beside any other step
   */
  readonly lock?: string;
}

/**
 * Something on a host that can say how the host differs, make it so, go back, and leave. Use it as it is, or extend it to
 * make a kind of your own.
 *
 * `$UNDO` is a folder that lasts until a change is kept or undone, and `$MEMORY` one that lasts as long as the step.
 * Both are private to the step's user, so a new `user` starts with an empty `$MEMORY`. The host is checked again when
 * any of the commands, or what they run with, changes.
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
