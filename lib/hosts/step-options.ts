import type { Commands } from "../provisioners/commands";
import type { Dependency } from "../terraform/dependencies";
import type { Host } from "./host";

/** Where and when something happens on a host. */
export interface StepOptions {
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
}

/** How long a health check may take. */
export interface HealthCheckOptions {
  /**
   * How long to keep trying, such as `30s` or `2m`. It is tried once a second.
   *
   * @default "1m"
   */
  readonly timeout?: string;
}

/** Commands that succeed when the machine is well: exactly one of `inline`, `script` and `scripts`. */
export type HealthCheck = HealthCheckOptions & Commands;

/** How a change goes through a fleet. */
export interface RollingOptions {
  /**
   * Commands that must succeed after the change. They are tried until their timeout.
   *
   * @default - none
   */
  readonly healthCheck?: HealthCheck;

  /**
   * Makes the machines of a fleet take turns, this many at a time. The first failure stops the rest. It needs
   * `SshClient.OPENSSH`.
   *
   * @default - all at once
   */
  readonly batchSize?: number;
}
