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
   * The construct's old path in its stack, such as `"site"`. It keeps what it owns, and nothing runs again.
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
   * @default false
   */
  readonly detectDrift?: boolean;

  /**
   * What becomes of its work when it leaves the code, or is destroyed. `DESTROY` needs `removeOrphans` on the host.
   *
   * @default - `DESTROY` for a set on such a host. All else stays, but keys, groups and edits go when it leaves a sequence or such a host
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
   * @default - in a sequence or with a `healthCheck`, one and then a quarter of the fleet; otherwise all
   */
  readonly batchSize?: number;

  /**
   * Whether the machines that the library reaches for the first time take their first turn all at once. A new quorum needs that.
   * With `false`, a fleet takes turns at this step even if nothing else asks for that.
   *
   * @default - only those that an `AwsHost` or a `GridVm` has just made
   */
  readonly startTogether?: boolean;

  /**
   * What each machine's history calls the change, such as a commit. Its first 200 characters are kept. It is never a trigger.
   *
   * @default - none
   */
  readonly label?: string;
}
