import type { Host } from "../hosts/host";
import type { Dependency } from "../terraform/dependencies";
import type { ConfirmOptions, MoveOptions, RollingOptions } from "../steps/step-options";

/** Where a sequence runs, and what comes before and after its members. */
export interface RemoteSequenceProps extends RollingOptions, ConfirmOptions, MoveOptions {
  /** The machine or fleet. */
  readonly host: Host;

  /**
   * Whether its own commands run as root, through `sudo`. It is also the default of its members.
   *
   * @default false
   */
  readonly sudo?: boolean;

  /**
   * Commands that run before the first change on a machine, such as one that takes it out of a pool. They do not run on a
   * machine where nothing will change.
   *
   * @default - none
   */
  readonly beforeChange?: readonly string[];

  /**
   * Commands that are owed from the first change on. They run once the machine is healthy, on the new or on the old.
   *
   * @default - none
   */
  readonly afterChange?: readonly string[];

  /**
   * How many machines of a fleet may be passed over because they do not answer. The apply still fails, and the next one
   * catches them up.
   *
   * @default - every machine must answer
   */
  readonly maxUnreachable?: number;

  /**
   * The default of those members that can detect drift.
   *
   * @default false
   */
  readonly detectDrift?: boolean;

  /**
   * What to wait for before any member runs.
   *
   * @default - the host, and what the members wait for
   */
  readonly dependsOn?: readonly Dependency[];
}
