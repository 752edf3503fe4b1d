import type { Commands } from "../provisioners/commands";
import type { Dependency } from "../terraform/dependencies";
import type { Host } from "../hosts/host";

/** What becomes of a step's work when the step leaves the code or is destroyed, on a host with `removeOrphans`. */
export enum RemovalPolicy {
  /** What the step is known to have made is removed. */
  DESTROY = "destroy",

  /** It all stays. */
  RETAIN = "retain",
}

/** How a construct keeps its place in the state when its id or its parent changes. */
export interface MoveOptions {
  /**
   * The construct's old path without the stack's name, such as `"site"`. It keeps what it owns, and nothing runs again.
   *
   * It may not name a step that is still in the code, and moves nothing to another host or stack. Drop it once every
   * state has been applied with it. For packages, users, services and the like, keep it until the step has run
   * again. A sequence's covers the members that have it as their scope.
   *
   * When a step joins or leaves a sequence, a command or a reboot without it runs once more. Packages, users and
   * services keep what they own for as long as their construct path stays. A set or a kind of your own that leaves
   * keeps it only on a host with `removeOrphans`, and needs no `movedFrom` there.
   *
   * @default - a construct at a new path is a new one
   */
  readonly movedFrom?: string;
}

/** What every step that changes a host takes. */
export interface ActionOptions extends RollingOptions, ConfirmOptions, MoveOptions {
  /**
   * Commands that only read, asked when the step runs. Where they fail, the step does nothing on that machine. A status of
   * 126 or more is an error, so ask for a program with `command -v`.
   *
   * They run just before the step, as its user. A skipped step says so, changes and removes nothing, and counts as
   * done. It is asked again when it changes, and with `detectDrift` in each plan. What it made earlier is still removed
   * when it leaves the code. It cannot go with `unless`.
   *
   * @default - it runs everywhere
   */
  readonly onlyIf?: readonly string[];

  /**
   * Values that make the step run again when they change. It then does what it always does: a command runs, and any other
   * kind checks the host and repairs what differs. Only their digest is stored.
   *
   * @default - it runs again when its props or the machine change
   */
  readonly triggers?: Readonly<Record<string, unknown>>;
}

/** A step that keeps something on a host as it is wanted. A kind of your own takes these, and passes them on. */
export interface StepOptions extends ActionOptions {
  /** Where it happens. On a fleet, it happens on every machine. */
  readonly host: Host;

  /**
   * Whether to act as root, through `sudo`.
   *
   * @default false
   */
  readonly sudo?: boolean;

  /**
   * Only this machine of the host's fleet, named by its index or key.
   *
   * @default - every machine
   */
  readonly onlyOn?: number | string;

  /**
   * What to wait for; for a step on a fleet, on all its machines. This only orders: a change there runs nothing here.
   *
   * @default - only the host
   */
  readonly dependsOn?: readonly Dependency[];

  /**
   * Whether a plan looks at the host, and names what was changed there. The apply then repairs it. It needs the provider `hashicorp/external`.
   *
   * The machine is compared with what was last applied to it. What would stop the step counts as drift too, such as an
   * error in `onlyIf`. What the plan names is kept in the state. Turning it on runs the step once more, which changes
   * only what differs. The first plan for a new machine cannot look yet. A machine that does not answer fails neither a
   * plan nor a destroy, but the apply fails if it is still away.
   *
   * @default false
   */
  readonly detectDrift?: boolean;

  /**
   * What becomes of its work when it leaves the code, or is destroyed. `DESTROY` needs `removeOrphans` on the host.
   *
   * @default - under `removeOrphans`, `DESTROY` for a set. There and in a sequence, keys, groups, passwords, edits and
   * open ports go. All else stays
   */
  readonly removalPolicy?: RemovalPolicy;
}

/** How long a health check may take. */
export interface HealthCheckOptions {
  /**
   * How long to keep trying, such as `30s` or `2m`. It is tried once a second, until it first passes.
   *
   * @default "1m"
   */
  readonly timeout?: string;

  /**
   * How long it must then keep passing, after a restart, a reload, a hook or a command. `"0s"` takes the first pass.
   *
   * Old processes answer for a moment after a reload, which would fool a single pass. The time comes on top of
   * `timeout`.
   *
   * @default "3s"
   */
  readonly stableFor?: string;
}

/** Commands that succeed when the machine is well: exactly one of `inline`, `script` and `scripts`. */
export type HealthCheck = HealthCheckOptions & Commands;

/** How long a machine waits for a new login. */
export interface ConfirmLoginOptions {
  /**
   * Such as `30s` or `2m`, counted from the end of the work and its health check.
   *
   * If the change drops the open connection, `ssh` takes up to 40 seconds to notice. So a shorter timeout may undo a
   * good change.
   *
   * @default "1m"
   */
  readonly timeout?: string;
}

/** What keeps a change from shutting the login out. */
export interface ConfirmOptions {
  /**
   * Keeps the change only if a new SSH login succeeds afterwards, with `sudo` if that is used. Otherwise the machine undoes
   * it by itself, even if it has lost every connection. On a member, it turns that on for the whole sequence.
   *
   * It needs OpenSSH, and `setsid` on the host. Only Terraform's own login is tried, by the same route. It guards a
   * removal too, but not a destroy.
   *
   * - The work runs apart from any connection, and gets root before the first change, so a broken sudoers file or a
   *   closed home cannot stop the undo.
   * - Ctrl-C does not stop the work. Nobody confirms it then, so it is undone after the timeout.
   * - Under systemd, sshd first gets a changed `sshd_config` as a boot would give it, also where `ssh.socket` listens.
   * - The undo runs the hooks on the old files. So a file of firewall rules must replace its own table whole.
   *   `flush ruleset` would wipe Docker's too.
   * - A boot confirms nothing. After a `RemoteReboot`, a temporary unit goes on with the members and waits for a login.
   *   After any other boot it undoes the change. Without systemd and root, the next login does that.
   *
   * @default - for a change to sshd, sudo, PAM, a firewall, the network, or the login's own account, keys and home
   */
  readonly confirmLogin?: boolean | ConfirmLoginOptions;
}

/** How a change goes through a fleet. */
export interface RollingOptions {
  /**
   * Commands that must succeed after the change. They are tried until their timeout, and then the change is undone.
   *
   * @default - none
   */
  readonly healthCheck?: HealthCheck;

  /**
   * How many machines of a fleet change at a time. The first failure stops the rest.
   *
   * It holds at any `-parallelism`, and changing it runs nothing. At most 64 machines change at once. Two steps on one
   * fleet never take turns at the same time.
   *
   * A turn runs the code that is being applied, also on a machine that an earlier apply left waiting. A broken machine
   * must pass the health check even if nothing is left to change. An upload that fails on one machine holds its step
   * back on all. Two entries of a fleet, or two states, that are one machine each get a turn. A `-target` that leaves
   * out the turns fails, though in a saved plan only where `unzip` is installed.
   *
   * @default - in a sequence or with a `healthCheck`, one and then a quarter of the fleet; otherwise all
   */
  readonly batchSize?: number;

  /**
   * Whether the machines that the library reaches for the first time take their first turn all at once. A new quorum needs that.
   * With `false`, a fleet takes turns at this step even if nothing else asks for that.
   *
   * A machine is new when the library first reaches it under its `identity`, from any stack,
   * and only to the steps that are in the code
   * then. It may have been set up by other means and be in service, which is why it takes turns by default. Another
   * `ssh.user`, or a work folder that is made again, makes it new only if a resource with `createBeforeDestroy` depends
   * on the fleet's steps.
   *
   * @default - only those that an `AwsHost` or a `GridVm` has just made
   */
  readonly startTogether?: boolean;

  /**
   * What each machine's history calls the change, such as a commit. Its first 200 characters are kept. It is never a trigger.
   *
   * Each run that changes a machine, or fails there, adds a line of JSON to `~/.cdktf-provision/history.jsonl`. Past
   * 256 KiB, the older half is dropped. It holds no content, only:
   *
   * - `time`, in UTC, and `label`, or null.
   * - `path`, the construct path of the sequence or the lone step, and `members`, those of the steps that changed
   *   something.
   * - `outcome`: `kept`; `undone`, as far as it has an undo; or `failed`, if nothing went back or an undo has failed.
   *
   * @default - none
   */
  readonly label?: string;
}
